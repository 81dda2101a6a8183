package check

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Conditional is the note on a change that hangs on what only the cluster knows. The object changes in that cluster, or with
// unless in the one that was assumed.
func Conditional(object *manifest.Object, cluster side.Supposition, unless bool, assumed admission.Version) plan.Finding {
	finding := plan.Finding{Code: plan.NotChecked, Severity: plan.Note, Object: new(diff.Name(object))}
	if cluster.Kubernetes != 0 {
		changes, stays := cluster.Kubernetes, assumed
		if unless {
			changes, stays = stays, changes
		}
		finding.Message = "Whether it changes hangs on the version of Kubernetes, which was not given: it does on " + changes.String() + ", and not on " + stays.String() + "."
		finding.Fix = advice("Say which the cluster has with --kube-version")
		return finding
	}
	// The chart may ask for a version of an API, and for a kind in it.
	var versions []string
	for _, api := range cluster.APIs {
		parts := strings.SplitN(api, "/", 3)
		versions = append(versions, parts[0]+"/"+parts[1])
	}
	if versions = slices.Compact(versions); slices.Contains(versions, object.APIVersion) {
		versions = []string{object.APIVersion}
	}
	finding.Message = "It changes only if the cluster serves " + some(versions) + ", which the chart asks it. No check has seen this change."
	if unless {
		finding.Message = "It changes only if the cluster does not serve " + some(versions) + ", which the chart asks it."
	}
	finding.Fix = advice("If the cluster does, say so with --api-versions, or pass the chart that brings the CRD as --crds-from")
	return finding
}
