// Package simulate works out an operation's writes, in the deployer's order, and the fate of each object.
package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Cluster is what a prediction asks of an API server.
type Cluster interface {
	merge.APIServer
	API() (*cluster.API, error)
	GetMetadata(ctx context.Context, at cluster.Address) (map[string]any, error)
	List(ctx context.Context, resource cluster.Resource, namespace string, query cluster.Query) ([]map[string]any, error)
	Allows(ctx context.Context, access cluster.Access) (bool, error)
	User(ctx context.Context) string
}

// Surroundings is what others do to the cluster around the operation.
type Surroundings struct {
	// Earlier holds what the releases that this one needs will have done, in their order. Unordered holds
	// what those intend that stand before it in a batch, but may as well be deployed at the same time.
	Earlier, Unordered Others
	// Pending CRDs reach the cluster before Helm reads the release's objects, and Late ones do not.
	Pending, Late crd.Set
	// Deployed CRDs stand for the cluster's where none is asked.
	Deployed crd.Set
	// Policies are the team's own.
	Policies admission.OwnPolicies
}

// Prediction is what an operation will do.
type Prediction struct {
	Operation Operation
	// Steps holds the objects of the two sides, in the order in which Helm takes them.
	Steps []Step
	// Housekeeping holds what Helm writes for itself: the release's namespace and its record.
	Housekeeping []Step

	// Missing holds the rights that the operation needs and the credentials lack, if that was asked.
	Missing []Need
	// Deployer is the user who lacks them, if the cluster tells.
	Deployer string
	// Unchecked says what could not be found out about the operation as a whole.
	Unchecked []side.Unchecked
	// GoneAPIs holds the objects whose API is removed, now or in the Kubernetes that the cluster is to have.
	GoneAPIs []GoneAPI
	// Undeployed holds the objects that a chart edits under the same version, for which Flux does not upgrade.
	Undeployed []*manifest.Object

	effects Effects
}

// Effects returns what later releases of a batch will find.
func (p Prediction) Effects() Effects { return p.effects }

// predictor holds the arguments of Run, and changes none.
type predictor struct {
	Operation
	around Surroundings
	// cluster and api are nil where no cluster is asked.
	cluster Cluster
	api     *cluster.API
	// kubernetes is the cluster's, or the one that stands for it.
	kubernetes admission.Version
	// leavesNothing says that the new side declares no objects but hooks.
	leavesNothing bool
}

func newPredictor(server Cluster, operation Operation, around Surroundings) (p predictor, err error) {
	p = predictor{Operation: operation, around: around, cluster: server}
	if server != nil {
		p.api, err = server.API()
	}
	return p, err
}

// Run predicts the operation that takes the release from one side to the other. The cluster may be nil.
func Run(ctx context.Context, server Cluster, operation Operation, from, to side.Side, around Surroundings) (Prediction, error) {
	operation = operation.between(from, to)
	var undeployed []*manifest.Object
	if operation.seesNoReason(from, to) {
		if undeployed = operation.edited(from, to); operation.Previous != nil || len(undeployed) == 0 {
			return Prediction{Operation: operation, Undeployed: undeployed}, nil
		}
	}
	p, err := newPredictor(server, operation, around)
	if err != nil {
		return Prediction{}, err
	}
	p.kubernetes, p.around.Deployed = p.kubernetesOf(to), slices.Concat(around.Deployed, from.Definitions())
	p.leavesNothing = !slices.ContainsFunc(to.Objects, p.isDeclared)
	steps, err := p.locate(p.steps(from, to), slices.Concat(around.Late, to.Definitions()))
	if err != nil {
		return Prediction{}, err
	}
	prediction := Prediction{Operation: operation, Undeployed: undeployed}
	var housekeeping []Step
	err = parallel.All(
		func() (err error) { steps, err = p.tryEach(ctx, steps); return err },
		func() (err error) { housekeeping, err = p.housekeeping(ctx); return err },
		func() (err error) { prediction.GoneAPIs, err = p.goneAPIs(ctx, from, to); return err })
	if err != nil {
		return Prediction{}, err
	}
	walked, err := p.walk(ctx, housekeeping, steps)
	if err != nil {
		return Prediction{}, err
	}
	prediction.Steps, prediction.Housekeeping, prediction.effects = walked.steps, walked.housekeeping, walked.picture.own
	prediction.Unchecked = slices.Concat(p.limits(), walked.unchecked)
	prediction.Missing, err = p.missingRights(ctx, slices.Concat(walked.housekeeping, walked.steps))
	if len(prediction.Missing) > 0 {
		prediction.Deployer = server.User(ctx)
	}
	return prediction, err
}

func (p predictor) limits() []side.Unchecked {
	var limits []side.Unchecked
	if p.Flags.merges() && p.cluster == nil && !p.Offline {
		limits = append(limits, side.Unchecked{
			Message: "No cluster was asked, so what is live, and its policies, webhooks and quotas, are not checked.",
			Fix:     "To read them, pass --dry-run=none",
		})
	}
	if p.Flags.CheckPermissions && p.cluster == nil {
		limits = append(limits, side.Unchecked{Message: "No cluster was asked, so permissions are not checked.", Fix: "Plan against the cluster to check them."})
	}
	return limits
}
