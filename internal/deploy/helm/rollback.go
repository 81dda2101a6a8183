package helm

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Rollback returns what `helm rollback` does. It starts from the latest revision whatever its state, does
// not check who owns an object, and writes as the target was written.
func (c Client) Rollback(target *sdk.Release) (Command, error) {
	method, err := c.method(target.ServerSide)
	method.Migrate = method.ServerSide

	rollback := c.command(plan.Compare, "rollback", "rollback")
	rollback.Method, rollback.Obstacle = method, methodObstacle(method)
	rollback.Wait = c.wait()
	rollback.rollsBackTo, rollback.RollbackTo = target, target.Chart.Revision
	rollback.Record = c.record("pending-rollback", target.Labels, c.prunedRecords())
	rollback.ChangesRecord = c.History.Last.Status != "deployed"
	if c.History.Baseline() == nil {
		rollback.Old = deploy.OldNotDeployed
	}
	return rollback, err
}
