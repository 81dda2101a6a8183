package planner

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/check"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Drift compares the stored release (before) with the cluster (after). It only reads.
func (p *Planner) Drift(ctx context.Context, target Target) Result {
	target.NoHooks = true
	j := p.newJob(Upgrade{Target: target, ServerSide: "auto"}, plan.Compare)
	return j.run(ctx, func(ctx context.Context) (Result, error) {
		_, err := j.openInstalled(ctx)
		if err == nil {
			err = j.chooseOperation()
		}
		baseline := j.facts.History.Baseline()
		if err == nil {
			j.stored, err = j.parseStored(baseline)
		}
		if err != nil {
			return Result{}, err
		}
		// Of an object that is rendered twice, the last copy is the one that the cluster has.
		slices.Reverse(j.stored)
		steps := slices.DeleteFunc(pairSteps(j.stored, nil, plan.Compare), func(step *check.Step) bool { return step.Repeat || step.Stored.Name == "" })
		slices.Reverse(steps)
		var mutex sync.Mutex
		compared, found := newSides(true), map[*check.Step]*plan.Finding{}
		err = eachStep(ctx, steps, func(ctx context.Context, step *check.Step) error {
			expected, live, finding, err := j.driftOf(ctx, step)
			if finding != nil {
				mutex.Lock()
				defer mutex.Unlock()
				compared.addLive(step.Stored, expected, live)
				found[step] = finding
			}
			return err
		})
		if err != nil {
			return Result{}, err
		}
		result := j.result(&baseline.Chart, &baseline.Chart, compared)
		for _, step := range steps {
			// Drift that ignore rules take out of the changes is no finding either.
			if found[step] != nil && slices.ContainsFunc(result.Release.Changes, func(c plan.Change) bool {
				return c.Kind == step.Stored.Kind && c.Namespace == step.Stored.Namespace && c.Name == step.Stored.Name
			}) {
				result.Release.Findings = append(result.Release.Findings, *found[step])
			}
		}
		return result, nil
	})
}

// Drifts returns the drift of each target, in their order.
func (p *Planner) Drifts(ctx context.Context, targets []Target, concurrency int) []Result {
	return iter.Mapper[Target, Result]{MaxGoroutines: concurrency}.Map(targets, func(target *Target) Result { return p.Drift(ctx, *target) })
}

// driftOf returns the object as the release wants it and as it is. The finding is nil if they agree.
func (j *job) driftOf(ctx context.Context, step *check.Step) (expected, live map[string]any, finding *plan.Finding, err error) {
	if err = j.locate(step, nil); err == nil {
		err = cmp.Or(j.readLive(ctx, step, true), step.Forbidden)
	}
	if err != nil {
		return nil, nil, nil, err
	}
	wanted := j.facts.Release.Marked(step.Stored)
	if step.Live == nil {
		deleted := check.Drift(step.Stored, nil, false)
		return wanted, nil, &deleted, nil
	}
	if step.StoredUnserved {
		return nil, nil, nil, fmt.Errorf("the cluster no longer serves %s, so it cannot be compared; rewrite the release with the mapkubeapis plugin", step.Stored.APIVersion)
	}
	in := merge.Input{At: step.At, Stored: merge.Placed(step.Stored), Desired: wanted, Live: step.Live}
	if expected, err = (merge.Method{ThreeWayJSON: true}).Patched(in); err != nil {
		return nil, nil, nil, err
	}
	// What the live object has besides is no drift, unless it is an item in a list that the chart owns whole.
	live, _ = fieldpath.Rewrite(step.Live, expected, func(path fieldpath.Path, _, other any) (any, fieldpath.Edit) {
		if other == nil && !path[len(path)-1].InList {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	differences := fieldpath.Compare(merge.Tidy(expected), merge.Tidy(live))
	if len(differences) == 0 {
		return nil, nil, nil, nil
	}
	next, err := merge.Merger{Client: j.client, Method: j.facts.Method, Where: merge.Local}.Apply(ctx, in)
	var fields []check.Drifted
	for _, difference := range differences {
		fields = append(fields, check.Drifted{
			Path: difference.Path, Managers: merge.OwnersOf(step.Live).Of(difference.Path),
			Undone: reflect.DeepEqual(difference.Path.Get(next.After), difference.Before),
		})
	}
	drifted := check.Drift(step.Stored, fields, next.Refusal != nil && next.Refusal.Reason == merge.Conflict)
	return expected, live, &drifted, err
}
