package simulate

import (
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Rollback returns what `helm rollback` does. It starts from the latest revision whatever its state, does
// not check who owns an object, and writes as the target was written.
func Rollback(d Deployment, target *helm.Release) (Operation, error) {
	method, err := d.method(target.ServerSide)
	method.Migrate = method.ServerSide
	return Operation{
		Deployment: d, Name: plan.Compare, Command: "rollback", Events: []string{"pre-rollback", "post-rollback"}, Method: method,
		RollbackTo: target, Obstacle: methodObstacle(method), ChangesRecord: d.History.Last.Status != "deployed",
		StartsFromNothing: d.History.Baseline() == nil, IgnoresFailedDeletes: d.Helm.IgnoresFailedDeletes(),
		Record: &Record{Status: "pending-rollback", Labels: target.Labels, Pruned: d.pruned()},
	}, err
}
