package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// The Causes for a namespace in which nothing can be created.
type (
	// NamespaceMissing is also the Excuse where it may still come.
	NamespaceMissing struct{ Name string }
	// NamespaceTerminating is being deleted already.
	NamespaceTerminating struct{ Name string }
	// NamespaceDeleted will be by then.
	NamespaceDeleted struct {
		Name string
		By   merge.Release
	}
)

// namespaces finds those. That of the release is told once, for its record, which is created before anything in the chart.
type namespaces struct{}

func (namespaces) judge(_ context.Context, v view, t turn) []Fact {
	name := t.At.Namespace
	if name == "" || t.effect.before != nil {
		return nil
	}
	last := v.last(namespaceKey(name))
	if last.deletes() {
		return failing(refused(NamespaceDeleted{Name: name, By: last.release}))
	}
	if !t.IsRecord() {
		return nil
	}
	switch namespace, _ := v.housekeeping(); {
	case fieldpath.Get[any](namespace.Live.Object, "metadata", "deletionTimestamp") != nil:
		return failing(refused(NamespaceTerminating{Name: name}))
	case !namespace.Live.Gone() || last.leavesObject() || hasEarlierRelease(v, name):
		return nil
	case namespaceMayCome(v, name):
		return []Fact{Gap{Kind: NamespaceMustBeCreated, Name: name}}
	}
	return failing(&Failure{Reason: merge.NoNamespace, Cause: NamespaceMissing{Name: name}})
}

func (namespaces) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Reason != merge.NoNamespace {
		return nil
	}
	name := t.At.Namespace
	_, record := v.housekeeping()
	toldWithRecord := name == v.script.Release.Namespace && record != nil && !t.IsRecord()
	if toldWithRecord || v.last(namespaceKey(name)).leavesObject() || namespaceMayCome(v, name) {
		return &lift{excuse: NamespaceMissing{Name: name}}
	}
	return nil
}

// namespaceMayCome reports whether something that is not simulated here may create the namespace in time.
func namespaceMayCome(v view, name string) bool {
	own, _ := v.housekeeping()
	madeSureOf := own != nil && own.Write != nil && !own.Live.Known()
	mayBeCreated := name == v.script.Release.Namespace && (v.script.MayCreateNamespace || madeSureOf)
	comesBeside := v.script.Retries && v.around.Unordered.lastThat(namespaceKey(name), (*effect).leavesObject) != nil
	return mayBeCreated || comesBeside || v.checks.DisableValidation || hasEarlierRelease(v, name)
}

func hasEarlierRelease(v view, namespace string) bool {
	return v.around.Earlier.lastThat(byReleaseIn(namespace), (*effect).leavesObject) != nil
}
