package run

import (
	"cmp"
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Uninstall is one `helm uninstall`: from the latest revision to nothing.
type Uninstall struct {
	Target
	Flags deploy.Flags
	// IgnoreNotFound makes a release that is not installed unchanged.
	IgnoreNotFound bool
}

func (u Uninstall) attempt() attempt { return newAttempt(u.Target, plan.Uninstall).under(u.Flags) }

func (u Uninstall) sides(ctx context.Context, p *Planner, known *secrets.Set) (sides, error) {
	d := p.draft(byHelm(u.Target, u.Flags), known)
	return d.removal(ctx, func(ctx context.Context) (start, error) {
		from, err := d.readWithAllFailures(ctx)
		if err == nil && from.History.Baseline() == nil && !u.IgnoreNotFound {
			err = notFound(u.Target)
		}
		from.cluster = from.cluster.asFarAs(u.Flags.DryRun)
		return from, err
	})
}

// byHelm returns the unit for a command of Helm that takes no chart.
func byHelm(target Target, flags deploy.Flags) source.Unit {
	return source.Unit{Target: target, Flags: flags, Deployer: byhelm.CommandLine{StorageNamespace: target.StorageNamespace}}
}

func notFound(t Target) error {
	return &store.NotFoundError{Name: t.Name, Namespace: cmp.Or(t.StorageNamespace, t.Namespace)}
}

// readWithAllFailures is readCluster with the revisions too that failed before the last deployed one. What they have made is
// no news to each later upgrade, but it is to whoever asks what is in the cluster, or what will be left.
func (d *draft) readWithAllFailures(ctx context.Context) (start, error) {
	from, err := d.readCluster(ctx)
	if err == nil && from.History.Revisions > 1 {
		name, _ := d.Deployer.Records(d.Release())
		from.Unfinished, err = from.cluster.Records.Unfinished(ctx, name, 0)
	}
	return from, err
}
