package merge

import (
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Tidy returns the object without what the server keeps for itself. The rest is shared with it.
func Tidy(object map[string]any) map[string]any {
	if object == nil {
		return nil
	}
	object = WithoutAnnotations(object, secrets.LastApplied)
	delete(object, "status")
	for _, key := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp", "selfLink"} {
		delete(fieldpath.Get[map[string]any](object, "metadata"), key)
	}
	return object
}

// WithoutAnnotations returns a copy of the object and its metadata that lacks these annotations.
func WithoutAnnotations(object map[string]any, keys ...string) map[string]any {
	return editMetadata(object, func(metadata map[string]any) {
		annotations := maps.Clone(fieldpath.Get[map[string]any](metadata, "annotations"))
		maps.DeleteFunc(annotations, func(key string, _ any) bool { return slices.Contains(keys, key) })
		metadata["annotations"] = annotations
		if len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	})
}

func editMetadata(object map[string]any, edit func(metadata map[string]any)) map[string]any {
	metadata := map[string]any{}
	maps.Copy(metadata, fieldpath.Get[map[string]any](object, "metadata"))
	edit(metadata)
	object = maps.Clone(object)
	object["metadata"] = metadata
	return object
}

// withoutAllocated takes out of a new object what the server picks afresh each time, as a dry-run's
// choice is not the one that the real write gets.
func withoutAllocated(created, desired map[string]any) map[string]any {
	var allocated []string
	switch created["kind"] {
	case "Service":
		allocated = []string{"nodePort", "healthCheckNodePort"}
		if Blank(fieldpath.Get[any](desired, "spec", "clusterIP")) {
			allocated = append(allocated, "clusterIP", "clusterIPs")
		}
	case "Job":
		allocated = []string{"controller-uid", "batch.kubernetes.io/controller-uid"}
	}
	if fieldpath.Get[string](desired, "metadata", "name") == "" {
		allocated = append(allocated, "name", "job-name", "batch.kubernetes.io/job-name")
	}
	if allocated == nil {
		return created
	}
	result, _ := fieldpath.Rewrite(created, desired, func(path fieldpath.Path, _, written any) (any, fieldpath.Edit) {
		if Blank(written) && slices.Contains(allocated, path[len(path)-1].Key) {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	return result
}

// withAggregatedRules gives an aggregated ClusterRole its live rules. Whatever Helm writes there, the role's
// controller puts its own back.
func withAggregatedRules(after, live map[string]any) map[string]any {
	if live == nil || after["kind"] != "ClusterRole" || after["aggregationRule"] == nil {
		return after
	}
	after = maps.Clone(after)
	delete(after, "rules")
	if rules, found := live["rules"]; found {
		after["rules"] = rules
	}
	return after
}
