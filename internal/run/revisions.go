package run

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/compare"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Revision is one revision of a release. Latest and Previous stand for a number.
type Revision struct {
	Namespace, Name string
	Number          int
	// Cluster, if it is set, is the one that holds the release, in place of the target's.
	Cluster *cluster.Settings
}

// The revisions that need no number.
const (
	Latest   = 0
	Previous = -1
)

// Revisions compares the manifests of two stored revisions. Like helm-diff, it leaves out hooks.
type Revisions struct {
	Target
	From, To Revision
}

func (r Revisions) attempt() attempt { return newAttempt(r.Target, plan.Compare) }

func (r Revisions) clusterOf(revision Revision) cluster.Settings {
	return *cmp.Or(revision.Cluster, &r.Cluster)
}

func (r Revisions) sides(ctx context.Context, p *Planner, known *secrets.Set) (sides, error) {
	c, err := p.connect(r.Cluster)
	if err != nil {
		return sides{}, err
	}
	read := func(revision Revision) (side.Side, error) {
		holder, err := p.connect(r.clusterOf(revision))
		if err != nil {
			return side.Side{}, err
		}
		release, err := holder.Records.Revision(ctx, cmp.Or(r.StorageNamespace, revision.Namespace), revision.Name, revision.Number)
		if err != nil && r.From.Cluster != nil {
			return side.Side{}, fmt.Errorf("in the context %s: %w", holder.context(), err)
		} else if err != nil {
			return side.Side{}, err
		}
		return side.Stored(release, side.Env{Namespace: revision.Namespace, NoHooks: true, Secrets: known})
	}
	var from, to side.Side
	err = parallel.All(
		func() (err error) { from, err = read(r.From); return err },
		func() (err error) { to, err = read(r.To); return err })
	return comparing(r.Target, from, to, c), err
}

// Releases compares revisions of two releases of one chart, template by template. One does not become the
// other, so there is nothing to simulate or to check.
func (p *Planner) Releases(ctx context.Context, request Revisions) Result {
	request.Diff.ByTemplate = true
	a := request.attempt()
	return a.run(ctx, func(ctx context.Context) (Result, error) {
		s, err := request.sides(ctx, p, a.secrets)
		if err != nil {
			return Result{}, err
		}
		if from, to := s.from.Chart.Name, s.to.Chart.Name; from != to {
			return Result{}, fmt.Errorf("the releases are of different charts, %s and %s; only releases of one chart can be compared", from, to)
		}
		old, err := p.connect(request.clusterOf(request.From))
		if err != nil {
			return Result{}, err
		}
		result := a.compared(s, compare.Comparison{Before: s.from.Objects, After: s.to.Objects}, nil)
		result.Release = a.explained(ctx, s, result.Release)
		result.Release.Why.OldRelease = &plan.ReleaseID{Name: request.From.Name, Namespace: request.From.Namespace, KubeContext: old.context()}
		return result, nil
	})
}
