package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// renderBase renders the old sides that are wanted. It takes two passes, as the first finds the CRDs that the second may depend on.
func (b *base) renderBase(ctx context.Context) {
	pairs := b.those(func(r *pair) bool { return r.wasInstalled() && r.read() })
	for range 2 {
		b.findDefiners()
		renderings := iter.Mapper[*pair, rendering]{MaxGoroutines: b.schedule.concurrency}.Map(pairs, func(r **pair) rendering {
			return b.renderOld(ctx, *r)
		})
		for i, r := range pairs {
			r.from = renderings[i]
		}
	}
}

// renderOld renders the base's unit as a first install, beside the CRDs of the others. The head's flags say which of
// its objects count, so that a change of flags is no change of objects.
func (b *base) renderOld(ctx context.Context, r *pair) rendering {
	job, named, err := r.headJob(ctx)
	if err != nil {
		return rendering{err: err}
	}
	loaded, err := r.old.load(ctx)
	if err != nil {
		return rendering{err: err}
	}
	// Flux and Argo CD may have deployed it under another name, or in another namespace.
	env := job.RenderEnv()
	env.Namespace = r.old.Namespace
	own := side.Side{CRDs: loaded.EveryCRD(env)}.Definitions()
	release := side.Release{
		Name: r.old.Name, Pending: slices.Concat(b.deployedBeside(r, r), named, own),
		Pins: b.planner.tools.Pins, Lookup: deploy.OfflineLookup(), RenderOnce: true, Settled: true,
	}
	render := deploy.Unrecorded(loaded, release, env)
	rendered, err := r.old.render(ctx, render)
	if err != nil && !lacksSchema(err) && !r.old.failsInPostRenderer(ctx, render) {
		err = blame.OnFiles(err)
	}
	return rendering{loaded: loaded, side: rendered, err: err}
}

// lacksSchema reports whether a schema that the chart's refers to could not be downloaded. Helm keeps only that error's text.
func lacksSchema(err error) bool { return strings.Contains(err.Error(), `failing loading "http`) }

// failsInPostRenderer reports whether a render that has failed succeeds without that program, which may only be missing
// in this job.
func (d *draft) failsInPostRenderer(ctx context.Context, render deploy.Render) bool {
	if render.Loaded.Options.PostRenderer == "" {
		return false
	}
	render.Loaded.Options.PostRenderer = ""
	_, err := deadline.Within(ctx, d.Timeout, render.Side)
	return err == nil
}

// headJob returns the job of the latest unit, and the CRDs of its --crds-from if it is the head's.
func (r *pair) headJob(ctx context.Context) (job deploy.Job, named crd.Set, err error) {
	if job, err = r.latest().job(ctx, connection{}); err == nil && r.next != nil {
		named, err = r.next.pending(job, nil)
	}
	return job, named, cmp.Or(err, checkNamespace(r.latest().Namespace))
}

// prepareHead makes the sides of each unit of the head that is planned.
func (b *base) prepareHead(ctx context.Context) []preparation {
	prepared := b.schedule.prepareEach(func(int) {}, func(i int, earlier crd.Set) preparation {
		r := b.pairs[i]
		if !r.planned {
			return r.next.skip(r.old, b.limits(r))
		}
		one, old := r.next.prepare(ctx, b.oldSide(r), earlier), r.from.side.Definitions()
		one.sides.to.Unchecked = slices.Concat(one.sides.to.Unchecked, r.rangesLeft(ctx))
		one.err, one.attempt.deployedOtherwise = cmp.Or(one.err, b.failure(r)), r.deployedOtherwise()
		// The others see the base's CRDs as deployed already.
		one.brings = slices.DeleteFunc(one.brings, func(d crd.Definition) bool { return holds(old, d) })
		return one
	})
	for i, one := range prepared {
		r := b.pairs[i]
		r.to = rendering{side: one.sides.to, err: one.err}
		if r.planned && r.stays() {
			r.to.loaded, _ = r.next.load(ctx) // Its preparation has the error.
		}
	}
	return prepared
}

// oldSide returns what the base has rendered of a pair so far.
func (b *base) oldSide(r *pair) oldSide {
	assumed := deploy.Assumed{Side: r.from.side, CRDs: b.deployedBeside(r, nil), Pins: b.planner.tools.Pins}
	if r.wasInstalled() {
		assumed.By, assumed.Release = r.old.Deployer, r.old.Release()
	}
	limits := b.limits(r)
	return func(ctx context.Context) (start, error) {
		_, named, err := r.headJob(ctx)
		if r.next.Absent {
			// Nothing is pending for a removal, but these tell which of its objects have no namespace.
			assumed.CRDs = slices.Concat(assumed.CRDs, named)
		}
		return start{State: deploy.State{Assumed: &assumed}, limits: limits}, err
	}
}

// limits says so if an earlier commit stands in for the base.
func (b *base) limits(r *pair) []side.Unchecked {
	if neverExists := !r.wasInstalled() && !r.stays(); r.back == 0 && !r.resumes() || neverExists {
		return nil
	}
	return []side.Unchecked{{Message: b.whenceCompared(r), Fix: "If another commit is deployed, give that to --base."}}
}

// rangesLeft tells of the base's version ranges that the head no longer has. They resolve to today's newest chart, so a
// pull request that pins that one shows no change, whatever was deployed.
func (r *pair) rangesLeft(ctx context.Context) (limits []side.Unchecked) {
	if !r.stays() {
		return nil
	}
	next, _ := r.next.load(ctx) // Its preparation has the error.
	for _, resolved := range load.Ranges(r.from.loaded) {
		if !slices.Contains(load.Ranges(next), resolved) {
			limits = append(limits, side.Unchecked{
				Message: fmt.Sprintf("%s That stands for the base, but an older one may be deployed.", resolved),
				Fix:     "To be sure, plan against the cluster.",
			})
		}
	}
	return limits
}
