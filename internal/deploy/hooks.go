package deploy

import (
	"cmp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// hasDeletePolicy reports whether a hook has it. A CRD that is a hook is never deleted.
func hasDeletePolicy(object *manifest.Object, policy string) bool {
	return object.Hook != nil && !crd.Is(object) && slices.Contains(object.Hook.DeletePolicies, policy)
}

// DeletedFirst reports whether the object is a hook whose last run is deleted before the next.
func (i Item) DeletedFirst() bool { return hasDeletePolicy(i.Object(), "before-hook-creation") }

// DeletedOnSuccess reports whether the object is a hook that is deleted once it has run.
func (i Item) DeletedOnSuccess() bool { return hasDeletePolicy(i.Object(), "hook-succeeded") }

// Transient reports whether the object is a hook that is deleted once it has run, by the deployer or by the cluster.
func (i Item) Transient() bool {
	return i.Object().Hook != nil && Expires(i.Object()) || i.DeletedOnSuccess()
}

// Expires reports whether the object is a Job that the cluster deletes some time after it has finished.
func Expires(object *manifest.Object) bool {
	return object.Kind == "Job" && fieldpath.Get[any](object.Fields(), "spec", "ttlSecondsAfterFinished") != nil
}

func byWeight(a, b *Item) int {
	return cmp.Or(cmp.Compare(a.Desired.Hook.Weight, b.Desired.Hook.Weight), cmp.Compare(a.Desired.Name, b.Desired.Name))
}

// AroundHooks returns the actions on the manifest between those of the hooks that run before and after it.
func (o Operation) AroundHooks(hooks []*Write, onManifest []Action) []Action {
	if len(o.Events) > 0 || o.Wait.Waiter != NoWaiter {
		onManifest = slices.Concat(onManifest, []Action{&AwaitManifest{}})
	}
	if len(o.Events) == 0 {
		return onManifest
	}
	return slices.Concat(runHooks(hooks, o.Events[0]), onManifest, runHooks(hooks, o.Events[1]))
}

// runHooks deletes those that ask for it only when all of the event have succeeded, as Helm does.
func runHooks(hooks []*Write, event string) []Action {
	hooks = slices.DeleteFunc(slices.Clone(hooks), func(hook *Write) bool { return !slices.Contains(hook.Item.Events, event) })
	slices.SortStableFunc(hooks, func(a, b *Write) int { return byWeight(a.Item, b.Item) })
	var run, cleanUp []Action
	for _, hook := range hooks {
		if hook.Item.DeletedFirst() {
			run = append(run, &Delete{Item: hook.Item, Purpose: MakeWayForHook})
		}
		run = append(run, hook, &AwaitHook{Item: hook.Item, Event: event})
		if hook.Item.DeletedOnSuccess() {
			cleanUp = append(cleanUp, &Delete{Item: hook.Item, Purpose: CleanUpHook})
		}
	}
	return append(run, cleanUp...)
}
