package run

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/images"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// sides is what a command has chosen.
type sides struct {
	procedure deploy.Procedure
	checks    deploy.Checks
	policies  teamPolicies
	images    *images.Checker
	from, to  side.Side
	// lastDeployed is set where the revision that Helm starts from never was.
	lastDeployed side.Side
	// revision is set where the user asks for the changes since another one.
	revision side.Side

	cluster connection
	// source is the chart of the new side, if it has one. pending CRDs reach the cluster before its objects.
	source  helm.Source
	pending crd.Set
	// deployed CRDs stand for the cluster's where none is asked.
	deployed crd.Set
	// ofCommits says that the sides are those of a pull request, and meant for a cluster that is not known.
	ofCommits bool
}

// comparing returns the sides of a plan that runs nothing.
func comparing(target Target, from, to side.Side, c connection) sides {
	return sides{procedure: byhelm.Comparison(target.Release()), from: from, to: to, cluster: c}
}

// brings returns the CRDs that the procedure gives to other releases.
func (s sides) brings() crd.Set { return s.procedure.Outline().Brings(s.from, s.to, s.cluster.api) }

// scoped makes the identities final, by the CRDs of these sides and by others.
func (s sides) scoped(others crd.Set) sides {
	definitions := slices.Concat(s.deployed, s.from.Definitions(), others, s.to.Definitions(), s.pending)
	api := s.cluster.api
	s.from, s.to, s.lastDeployed = s.from.Scoped(api, definitions), s.to.Scoped(api, definitions), s.lastDeployed.Scoped(api, definitions)
	s.revision = s.revision.Scoped(api, definitions)
	return s
}

// kinds returns the kinds of the objects, and those that the cluster serves.
func (s sides) kinds() []string {
	var kinds []string
	if s.cluster.api != nil {
		kinds = s.cluster.api.Kinds()
	}
	for _, object := range slices.Concat(s.from.Objects, s.to.Objects) {
		kinds = append(kinds, object.Kind)
	}
	return slices.Compact(kinds)
}

// publish notes what is public beside a loaded chart's files: a stored chart's defaults, and the objects' names.
func (s sides) publish(known *secrets.Set) {
	for _, one := range []side.Side{s.from, s.to} {
		known.AddDefaults(one.Defaults.Values, one.Values)
		for _, object := range one.Objects {
			known.AddNames(object.Name, object.Namespace, object.Source)
		}
	}
}
