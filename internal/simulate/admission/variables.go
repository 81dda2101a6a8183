package admission

import (
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Variable is an environment variable of a container.
type Variable struct{ Container, Name string }

// VariablesSetTwice returns those of a workload that have both a value and a valueFrom, which no server accepts.
func VariablesSetTwice(workload map[string]any) []Variable {
	var pod any
	switch workload["apiVersion"] {
	case "apps/v1":
		pod = fieldpath.Get[any](workload, "spec", "template", "spec")
	case "batch/v1":
		pod = fieldpath.Get[any](workload, "spec", "jobTemplate", "spec", "template", "spec")
	}
	var twice []Variable
	for _, list := range []string{"initContainers", "containers"} {
		for _, container := range fieldpath.Get[[]any](pod, list) {
			for _, variable := range fieldpath.Get[[]any](container, "env") {
				if fieldpath.Get[string](variable, "value") != "" && fieldpath.Get[any](variable, "valueFrom") != nil {
					twice = append(twice, Variable{Container: fieldpath.Get[string](container, "name"), Name: fieldpath.Get[string](variable, "name")})
				}
			}
		}
	}
	return twice
}
