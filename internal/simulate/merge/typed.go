package merge

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// AsTyped returns a built-in object as its Go type spells it. That has empty tables which the manifest lacks, and an apply
// that sends them owns them: without the metadata of its template, the next one would take a Job's labels away.
func AsTyped(fields map[string]any) map[string]any {
	object := typed(fields)
	// A role that has no rules would send a null for those that are aggregated into it.
	if object == nil || fields["kind"] == "Role" || fields["kind"] == "ClusterRole" {
		return fields
	}
	converted := cluster.Untyped(object)
	unstructured.RemoveNestedField(converted, "status")
	return converted
}
