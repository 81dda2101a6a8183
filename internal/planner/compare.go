package planner

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Local compares two charts as `helm template` renders them. upgrade.Source is the new one.
func (p *Planner) Local(ctx context.Context, upgrade Upgrade, old helm.Source) Result {
	upgrade.DryRun = DryRunClient
	j := p.newJob(upgrade, plan.Compare)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		if err := j.loadValues(ctx); err != nil {
			return Result{}, err
		}
		earlier := *j
		earlier.Source = old
		renderOffline := func(side *job) func() error {
			return func() (err error) {
				if side.chart, err = p.chart(side.facts.Helm, side.Source); err != nil {
					return err
				}
				return side.render(ctx)
			}
		}
		if err := together(renderOffline(&earlier), renderOffline(j)); err != nil {
			return Result{}, err
		}
		if j.stored = earlier.desired; j.IncludeCRDs {
			j.stored, j.desired = append(j.stored, earlier.crds...), append(j.desired, j.crds...)
		}
		j.noteLimits()
		from, to := earlier.facts.Rendered.Chart, j.facts.Rendered.Chart
		from.Revision, to.Revision, j.facts.Rendered = 0, 0, nil
		return j.compareManifests(from, to), nil
	})
}

// compareManifests compares j.stored with j.desired, with no cluster to ask.
func (j *job) compareManifests(from, to plan.Chart) Result {
	if all := slices.Concat(j.stored, j.desired); !j.Diff.TextOnly {
		j.scopeByDefinitions(crd.Among(slices.Concat(j.crds, all), crd.Templates, ""), all)
	}
	j.facts.Steps, j.IncludeCRDs = pairSteps(j.stored, j.desired, plan.Compare), false
	markKept(j.facts.Steps)
	return j.result(&from, &to, j.storedSides(nil), check.Run(&j.facts))
}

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
		return j.result(&charts[0], &charts[1], sides{before: j.stored, after: j.desired}, nil), nil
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
