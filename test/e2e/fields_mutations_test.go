package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// mutation gives one field another value, or with nil takes it out.
type mutation struct {
	path  fieldpath.Path
	value any
}

func (m mutation) String() string { return fmt.Sprintf("%s = %.80s", m.path, asJSON(m.value)) }

// apply returns a copy of the sample. What leads to the field and is missing, it takes from the live object.
func (m mutation) apply(sample, live map[string]any) map[string]any {
	var set func(within any, depth int) any
	set = func(within any, depth int) any {
		if depth == len(m.path) {
			return m.value
		}
		step := m.path[depth]
		if list, isList := within.([]any); isList && step.Index < len(list) {
			list[step.Index] = set(list[step.Index], depth+1)
			return slices.DeleteFunc(list, func(item any) bool { return item == nil })
		}
		if step.InList {
			return set(runtime.DeepCopyJSONValue(m.path[:depth].Get(live)), depth)
		}
		fields := map[string]any{}
		maps.Copy(fields, fieldpath.Get[map[string]any](within))
		if fields[step.Key] = set(fields[step.Key], depth+1); fields[step.Key] == nil {
			delete(fields, step.Key)
		}
		return fields
	}
	return fieldpath.Get[map[string]any](set(runtime.DeepCopyJSON(sample), 0))
}

// mutationsOf returns those of each field of the live object, the server's defaults too, in a fixed order.
func mutationsOf(sample, live map[string]any) (byField [][]mutation) {
	fieldpath.Rewrite(live, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		name := path.String()
		// Helm's own marks, and the server's, are not the chart's to change.
		if slices.Contains([]string{"apiVersion", "kind", "metadata", "metadata.namespace"}, name) || strings.Contains(name, "helm.sh") ||
			strings.Contains(name, "managed-by") || strings.Contains(name, "finalizers") {
			return nil, fieldpath.Descend
		}
		values := otherValues(value)
		switch written := path.Get(sample); {
		case name == "metadata.name":
			values = []any{"Web", "web.example", "1web", "a:b", strings.Repeat("a", 60), strings.Repeat("a", 70)}
		case written == nil:
			values = append(values, value)
		default:
			values = append(values, nil)
		}
		var field []mutation
		for _, value := range values {
			field = append(field, mutation{path, value})
		}
		byField = append(byField, field)
		return nil, fieldpath.Descend
	})
	slices.SortFunc(byField, func(a, b []mutation) int { return strings.Compare(a[0].path.String(), b[0].path.String()) })
	return byField
}

// otherValues returns what a chart might write in place of a value, by design or by mistake.
func otherValues(value any) []any {
	switch value := value.(type) {
	case bool:
		return []any{!value, "true"}
	case int64:
		return []any{value + 1, int64(0), int64(-1), int64(70000), "5"}
	case string:
		return append(alternatives(value), value+"x", "Not_Valid!", "", int64(5))
	case []any:
		if len(value) > 0 {
			return []any{append(slices.Clone(value), value[0])}
		}
	case map[string]any:
		more := maps.Clone(value)
		more["extra"] = "a"
		return []any{more}
	}
	return nil
}

// alternatives returns other values that are valid where this one is, and other spellings of it.
func alternatives(value string) (others []any) {
	for _, family := range [][]any{
		{"1Gi", "1024Mi", "1073741824", "2Gi", "3Gi"}, {"500m", "0.5", "2"}, {"TCP", "UDP"}, {"IfNotPresent", "Always"},
		{"ClusterIP", "NodePort", "LoadBalancer", "ExternalName"}, {"Cluster", "Local"}, {"None", "ClientIP"}, {"Never", "OnFailure"},
		{"RollingUpdate", "Recreate", "OnDelete"}, {"OrderedReady", "Parallel"}, {"Indexed", "NonIndexed"}, {"Filesystem", "Block"},
		{"ReadWriteOnce", "ReadWriteMany"}, {"Delete", "Retain"}, {"Immediate", "WaitForFirstConsumer"}, {"Role", "ClusterRole"},
		{"Opaque", "kubernetes.io/tls"}, {"Namespaced", "Cluster"}, {"PreemptLowerPriority", "Never"}, {"IPv4", "IPv6"},
		{"Persistent", "Ephemeral"}, {"ReadWriteOnceWithFSType", "File"}, {"NotTerminating", "Terminating"}, {"YQ==", "Yw=="}, {"v1", "v2"},
	} {
		if slices.Contains(family, any(value)) {
			others = append(others, slices.DeleteFunc(slices.Clone(family), func(other any) bool { return other == value })...)
		}
	}
	return others
}
