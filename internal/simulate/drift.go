package simulate

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Drift is an object in which the cluster differs from the stored release.
type Drift struct {
	Object *manifest.Object
	// Expected is the object as the release wants it. Live is nil, and Fields empty, if it was deleted.
	Expected, Live map[string]any
	Fields         []DriftedField
	// Conflict says that the next upgrade would fail on it.
	Conflict bool
}

// DriftedField is one field that differs.
type DriftedField struct {
	Path     fieldpath.Path
	Managers []string
	// Undone says that an upgrade to the same manifest would set the field back.
	Undone bool
}

// Drifts compares a stored side with the cluster, and says what this upgrade would do about each difference
// if it wrote the same side again. It only reads.
func Drifts(ctx context.Context, server Cluster, upgrade Operation, stored side.Side) ([]Drift, error) {
	p, err := newPredictor(server, upgrade, Surroundings{})
	if err != nil {
		return nil, err
	}
	// Of an object that is rendered twice, the last copy is the one that the cluster has.
	lastFirst := slices.Clone(stored.Objects)
	slices.Reverse(lastFirst)
	steps := slices.DeleteFunc(pair(lastFirst, nil), func(step Step) bool { return step.Repeat || step.Stored.Name == "" })
	slices.Reverse(steps)
	drifts, err := eachStep(ctx, steps, p.drift)
	return slices.DeleteFunc(drifts, func(drift Drift) bool { return drift.Object == nil }), err
}

// drift returns the zero value for an object that has not drifted.
func (p predictor) drift(ctx context.Context, step Step) (Drift, error) {
	step, err := p.address(step)
	if err == nil {
		step.Live, err = p.read(ctx, step, true)
	}
	switch {
	case err != nil:
		return Drift{}, err
	case step.Live.Err != nil:
		return Drift{}, step.Live.Err
	case step.Live.Gone():
		return Drift{Object: step.Stored, Expected: p.Release.Marked(step.Stored)}, nil
	case step.StoredUnserved:
		return Drift{}, fmt.Errorf("the cluster no longer serves %s, so it cannot be compared; rewrite the release with the mapkubeapis plugin", step.Stored.APIVersion)
	}
	in := merge.Input{At: step.At, Stored: step.Stored, Desired: p.Release.Marked(step.Stored), Live: step.Live.Object}
	expected, err := (merge.Method{ThreeWayJSON: true}).Patched(in)
	if err != nil {
		return Drift{}, err
	}
	// What the live object has besides is no drift, unless it is an item in a list that the chart owns whole.
	live, _ := fieldpath.Rewrite(in.Live, expected, func(path fieldpath.Path, _, other any) (any, fieldpath.Edit) {
		if other == nil && !path[len(path)-1].InList {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	differences := fieldpath.Compare(merge.Tidy(expected), merge.Tidy(live))
	if len(differences) == 0 {
		return Drift{}, nil
	}
	next, err := merge.Merger{Client: p.cluster, Method: p.Method, Where: merge.Local}.Apply(ctx, in)
	drift := Drift{Object: step.Stored, Expected: expected, Live: live, Conflict: next.Refusal != nil && next.Refusal.Reason == merge.Conflict}
	owners := merge.OwnersOf(in.Live)
	for _, difference := range differences {
		drift.Fields = append(drift.Fields, DriftedField{
			Path: difference.Path, Managers: owners.Of(difference.Path),
			Undone: reflect.DeepEqual(difference.Path.Get(next.After), difference.Before),
		})
	}
	return drift, err
}
