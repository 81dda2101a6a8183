package side

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Lookup says what the lookup function of templates reads.
type Lookup struct {
	// Cluster is nil where lookup is to find nothing. Cure then tells the user how to change that.
	Cluster *cluster.Client
	Cure    string
	// ForbiddenIsEmpty lets a lookup that these credentials may not make find nothing, and not fail.
	ForbiddenIsEmpty bool
	// Deployed objects are found where there is no cluster to ask.
	Deployed []*manifest.Object
	// Gone objects are not found, as they are deleted before the chart is rendered.
	Gone []*manifest.Object
	// AsDeployed says that it finds nothing for the deployer either.
	AsDeployed bool
}

func (l Lookup) serve(pending crd.Set, api *cluster.API) *cluster.Lookups {
	var unserved []string
	if api != nil {
		unserved = slices.DeleteFunc(pending.APIVersions(), func(apiVersion string) bool { return slices.Contains(api.Capabilities, apiVersion) })
	}
	lookups := cluster.NewLookups(l.Cluster, unserved)
	lookups.ForbiddenIsEmpty = l.ForbiddenIsEmpty
	return lookups
}

// limits tells of the lookups that found nothing only because of how the plan was made.
func (l Lookup) limits(lookups *cluster.Lookups) []Unchecked {
	const consequence = "found nothing here and may find something in the real upgrade."
	answered := l.Deployed != nil && !lookups.Unanswered()
	if answered || l.AsDeployed {
		return nil
	}
	if lookups.Blind() {
		return []Unchecked{{Message: "The chart calls lookup, which " + consequence, Fix: l.Cure}}
	}
	if forbidden := lookups.Forbidden(); len(forbidden) > 0 {
		return []Unchecked{{
			Message: "These credentials may not read " + strings.Join(forbidden, ", ") + ", so the chart's lookup " + consequence,
			Fix:     "Let them get that. To make a forbidden lookup an error, pass --dry-run=server",
		}}
	}
	return nil
}

// blame adds to the error of a render that an empty lookup may be its cause.
func (l Lookup) blame(err error, lookups *cluster.Lookups) error {
	for _, limit := range l.limits(lookups) {
		err = fmt.Errorf("%w\n%s %s", err, limit.Message, limit.Fix)
	}
	return err
}
