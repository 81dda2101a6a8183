package digest

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// HookEvent is an event, such as pre-upgrade, and its hooks in the order in which they run.
type HookEvent struct {
	Event string
	// Hooks have only a kind and a name.
	Hooks []plan.Object
}

func hookEvents(hooks []plan.Hook) []HookEvent {
	var events []HookEvent
	for _, hook := range hooks {
		i := slices.IndexFunc(events, func(event HookEvent) bool { return event.Event == hook.Event })
		if i < 0 {
			i = len(events)
			events = append(events, HookEvent{Event: hook.Event})
		}
		events[i].Hooks = append(events[i].Hooks, plan.Object{Kind: hook.Kind, Name: hook.Name})
	}
	return events
}
