package simulate

import (
	"context"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// simulator takes the actions of a script in order. It alone changes the view and the trials.
type simulator struct {
	view   view
	rules  rulebook
	byItem map[*deploy.Item]*trial
	// originals is that of the rule of names.
	originals map[key]*manifest.Object
}

func newSimulator(given setting, cluster knownCluster, trials []*trial) *simulator {
	s := &simulator{
		view:  view{setting: &given, cluster: cluster, neighbours: cluster.neighbours(), schemas: &schemas{}, trials: trials},
		rules: newRulebook(cluster.depth(), trials), byItem: map[*deploy.Item]*trial{}, originals: originalsOf(trials),
	}
	if first, runs := deploy.Find[deploy.ProgramRunsFirst](given.script.Notes); runs {
		s.view.jobs = hookJobs{{name: first.Hook, isProgram: true}}
	}
	for i, item := range given.script.Items {
		s.byItem[item] = trials[i]
	}
	return s
}

// run returns what the script has done to the cluster.
func (s *simulator) run(ctx context.Context) Effects {
	if s.view.script.Runs() {
		for _, action := range s.view.script.Actions {
			s.take(ctx, action)
		}
	}
	for _, t := range s.view.trials {
		// Controllers try again and again, so the manifest's pods meet the cluster as it is in the end.
		if t.Managed() && t.Written {
			s.awaitPods(ctx, t)
		}
		t.add(s.ask(ctx, s.rules.atEnd, turn{trial: t}))
	}
	return s.view.own
}

func (s *simulator) take(ctx context.Context, action deploy.Action) {
	switch action := action.(type) {
	case *deploy.Write:
		s.write(ctx, s.byItem[action.Item])
	case *deploy.Delete:
		s.delete(ctx, s.byItem[action.Item], action)
	case *deploy.AwaitHook:
		s.awaitHook(ctx, s.byItem[action.Item])
	case *deploy.AwaitManifest:
		s.awaitManifest(ctx)
	case *deploy.PruneHistory:
		s.rules.quotas.prune(ctx, s.view, s.byItem[action.Item], action.Count)
	}
}

func (s *simulator) write(ctx context.Context, t *trial) {
	// A namespace is only made sure of, so nothing is known to happen to one that may be there.
	mayBeThere := t.Part == deploy.InHousekeeping && (!t.Live.Gone() || s.view.last(keyOf(t.Desired)) != nil)
	if !t.Written || mayBeThere {
		return
	}
	t.Merged = mergedAgain(t, s.view.own.last[keyOf(t.Desired)], s.originals[keyOf(t.Desired)])
	write := s.effectOn(t)
	write.after, write.whole = t.after(), t.Merged != nil || t.Live.Gone()

	sent := turn{trial: t, effect: write}
	facts := slices.Concat(objections{}.judge(ctx, s.view, sent), s.judgeDryRun(ctx, sent))
	sent.unanswered = gravest(facts) == nil && !t.accepted()
	facts = append(facts, s.ask(ctx, s.rules.onWrite, sent)...)

	failure := gravest(facts)
	if startsOver(sent, failure) {
		s.delete(ctx, t, &deploy.Delete{Purpose: deploy.ReplaceImmutable})
		failure, write.before = failureAsNew(ctx, s.view, sent, failure), nil
	}
	if failure.Certain() {
		failure.Unless = s.lastHope(ctx, sent, failure)
	}
	t.add(append(slices.DeleteFunc(facts, isFailure), failing(failure)...))
	s.view.own.add(write)
}

// judgeDryRun returns the server's no if the real write will get it too, or may, and else why it will not.
func (s *simulator) judgeDryRun(ctx context.Context, t turn) []Fact {
	if t.Merged == nil || t.Merged.Refusal == nil || t.DryRunForbidden() {
		return nil
	}
	refusal := t.Merged.Refusal
	liveObjectInTheWay := slices.Contains([]merge.Reason{merge.Exists, merge.Immutable, merge.Conflict}, refusal.Reason)
	liveObjectGone := t.effect.before == nil || s.view.own.last[keyOf(t.Desired)].creates()
	switch {
	case refusal.Reason == merge.DryRunOnly:
		return []Fact{Excused{OnlyDryRun{}}}
	case liveObjectInTheWay && liveObjectGone:
		return nil
	}
	failure := &Failure{Reason: refusal.Reason, Cause: refusal}
	for _, cure := range s.rules.cures {
		if lift := cure.lifts(ctx, s.view, t, refusal); lift != nil && lift.races {
			failure.Unless = SeenInTime{lift.excuse}
			break
		} else if lift != nil {
			return []Fact{Excused{lift.excuse}}
		}
	}
	return failing(failure)
}

// lastHope returns what may let a write pass that the rules are sure of, or nil.
func (s *simulator) lastHope(ctx context.Context, t turn, failure *Failure) Condition {
	if job, found := s.view.jobs.mayClear(ctx, s.view, t, failure); found {
		return HookClears{Job: job}
	}
	if s.view.script.HasPlaceholders && failure.Cause != (deploy.NoNamespace{}) {
		return Placeholders{}
	}
	if _, reinstalls := deploy.Find[deploy.ReinstallsOnFailure](s.view.script.Notes); reinstalls && failure.Reason == merge.Immutable {
		return InstalledAnew{}
	}
	if _, isLate := deploy.Find[deploy.SuspendedLate](s.view.script.Notes); isLate {
		return SuspendedFirst{}
	}
	return nil
}

func (s *simulator) delete(ctx context.Context, t *trial, action *deploy.Delete) {
	deletion, last := s.effectOn(t), s.view.own.last[keyOf(t.Object())]
	spared := action == t.Delete && (t.Kept.Stays() || t.Repeat)
	if spared || deletion.before == nil {
		return
	}
	facts := s.ask(ctx, s.rules.onDelete, turn{trial: t, effect: deletion, unanswered: true})
	if t.add(facts); action.Tolerated && gravest(facts).Certain() {
		t.Kept = deploy.Kept{Because: deploy.DeletionRefused}
		return
	}
	// What a hook's own earlier run has left is nobody's loss.
	onlyAHook := last != nil && last.part != deploy.InManifest
	if t.Desired != nil && action.Purpose != deploy.CleanUpHook && !onlyAHook {
		t.add([]Fact{Replaced{Purpose: action.Purpose}})
	}
	s.rules.quotas.giveBack(ctx, s.view, deletion)
	s.view.own.add(deletion)
}

// effectOn returns the deletion of the object that the item meets in its turn. With an after, it is a write.
func (s *simulator) effectOn(t *trial) *effect {
	found := t.before()
	if own := s.view.own.last[keyOf(t.Object())]; own != nil {
		found = own.after
	}
	return &effect{release: s.view.script.Release, written: t.Object(), before: found, at: t.At, part: t.Part}
}

// awaitPods looks at the pods that a write leaves to a controller. No dry-run meets those.
func (s *simulator) awaitPods(ctx context.Context, t *trial) {
	if write := s.view.own.last[keyOf(t.Desired)]; write.leavesObject() && runsPods(t.Desired) && !t.Failure.Certain() {
		t.add(s.ask(ctx, s.rules.onPods, turn{trial: t, effect: write}))
	}
}

// awaitManifest looks at the manifest's objects before any hook that comes after the wait, as that cannot help them.
func (s *simulator) awaitManifest(ctx context.Context) {
	s.view.manifestAwaited = true
	if s.view.script.Wait.Waiter == deploy.NoWaiter {
		return
	}
	for _, t := range s.view.trials {
		if !t.Managed() || !t.Written || t.Repeat || t.Failure.Certain() {
			continue
		}
		if write := s.view.own.last[keyOf(t.Desired)]; write.leavesObject() {
			s.awaitPods(ctx, t)
			t.add(s.ask(ctx, s.rules.onWait, turn{trial: t, effect: write}))
		}
	}
}

func (s *simulator) awaitHook(ctx context.Context, t *trial) {
	s.awaitPods(ctx, t)
	if pod, runs := podOfHook(t.Desired); runs {
		s.view.waited = len(s.view.own.inOrder)
		s.view.jobs = s.view.jobs.with(ctx, s.view, t.Desired, pod)
	}
}

func (s *simulator) ask(ctx context.Context, rules []rule, t turn) (facts []Fact) {
	for _, rule := range rules {
		facts = append(facts, rule.judge(ctx, s.view, t)...)
	}
	return facts
}

// add keeps each fact once, as a hook may run twice, and the gravest of the failures.
func (t *trial) add(facts []Fact) {
	t.Failure = graver(t.Failure, gravest(facts))
	for _, fact := range facts {
		if !isFailure(fact) && !slices.ContainsFunc(t.Facts, func(known Fact) bool { return reflect.DeepEqual(known, fact) }) {
			t.Facts = append(t.Facts, fact)
		}
	}
}

func isFailure(fact Fact) bool {
	_, is := fact.(*Failure)
	return is
}

func gravest(facts []Fact) (failure *Failure) {
	for _, fact := range facts {
		found, _ := fact.(*Failure)
		failure = graver(failure, found)
	}
	return failure
}
