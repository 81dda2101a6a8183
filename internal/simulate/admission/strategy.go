package admission

import (
	"maps"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// StrategyField returns the key in a workload's spec whose strategy may refuse a rollingUpdate, and nothing for other kinds.
func StrategyField(workload map[string]any) string {
	return map[string]string{"Deployment.apps": "strategy", "StatefulSet.apps": "updateStrategy"}[kindOf(workload).GroupKind().String()]
}

// WithDefaultRollingUpdate returns the update of a workload as it is if it leaves the rollingUpdate that the server has filled in.
func WithDefaultRollingUpdate(write Write) Write {
	field := StrategyField(write.After)
	filledIn := maps.Clone(fieldpath.Get[map[string]any](Defaulted(write.Before), "spec", field, "rollingUpdate"))
	maps.DeleteFunc(filledIn, func(key string, _ any) bool {
		return fieldpath.Get[any](write.Before, "spec", field, "rollingUpdate", key) != nil
	})
	if len(filledIn) > 0 && fieldpath.Get[any](write.After, "spec", field, "rollingUpdate") == nil {
		spec := fieldpath.Get[map[string]any](write.After, "spec")
		write.After = with(write.After, "spec", with(spec, field, with(fieldpath.Get[map[string]any](spec, field), "rollingUpdate", filledIn)))
	}
	return write
}
