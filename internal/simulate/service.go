package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// examineService asks the model what the script does to the service that the release gives, once all its actions are taken.
func (s *simulator) examineService(ctx context.Context) serving.Report {
	v := s.view
	isFirst := v.script.Old == deploy.OldNotDeployed || !slices.ContainsFunc(v.trials, func(t *trial) bool { return t.Stored != nil })
	if isFirst || !v.script.Runs() || !changesAnything(v) {
		return serving.Report{}
	}
	changes, byKey := netChanges(v)
	around := &outside{ctx: ctx, view: v}
	report := serving.Examine(changes, around)
	for _, release := range around.unrendered {
		v.trials[0].add([]Fact{Gap{Kind: SkippedUnrendered, Name: release.String()}})
	}
	// A write that is refused resets nothing, and its own finding tells who has set the number.
	report.Harms = slices.DeleteFunc(report.Harms, func(harm serving.Harm) bool {
		_, isReset := harm.Fact.(serving.ReplicasReset)
		return isReset && byKey[keyOf(harm.Object)].Failure.Certain()
	})
	for _, harm := range report.Harms {
		if stuck, is := harm.Fact.(serving.Stuck); is {
			t := byKey[keyOf(harm.Object)]
			t.add(waitForStuckPods(v, t, stuck))
		}
	}
	return report
}

// changesAnything is false for a script that only runs its hooks again as they were.
func changesAnything(v view) bool {
	// A deployer that keeps no record does not know its earlier hooks, and starts no sync for a hook alone.
	knowsHooks := !v.script.KeepsNoRecord || v.script.Offline
	return slices.ContainsFunc(v.trials, func(t *trial) bool {
		if e := v.own.last[keyOf(t.Object())]; t.Managed() && e != nil {
			return (&effect{before: e.was, after: e.after}).changes()
		}
		return knowsHooks && len(t.Events) > 0 && !t.SameText()
	})
}

// netChanges returns each object as it is when the script starts and when it ends, and the item that has the last word on it.
func netChanges(v view) (changes []serving.Change, byKey map[key]*trial) {
	byKey = map[key]*trial{}
	var keys []key
	for _, t := range v.trials {
		k, isHook := keyOf(t.Object()), t.Part == deploy.InHooks
		switch known := byKey[k]; {
		case isHook && (k.kind == kind{"batch", "Job"} || isPod(t.Object())):
			// The pods of its last run have ended.
			if len(t.Events) > 0 {
				changes = append(changes, serving.Change{After: t.Desired, Phase: phaseOf(t)})
			}
		case !isHook && !t.Managed() || k.name == "":
		case known == nil:
			byKey[k], keys = t, append(keys, k)
		case t.Written || !known.Written && t.Managed():
			byKey[k] = t
		}
	}
	deleted := map[key]bool{}
	for _, e := range v.own.inOrder {
		deleted[keyOf(e.written)] = deleted[keyOf(e.written)] || e.deletes()
	}
	for _, k := range keys {
		if change := netChange(v, byKey[k], deleted[k]); change.Before != nil || change.After != nil {
			changes = append(changes, change)
		}
	}
	return changes, byKey
}

func netChange(v view, t *trial, wasDeleted bool) serving.Change {
	k, before := keyOf(t.Object()), t.before()
	change := serving.Change{Before: before, After: before, Phase: phaseOf(t)}
	if e := v.own.last[k]; e != nil {
		change.Before, change.After, change.MadeAnew = e.was, e.after, wasDeleted && e.was != nil && e.after != nil
	}
	if t.Transient() && !t.Live.Exists() {
		// The old side has it, but the cluster has kept nothing of its last run.
		change.Before, change.MadeAnew = nil, false
	}
	if staysForTheModel(v, t) || !(&effect{before: change.Before, after: change.After}).changes() {
		change.After = change.Before
	}
	if runsPods(t.Object()) && t.Managed() {
		_, podsDeleted := deploy.Find[deploy.RecreatesPods](v.script.Notes)
		change.PodsFail, change.PodsDeleted = podsFail(&t.Outcome), podsDeleted && t.Written && k.group == "apps"
		change.LowersReplicas = change.Before != change.After && lowersReplicas(v, t)
	}
	return change
}

func phaseOf(t *trial) serving.Phase {
	switch {
	case len(t.Events) == 0:
		return serving.WithManifest
	case len(t.Events) == 1 && t.RunsFirst():
		return serving.FirstHooks
	}
	return serving.LastHooks
}

// staysForTheModel is true for a change that bears on no pod, or that cannot be trusted to.
func staysForTheModel(v view, t *trial) bool {
	if k := keyOf(t.Object()).kind; k == (kind{name: "ConfigMap"}) || k == (kind{name: "Secret"}) {
		// A placeholder differs from every live value.
		return t.OnlyMetadataChanges() && !t.Live.Gone() || v.script.HasPlaceholders && t.Merged != nil && t.Live.Exists()
	}
	// The pods of a workload outlive a deletion that orphans them.
	return t.Desired == nil && t.Delete != nil && t.Delete.Orphans && runsPods(t.Object())
}

func podsFail(o *Outcome) bool {
	_, refused := FactOf[PodsRefused](o)
	return refused || slices.ContainsFunc(FactsOf[Lack](o), func(lack Lack) bool { return !lack.ForPulls })
}

// lowersReplicas reports whether the new manifest of a workload asks for fewer than the last one did.
func lowersReplicas(v view, t *trial) bool {
	replicas := func(fields map[string]any) (int64, bool) {
		number, isSet := fieldpath.Get[any](fields, "spec", "replicas").(int64)
		return number, isSet
	}
	wanted, isSet := replicas(fieldsOf(t.Desired))
	asked, wasSet := replicas(lastManifest(v, t))
	// A manifest that asks for none has left the number to others, unless it now switches the workload off.
	return isSet && (wasSet && wanted < asked || !wasSet && wanted == 0)
}

// lastManifest returns what the deployer has last sent of a workload's replicas. Where it keeps no record, the live object tells.
func lastManifest(v view, t *trial) map[string]any {
	if !v.script.KeepsNoRecord || !t.Live.Whole || t.Write == nil {
		return fieldsOf(t.Stored)
	}
	live := t.Live.Object
	owners := merge.OwnersOf(live).Of(fieldpath.Path{}.Key("spec").Key("replicas"))
	if applied := lastApplied(live); applied != nil && !t.Write.Method.ServerSide {
		return applied
	}
	if len(owners) == 0 || slices.Contains(owners, t.Write.Manager) {
		return live
	}
	return nil
}
