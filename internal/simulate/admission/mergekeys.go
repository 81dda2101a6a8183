package admission

import (
	"fmt"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// EqualKeys returns what only server-side apply refuses: two items of a pod's list that it cannot tell apart.
func EqualKeys(fields map[string]any) (messages []string) {
	pods := PodsOf(fields)
	if pods == nil {
		return nil
	}
	v, spec := &validator{}, &pods.Pod.Spec
	eachContainer(spec, func(container *core.Container) {
		at, variable, number := field.NewPath("containers").Key(container.Name), v.unique(), v.unique()
		for _, item := range container.Env {
			variable(at.Child("env"), item.Name)
		}
		for _, item := range container.Ports {
			number(at.Child("ports"), fmt.Sprint(item.ContainerPort, "/", item.Protocol))
		}
	})
	login, address := v.unique(), v.unique()
	for _, item := range spec.ImagePullSecrets {
		login(field.NewPath("imagePullSecrets"), item.Name)
	}
	for _, item := range spec.HostAliases {
		address(field.NewPath("hostAliases"), item.IP)
	}
	for _, refusal := range v.refusals {
		messages = append(messages, refusal.Message)
	}
	return messages
}
