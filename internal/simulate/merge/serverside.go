package merge

import (
	"context"
	"reflect"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// migrated returns the live object with Helm's client-side fields moved to its server-side manager,
// or nil if Helm would not do that.
func (m Merger) migrated(in Input) *unstructured.Unstructured {
	if !m.Method.Migrate || in.Live == nil {
		return nil
	}
	copied := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(in.Live)}
	before := copied.GetManagedFields()
	managers, entries := sets.New(in.manager()), copied.GetManagedFields()
	for i, entry := range entries {
		if m.Method.UndoesKubectl && IsKubectl(entry.Manager) && entry.Subresource == "" {
			// The library moves only what came by an update.
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate
			managers.Insert(entry.Manager)
		}
	}
	copied.SetManagedFields(entries)
	err := csaupgrade.UpgradeManagedFields(copied, managers, in.manager())
	nothingToMove := len(before) == 0 || reflect.DeepEqual(before, copied.GetManagedFields())
	if err != nil || nothingToMove {
		return nil
	}
	return copied
}

// IsKubectl reports whether a field manager is one of kubectl's commands, or stands for what was there before any manager.
func IsKubectl(manager string) bool {
	return strings.HasPrefix(manager, "kubectl") || manager == "before-first-apply"
}

// applyLocally runs the API server's own field manager on a copy of the live object.
func (m Merger) applyLocally(ctx context.Context, in Input) (map[string]any, error) {
	types, err := m.Client.Types(ctx, in.At.Resource)
	if err != nil {
		return nil, err
	}
	live := m.migrated(in)
	if live == nil {
		live = &unstructured.Unstructured{Object: runtime.DeepCopyJSON(in.Live)}
	}
	// Only the server can convert between versions. Taking every entry to be of this one is exact
	// wherever the versions have the same fields.
	entries := live.GetManagedFields()
	for i := range entries {
		entries[i].APIVersion = live.GetAPIVersion()
	}
	live.SetManagedFields(entries)
	kind := live.GroupVersionKind()
	manager, err := managedfields.NewDefaultCRDFieldManager(types, oneVersion{}, oneVersion{}, oneVersion{}, kind, kind.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	desired := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(in.Desired)}
	delete(desired.Object, "status")
	applied, err := manager.Apply(live, desired, in.manager(), m.Method.ForceConflicts)
	if apierrors.IsConflict(err) {
		return nil, Refuse(Conflict, err.Error())
	}
	if err != nil {
		return nil, Refuse(Rejected, err.Error())
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(applied)
	if err != nil {
		return nil, err
	}
	result := unstructured.Unstructured{Object: fields}
	result.SetManagedFields((&unstructured.Unstructured{Object: in.Live}).GetManagedFields())
	return result.Object, nil
}

// oneVersion is the scheme of a field manager whose objects are all unstructured and of one version.
type oneVersion struct{ runtime.ObjectConvertor }

func (oneVersion) ConvertToVersion(in runtime.Object, _ runtime.GroupVersioner) (runtime.Object, error) {
	return in, nil
}

func (oneVersion) Default(runtime.Object) {}

func (oneVersion) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object, nil
}

// withNullsOf returns a custom resource with the nulls that an apply has left in it. The server drops none of those: it
// puts a default in their place, stores them or refuses them.
func withNullsOf(applied, served map[string]any) map[string]any {
	kind := (&unstructured.Unstructured{Object: applied}).GroupVersionKind()
	// An APIService is built in, though its Go type is not linked.
	if cluster.GoType(kind) != nil || kind.Kind == "APIService" {
		return served
	}
	result := runtime.DeepCopyJSON(served)
	copyNulls(applied, result)
	result["metadata"] = served["metadata"]
	return result
}

func copyNulls(from, to any) {
	switch to := to.(type) {
	case map[string]any:
		for key, value := range fieldpath.Get[map[string]any](from) {
			if value == nil && to[key] == nil {
				to[key] = nil
			}
			copyNulls(value, to[key])
		}
	case []any:
		items := fieldpath.Get[[]any](from)
		for i := range min(len(items), len(to)) {
			copyNulls(items[i], to[i])
		}
	}
}
