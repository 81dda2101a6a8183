package argocd

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// inWaves returns the actions of the tasks. A wave first prunes, then makes way for its hooks, then writes, and then waits for its hooks.
func (s syncing) inWaves(tasks []task) (actions []deploy.Action) {
	var cleanUp []deploy.Action
	for tasks = inOrder(tasks); len(tasks) > 0; {
		size := slices.IndexFunc(tasks, func(t task) bool { return t.phase != tasks[0].phase || t.wave != tasks[0].wave })
		if size < 0 {
			size = len(tasks)
		}
		var prunes, makeWay, writes, awaits []deploy.Action
		for _, t := range tasks[:size] {
			switch deletion := (&deploy.Delete{Item: t.item, Purpose: t.deletesFirst}); {
			case t.write == nil:
				prunes = append(prunes, &deploy.Delete{Item: t.item, Purpose: deploy.Prune})
				continue
			case t.deletesFirst == deploy.MakeWayForHook:
				makeWay = append(makeWay, deletion)
			case t.deletesFirst != 0:
				writes = append(writes, deletion)
			}
			if writes = append(writes, t.write); !t.item.Managed() {
				awaits = append(awaits, &deploy.AwaitHook{Item: t.item, Event: t.phase})
			}
			if hasPolicy(t.item.Desired, onSuccess) {
				cleanUp = append(cleanUp, &deploy.Delete{Item: t.item, Purpose: deploy.CleanUpHook})
			}
		}
		actions = slices.Concat(actions, prunes, makeWay, writes, awaits)
		if endsManifest := tasks[0].phase == duringSync && (size == len(tasks) || tasks[size].phase != duringSync); endsManifest && len(s.Events) > 0 {
			actions = append(actions, &deploy.AwaitManifest{})
		}
		tasks = tasks[size:]
	}
	return append(actions, cleanUp...)
}

// inOrder sorts the tasks by phase, wave, kind and name.
func inOrder(tasks []task) []task {
	var pruneWaves []int
	for _, t := range tasks {
		if t.write == nil {
			pruneWaves = append(pruneWaves, t.wave)
		}
	}
	pruneWaves = slices.Compact(slices.Sorted(slices.Values(pruneWaves)))
	for i, t := range tasks {
		if t.isLast {
			tasks[i].wave = math.MaxInt
		} else if t.write == nil {
			// What was created last is pruned first.
			tasks[i].wave = pruneWaves[len(pruneWaves)-1-slices.Index(pruneWaves, t.wave)]
		}
	}
	phases := []string{preSync, preDelete, duringSync, postSync, postDelete}
	slices.SortStableFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(slices.Index(phases, a.phase), slices.Index(phases, b.phase)), cmp.Compare(a.wave, b.wave), byKindAndName(a.item.Object(), b.item.Object()))
	})
	return beforeTheirUsers(tasks)
}

// beforeTheirUsers moves each Namespace and CRD ahead of the first object that needs it, into that one's phase and wave.
func beforeTheirUsers(tasks []task) []task {
	for i, t := range tasks {
		if t.write == nil || !isNamespace(t.item.Desired) && !crd.Is(t.item.Desired) {
			continue
		}
		if first := slices.IndexFunc(tasks[:i], func(user task) bool { return user.write != nil && needs(user.item.Desired, t.item.Desired) }); first >= 0 {
			t.phase, t.wave = tasks[first].phase, tasks[first].wave
			copy(tasks[first+1:i+1], tasks[first:i])
			tasks[first] = t
		}
	}
	return tasks
}

func needs(user, object *manifest.Object) bool {
	if isNamespace(object) {
		return user.Namespace == object.Name
	}
	return strings.HasSuffix(object.Name, "."+user.Group()) && user.Kind == fieldpath.Get[string](object.Fields(), "spec", "names", "kind")
}
