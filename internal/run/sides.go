package run

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy/deployed"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sides is what a command has chosen. Only this file and the stages look into its operation.
type sides struct {
	operation simulate.Operation
	from, to  side.Side
	// lastDeployed is set where the revision that Helm starts from never was.
	lastDeployed side.Side

	cluster connection
	// source is the chart of the new side, if it has one. pending CRDs reach the cluster before its objects.
	source  helm.Source
	pending crd.Set
	// deployed CRDs stand for the cluster's where none is asked.
	deployed crd.Set
}

// comparing returns the sides of a plan that runs nothing.
func comparing(target Target, from, to side.Side, c connection) sides {
	return sides{operation: deployed.Comparison(target.Release()), from: from, to: to, cluster: c}
}

// abandoning returns the sides of a release that is no longer listed, and that nothing uninstalls.
func abandoning(target Target, from side.Side) sides {
	return sides{operation: deployed.Abandonment(target.Release()), from: from}
}

// name is what a plan calls the operation.
func (s sides) name() plan.Operation { return s.operation.Name }

func (s sides) installs() bool { return s.name() == plan.Install }

// changesRecord reports whether the operation is a change even if no object changes.
func (s sides) changesRecord() bool { return s.operation.ChangesRecord }

// rollbackTo is 0 unless the operation is a rollback.
func (s sides) rollbackTo() int {
	if target := s.operation.RollbackTo; target != nil {
		return target.Chart.Revision
	}
	return 0
}

func (s sides) policyPaths() []string { return s.operation.Flags.Admission.PolicyPaths }

// brings returns the CRDs that the operation gives to other releases.
func (s sides) brings() crd.Set { return s.operation.Brings(s.from, s.to, s.cluster.api) }

// as returns the sides with what only the prediction tells of the operation.
func (s sides) as(prediction simulate.Prediction) sides {
	s.operation.ChangesRecord = prediction.Operation.ChangesRecord
	return s
}

// withoutWrites is the prediction for an operation that runs nothing.
func (s sides) withoutWrites() simulate.Prediction {
	return simulate.Prediction{Operation: s.operation}
}

// scoped makes the identities final, by the CRDs of these sides and by others.
func (s sides) scoped(others crd.Set) sides {
	definitions := slices.Concat(s.deployed, s.from.Definitions(), others, s.to.Definitions(), s.pending)
	api := s.cluster.api
	s.from, s.to, s.lastDeployed = s.from.Scoped(api, definitions), s.to.Scoped(api, definitions), s.lastDeployed.Scoped(api, definitions)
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
