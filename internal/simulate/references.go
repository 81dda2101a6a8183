package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Lack is something that a pod names and will not find.
type Lack struct {
	admission.Reference
	// Why completes "which …".
	Why string
}

func referenceKey(reference admission.Reference, namespace string) key {
	if reference.Kind == "PriorityClass" {
		return key{kind: kind{"scheduling.k8s.io", reference.Kind}, name: reference.Name}
	}
	return key{kind: kind{name: reference.Kind}, namespace: namespace, name: reference.Name}
}

func referableKinds() []kind {
	return []kind{{name: "Secret"}, {name: "ConfigMap"}, {name: "PersistentVolumeClaim"}, {name: "ServiceAccount"}, {"scheduling.k8s.io", "PriorityClass"}}
}

func (e *effect) mayLoseReference() bool {
	if !slices.Contains(referableKinds(), keyOf(e.written).kind) {
		return false
	}
	return e.deletes() || e.before != nil && e.changes() && !sameButForMetadata(e.before, e.after)
}

// mayLoseReferences reports whether the manifests alone can tell of a lack. If not, no workload need be decoded.
func (w *walk) mayLoseReferences(step *Step) bool {
	if step.RunsFirst() || w.picture.earlier.last(lostReference{}) != nil {
		return true
	}
	return slices.ContainsFunc(w.picture.own.inOrder, func(e *effect) bool { return w.picture.isCurrent(e) && e.mayLoseReference() })
}

// lacking returns what the pods will not find. Unless it is to read the cluster, that is what the operation
// takes away, or brings too late.
func (w *walk) lacking(ctx context.Context, step *Step, pods *admission.Pods, read bool) (lacks []Lack) {
	for _, reference := range pods.References() {
		k := referenceKey(reference, step.Desired.Namespace)
		told := slices.ContainsFunc(lacks, func(lack Lack) bool {
			return referenceKey(lack.Reference, k.namespace) == k && slices.Contains([]string{"", reference.Key}, lack.Key)
		})
		if told || pods.Count == 0 {
			continue
		}
		why := w.whyNoObject(ctx, step, k, read && !reference.ForPulls)
		if reference.Key != "" && why == "" {
			why = w.whyNoKey(ctx, k, reference.Key, read)
		}
		if why != "" && !w.somethingMakes(ctx, step, k) {
			lacks = append(lacks, Lack{Reference: reference, Why: why})
		}
	}
	return lacks
}

func (w *walk) whyNoObject(ctx context.Context, step *Step, k key, read bool) string {
	switch e := w.picture.last(k); {
	case e.leavesObject(), w.around.Unordered.last(k).leavesObject():
		return ""
	case e.deletes() && e.written.Hook != nil:
		return "is a hook that is deleted by then"
	case e.deletes() && e.release != w.Release:
		return "the release " + e.release.String() + " deletes"
	case e.deletes():
		return "leaves the release"
	}
	comesLater := step.RunsFirst() && slices.ContainsFunc(w.steps, func(other Step) bool {
		// With no cluster and no old side, an install may stand for an upgrade.
		isNew := other.Live.Gone() || w.Offline && other.Stored == nil
		return other.Managed() && isNew && keyOf(other.Object()) == k
	})
	if comesLater {
		return "is created only after this hook"
	}
	if !read {
		return ""
	}
	object, known := w.picture.get(ctx, k)
	if !known {
		w.gap(step, "These credentials may not read a "+k.kind.name+", so it is not known whether there is one for the pods of")
	}
	if known && object == nil {
		return "does not exist"
	}
	return ""
}

func (w *walk) whyNoKey(ctx context.Context, k key, name string, read bool) string {
	has := func(object map[string]any, maps ...string) bool {
		return slices.ContainsFunc(maps, func(field string) bool { _, found := fieldpath.Get[map[string]any](object, field)[name]; return found })
	}
	e := w.picture.last(k)
	if e == nil && !read {
		return ""
	}
	object, _ := w.picture.get(ctx, k)
	// A key that leaves stringData stays in the cluster, and an object without any is there to be filled in.
	empty := object["data"] == nil && object["binaryData"] == nil && object["stringData"] == nil
	switch {
	case object == nil || has(object, "data", "binaryData", "stringData"):
		return ""
	case e != nil && has(fieldsOf(e.was), "data", "binaryData"):
		return "the chart takes out"
	case !empty && (read || e.creates() && w.Offline):
		return "it does not have"
	}
	return ""
}
