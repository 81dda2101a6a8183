package run

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// Upgrade is one `helm upgrade`, or whatever else a unit's deployer does.
type Upgrade struct{ source.Unit }

func (u Upgrade) attempt() attempt { return attemptOf(u.Unit, &secrets.Set{}) }

func (u Upgrade) sides(ctx context.Context, p *Planner, known *secrets.Set) (sides, error) {
	d := p.draft(u.Unit, known)
	return d.sides(ctx, d.inCluster, nil)
}

// start is what a unit's deployer starts from.
type start struct {
	deploy.State
	// cluster is the zero value where none is asked.
	cluster connection
	// limits say where the state may fall short of what is deployed.
	limits []side.Unchecked
}

// oldSide tells what is deployed of a unit: by its cluster, or by the base of a pull request.
type oldSide func(context.Context) (start, error)

// sides is the one way to the two sides of a unit, whoever deploys it and wherever its old side comes from.
// earlier holds the CRDs that the units before it bring.
func (d *draft) sides(ctx context.Context, old oldSide, earlier crd.Set) (sides, error) {
	if d.Absent {
		return d.removal(ctx, old)
	}
	var loaded side.Loaded
	var from start
	// The chart is loaded while the cluster is asked.
	err := parallel.All(
		func() (err error) { loaded, err = d.load(ctx); return err },
		func() (err error) { from, err = old(ctx); return err })
	if err != nil {
		return sides{}, err
	}
	job, err := d.job(ctx, from.cluster)
	if err != nil {
		return sides{}, err
	}
	if job.Pending, err = d.pending(job, earlier); err != nil {
		return sides{}, err
	}
	upgrade, err := d.Deployer.Upgrade(job, from.State, loaded)
	if err != nil {
		return sides{}, err
	}
	s := d.sidesAt(from)
	s.procedure, s.source, s.pending = upgrade.Procedure, loaded.Source, upgrade.Pending
	// The stored objects are read while the chart renders.
	err = parallel.All(
		func() (err error) { s.from, s.lastDeployed, err = upgrade.Old(); return err },
		func() (err error) { s.revision, err = d.askedRevision(ctx, from.cluster, job); return err },
		func() (err error) { s.to, err = d.render(ctx, upgrade.New); return err })
	s.to.Unchecked = slices.Concat(from.limits, s.to.Unchecked)
	if err == nil && upgrade.Informed != nil {
		s.procedure, err = upgrade.Informed(ctx, s.to)
	}
	return s, err
}

// askedRevision returns that of --revision, if a cluster is asked.
func (d *draft) askedRevision(ctx context.Context, c connection, job deploy.Job) (side.Side, error) {
	if d.Revision == 0 || c.Cluster == nil {
		return side.Side{}, nil
	}
	name, _ := d.Deployer.Records(d.Release())
	stored, err := c.Records.Revision(ctx, name.Namespace, name.Name, d.Revision)
	if err != nil {
		return side.Side{}, err
	}
	return side.Stored(stored, job.RenderEnv())
}

// removal is sides for a unit that is to go, and so has no new side.
func (d *draft) removal(ctx context.Context, old oldSide) (sides, error) {
	if d.Err != nil {
		return sides{}, d.Err
	}
	from, err := old(ctx)
	if err != nil {
		return sides{}, err
	}
	job, err := d.job(ctx, from.cluster)
	if err != nil {
		return sides{}, err
	}
	s := d.sidesAt(from)
	s.procedure, s.from, err = d.Deployer.Remove(job, from.State)
	s.from.Unchecked = slices.Concat(from.limits, s.from.Unchecked)
	return s, err
}

// sidesAt returns what the start alone tells of them.
func (d *draft) sidesAt(from start) sides {
	if from.Assumed != nil {
		return sides{checks: d.Flags.Checks, images: &d.planner.images, deployed: from.Assumed.CRDs, ofCommits: true}
	}
	return sides{checks: d.Flags.Checks, images: &d.planner.images, cluster: from.cluster}
}
