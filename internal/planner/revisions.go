package planner

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Revision is one revision of a release. Latest and Previous stand for a number.
type Revision struct {
	Namespace, Name string
	Number          int
}

// The revisions that need no number.
const (
	Latest   = 0
	Previous = -1
)

// Revisions compares the manifests of two revisions of the target. Like helm-diff, it leaves out hooks.
func (p *Planner) Revisions(ctx context.Context, target Target, from, to int) Result {
	target.NoHooks = true
	j := p.newJob(Upgrade{Target: target}, plan.Compare)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		charts, err := j.readRevisions(ctx, Revision{j.Namespace, j.Name, from}, Revision{j.Namespace, j.Name, to})
		if err != nil {
			return Result{}, err
		}
		return j.compareManifests(charts[0], charts[1]), nil
	})
}

// Releases compares the latest revisions of two releases of one chart, template by template.
// The target is the second.
func (p *Planner) Releases(ctx context.Context, first Revision, target Target) Result {
	target.NoHooks, target.Diff.ByTemplate = true, true
	j := p.newJob(Upgrade{Target: target}, plan.Compare)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		charts, err := j.readRevisions(ctx, first, Revision{Namespace: j.Namespace, Name: j.Name})
		if err != nil {
			return Result{}, err
		}
		if charts[0].Name != charts[1].Name {
			return Result{}, fmt.Errorf("the releases are of different charts, %s and %s; only releases of one chart can be compared", charts[0].Name, charts[1].Name)
		}
		return j.result(&charts[0], &charts[1], sides{before: j.stored, after: j.desired}), nil
	})
}

// readRevisions fills j.stored and j.desired.
func (j *job) readRevisions(ctx context.Context, from, to Revision) (charts [2]plan.Chart, err error) {
	if j.client, j.records, err = j.planner.connect(j.Cluster); err != nil {
		return charts, err
	}
	read := func(revision Revision, chart *plan.Chart, objects *[]*manifest.Object) func() error {
		side := *j
		side.Namespace = revision.Namespace
		return func() error {
			release, err := j.records.Revision(ctx, revision.Namespace, revision.Name, revision.Number)
			if err == nil {
				*chart = release.Chart
				*objects, err = side.parseStored(release)
			}
			return err
		}
	}
	err = together(read(from, &charts[0], &j.stored), read(to, &charts[1], &j.desired))
	return charts, err
}
