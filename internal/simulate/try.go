package simulate

import (
	"context"
	"fmt"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// tryEach takes each step alone to the cluster as it is now. Kubernetes cannot run one dry-run on the result
// of another, so all go at once, and the walk afterwards works out what they do to each other.
func (p predictor) tryEach(ctx context.Context, steps []Step) ([]Step, error) {
	if p.cluster == nil {
		return iter.Map(steps, p.tryOffline), nil
	}
	coming := p.comingDefinitions(steps)
	leaving := map[key]bool{}
	for _, step := range steps {
		if step.Desired == nil && step.Managed() {
			leaving[keyOf(step.Stored)] = true
		}
	}
	return eachStep(ctx, steps, func(ctx context.Context, step Step) (_ Step, err error) {
		if step.Serving == Served && step.Desired != nil && step.phase() != never {
			if step.Definition, err = coming.replacing(ctx, step.Desired); err != nil {
				return step, err
			}
		}
		return p.try(ctx, step, leaving[keyOf(step.Object())])
	})
}

func (p predictor) tryOffline(original *Step) Step {
	step := *original
	p.Method = p.MethodFor(step.Object())
	step.Stays = p.stays(step)
	if p.Offline && step.Part == InCRDs && !p.writes(step) {
		step.Folder = p.compareWithOldFolder(step)
	}
	step.abridge = abridgeOnce(step)
	step.alone = p.judgeAlone(step)
	return step
}

func eachStep[Result any](ctx context.Context, steps []Step, visit func(context.Context, Step) (Result, error)) ([]Result, error) {
	return parallel.Map(ctx, steps, func(ctx context.Context, step Step) (Result, error) {
		result, err := visit(ctx, step)
		if err != nil {
			err = fmt.Errorf("%s: %w", diff.Name(step.Object()), err)
		}
		return result, err
	})
}

// try reads the live object if it matters, and merges if the plan asks for that. nameLeaves says that an
// object of this name leaves the manifest.
func (p predictor) try(ctx context.Context, step Step, nameLeaves bool) (_ Step, err error) {
	p.Method = p.MethodFor(step.Object())
	if step.Live, err = p.readIfNeeded(ctx, step); err != nil {
		return step, err
	}
	step.Stays = p.stays(step)
	if p.Removes && step.Stays != "" {
		// Helm does not read what it keeps.
		step.StoredUnserved = false
	}
	// With no check of ownership, Helm marks whatever it patches as its own.
	mayAdopt := p.Release.Owns(step.Live.Object) || p.Flags.TakeOwnership || !p.ChecksOwnership
	step.Adopted = step.New() && !step.Repeat && step.Live.Exists() && mayAdopt && p.writes(step)
	switch {
	case step.Deleted() && crd.Is(step.Stored):
		step.InUse, err = p.inUse(ctx, step)
	case step.Part == InCRDs && step.Desired != nil && !p.writes(step):
		step, err = p.compareWithFolder(ctx, step)
	case p.isMerged(step) && step.Live.Known():
		step.Outcome, err = p.merge(ctx, step, nameLeaves)
	}
	if step.Outcome != nil && step.Outcome.Live != nil {
		// The merge reads the object again if it has changed meanwhile.
		step.Live.Object = step.Outcome.Live
	}
	step.abridge = abridgeOnce(step)
	step.alone = p.judgeAlone(step)
	return step, err
}
