package run

import (
	"cmp"
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Rollback is one `helm rollback`: from the latest revision to an earlier one.
type Rollback struct {
	Target
	Flags deploy.Flags
	// Revision is a number, or Previous.
	Revision int
}

func (r Rollback) attempt() attempt { return newAttempt(r.Target, plan.Compare).under(r.Flags) }

func (r Rollback) sides(ctx context.Context, p *Planner, known *secrets.Set) (s sides, err error) {
	d := p.draft(byHelm(r.Target, r.Flags), known)
	from, err := d.readCluster(ctx)
	if err != nil {
		return s, err
	}
	target, err := from.cluster.Records.Revision(ctx, cmp.Or(r.StorageNamespace, r.Namespace), r.Name, r.Revision)
	if err != nil {
		return s, err
	}
	if from.History.Last == nil {
		return s, notFound(r.Target)
	}
	job, err := d.job(ctx, from.cluster)
	if err != nil {
		return s, err
	}
	s.cluster, s.checks = from.cluster.asFarAs(r.Flags.DryRun), r.Flags.Checks
	s.procedure, s.from, s.to, err = byhelm.RollbackSides(job, from.History, target)
	if err == nil {
		s.procedure, err = from.Following(s.procedure, job.Env)
	}
	return s, err
}
