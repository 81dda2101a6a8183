package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// Hook holds the helm.sh/hook annotations of an object.
type Hook struct {
	// Events are in lower case, such as "pre-upgrade"; Helm 2's "test-success" is "test".
	Events []string
	Weight int
	// DeletePolicies is "before-hook-creation" if the object names none.
	DeletePolicies []string
}

// IsTest reports whether only `helm test` runs the hook. It is false for a nil Hook.
func (h *Hook) IsTest() bool {
	return h != nil && !slices.ContainsFunc(h.Events, func(event string) bool { return event != "test" })
}

// hookOf returns nil for an ordinary object. Helm drops a document with an event that it does not know.
func hookOf(object *Object) (hook *Hook, dropped bool) {
	events, isHook := object.Annotation("helm.sh/hook")
	if !isHook {
		return nil, false
	}
	hook = &Hook{DeletePolicies: []string{"before-hook-creation"}}
	for _, event := range words(events) {
		switch event {
		case "test-success":
			event = "test"
		case "test", "pre-install", "post-install", "pre-upgrade", "post-upgrade",
			"pre-delete", "post-delete", "pre-rollback", "post-rollback":
		default:
			return nil, true
		}
		hook.Events = append(hook.Events, event)
	}
	weight, _ := object.Annotation("helm.sh/hook-weight")
	if number, err := strconv.Atoi(weight); err == nil {
		hook.Weight = number
	}
	if policies, found := object.Annotation("helm.sh/hook-delete-policy"); found {
		hook.DeletePolicies = words(policies)
	}
	return hook, false
}

func words(list string) []string {
	parts := strings.Split(strings.ToLower(list), ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}
