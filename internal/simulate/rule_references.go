package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Lack is the fact that a pod names something and will not find it.
type Lack struct {
	admission.Reference
	Why Absence
	// By is the release that deletes it, if that is another.
	By merge.Release
}

// Absence is why an object, or a key of one, is not there.
type Absence int

// The reasons.
const (
	notAbsent Absence = iota
	DoesNotExist
	LeavesRelease
	DeletedByOther
	DeletedAsHook
	CreatedAfterHook
	KeyTakenOut
	KeyMissing
)

func referenceKey(reference admission.Reference, namespace string) key {
	if reference.Kind == "PriorityClass" {
		return key{kind: kind{"scheduling.k8s.io", reference.Kind}, name: reference.Name}
	}
	return key{kind: kind{name: reference.Kind}, namespace: namespace, name: reference.Name}
}

func (e *effect) mayLoseReference() bool {
	referable := []kind{{name: "Secret"}, {name: "ConfigMap"}, claimKind(), {name: "ServiceAccount"}, {"scheduling.k8s.io", "PriorityClass"}}
	if !slices.Contains(referable, keyOf(e.written).kind) {
		return false
	}
	return e.deletes() || e.before != nil && e.changes() && !sameButForMetadata(e.before, e.after)
}

// references finds what pods will not find: what the script takes away or brings too late, and for new pods what the
// cluster lacks.
type references struct {
	// inspectsAll says that each workload which changes is looked at, and not only where an effect may take something away.
	inspectsAll bool
	// seen counts the own effects that have been looked through, and mayLose says whether one of them may.
	seen    int
	mayLose bool
}

func (r *references) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	r.mayLose = r.mayLose || slices.ContainsFunc(v.own.inOrder[r.seen:], (*effect).mayLoseReference)
	r.seen = len(v.own.inOrder)
	inspected := r.inspectsAll && t.effect.changes()
	if !inspected && !r.mayLose && !t.RunsFirst() && v.around.Earlier.last(lostReference{}) == nil {
		return nil
	}
	rollout := rolloutOf(t.effect)
	if rollout.after == nil || rollout.after.Count == 0 {
		return nil
	}
	var lacks []Lack
	for _, reference := range rollout.after.References() {
		k := referenceKey(reference, t.Desired.Namespace)
		told := slices.ContainsFunc(lacks, func(lack Lack) bool {
			return referenceKey(lack.Reference, k.namespace) == k && slices.Contains([]string{"", reference.Key}, lack.Key)
		})
		if told {
			continue
		}
		lack, answer := lackOf(ctx, v, t, reference, rollout.makesPods())
		if answer == denied && !reference.ForPulls {
			facts = append(facts, Gap{Kind: ReferenceUnreadable, Name: reference.Kind})
		}
		if lack.Why != notAbsent && !somethingMakes(ctx, v, t, k) {
			lacks, facts = append(lacks, lack), append(facts, lack)
		}
	}
	return facts
}

// lackOf asks the cluster only for new pods, as those that run have found what they need.
func lackOf(ctx context.Context, v view, t turn, reference admission.Reference, newPods bool) (Lack, answer) {
	k := referenceKey(reference, t.Desired.Namespace)
	lack, e, comesBeside := Lack{Reference: reference}, v.last(k), v.around.Unordered.last(k).leavesObject()
	switch {
	case e.leavesObject():
		lack.Why = whyNoKey(reference.Key, e.after.Fields(), fieldsOf(e.was), e.whole && (newPods || e.creates()))
	case e.deletes() && comesBeside:
	case e.deletes() && e.written.Hook != nil:
		lack.Why = DeletedAsHook
	case e.deletes() && e.release != v.script.Release:
		lack.Why, lack.By = DeletedByOther, e.release
	case e.deletes():
		lack.Why = LeavesRelease
	case comesBeside:
	case t.RunsFirst() && slices.ContainsFunc(v.trials, func(other *trial) bool { return other.Managed() && other.Live.Gone() && keyOf(other.Object()) == k }):
		lack.Why = CreatedAfterHook
	case newPods && !reference.ForPulls:
		object, answer := v.get(ctx, k)
		if answer == answered && object == nil {
			lack.Why = DoesNotExist
		} else if answer == answered {
			lack.Why = whyNoKey(reference.Key, object, nil, true)
		}
		return lack, answer
	}
	return lack, answered
}

// whyNoKey is about a key of a Secret or a ConfigMap. whole says that the object holds nothing besides what is seen here.
func whyNoKey(name string, object, was map[string]any, whole bool) Absence {
	has := func(object map[string]any, maps ...string) bool {
		return slices.ContainsFunc(maps, func(field string) bool { _, found := fieldpath.Get[map[string]any](object, field)[name]; return found })
	}
	// A key that leaves stringData stays in the cluster, and an object without any is there to be filled in.
	empty := object["data"] == nil && object["binaryData"] == nil && object["stringData"] == nil
	switch {
	case name == "" || has(object, "data", "binaryData", "stringData"):
		return notAbsent
	case has(was, "data", "binaryData"):
		return KeyTakenOut
	case whole && !empty:
		return KeyMissing
	}
	return notAbsent
}
