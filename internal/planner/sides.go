package planner

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/predict"
	"github.com/helm-diff2/helm-diff2/internal/side"
)

// sides is what a command has chosen.
type sides struct {
	operation predict.Operation
	from, to  side.Side
	// lastDeployed is set where the revision that Helm starts from never was.
	lastDeployed side.Side

	cluster connection
	// source is the chart of the new side, if it has one. pending CRDs reach the cluster before its objects.
	source  helm.Source
	pending crd.Set
}

// scoped makes the identities final, by the CRDs of these sides and by others.
func (s sides) scoped(others crd.Set) sides {
	definitions := slices.Concat(s.from.Definitions(), others, s.to.Definitions(), s.pending)
	api := s.cluster.api
	s.from, s.to, s.lastDeployed = s.from.Scoped(api, definitions), s.to.Scoped(api, definitions), s.lastDeployed.Scoped(api, definitions)
	return s
}
