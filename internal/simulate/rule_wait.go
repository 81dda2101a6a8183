package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// NeverReady is the fact that the deployer waits for an object which will not become ready, or may not.
type NeverReady struct {
	Why     Unreadiness
	Certain bool
	// Name is that of the StorageClass or the CronJob that it is about.
	Name string
}

// Unreadiness is why an object does not become ready.
type Unreadiness int

// The reasons.
const (
	// ClaimNotMounted and ClaimOfCronJob are for a class that binds a claim only once a pod needs it.
	ClaimNotMounted Unreadiness = iota
	ClaimOfCronJob
	ClaimLacksClass
	JobSuspended
	PodsCannotStart
	RolloutStuck
	NoLoadBalancer
	// StatusUnreadable is a status that does not have the types which the watcher expects.
	StatusUnreadable
	NotReadyNow
)

// awaited finds the objects for which a wait runs out.
type awaited struct{}

func (awaited) judge(ctx context.Context, v view, t turn) []Fact {
	var never *NeverReady
	switch wait := v.script.Wait; {
	case keyOf(t.Desired).kind == claimKind():
		never = claimNeverBinds(ctx, v, t)
	case runsPods(t.Desired):
		never = workloadNeverReady(wait, t)
	case isService(t.Desired) && wait.Waiter == deploy.Poller:
		never = lacksLoadBalancer(t)
	case !admission.BuiltIn(t.Desired.APIVersion, t.Desired.Kind) && wait.Waiter == deploy.Watcher:
		never = resourceNotCurrent(t)
	}
	if never == nil {
		return nil
	}
	return []Fact{*never}
}

// status returns what the object has when the wait begins, and whether that is known.
func (t turn) status() (_ map[string]any, known bool) {
	if t.effect.creates() {
		return nil, t.Live.State != Forbidden
	}
	return fieldpath.Get[map[string]any](t.Live.Object, "status"), t.Live.Whole
}

func workloadNeverReady(wait deploy.Wait, t turn) *NeverReady {
	spec, isJob := t.effect.after.Fields()["spec"], t.Desired.Kind == "Job"
	if isJob && fieldpath.Get[bool](spec, "suspend") {
		now, known := t.status()
		// The watcher waits until every Job has started. The poller counts completions, of which a work queue has none.
		isWorkQueue := fieldpath.Get[any](spec, "completions") == nil && fieldpath.Get[any](spec, "parallelism") != nil
		waitsForIt := wait.Waiter == deploy.Watcher || wait.ForJobs && !isWorkQueue
		// Kueue takes its Jobs suspended, and starts them itself.
		queued := fieldpath.Get[any](t.Desired.Metadata(), "labels", "kueue.x-k8s.io/queue-name") != nil
		if known && now["startTime"] == nil && waitsForIt && !queued {
			return &NeverReady{Why: JobSuspended, Certain: true}
		}
	}
	if podsFail(&t.Outcome) && !waitPassesOver(wait, t.Desired) && rolloutOf(t.effect).makesPods() {
		return &NeverReady{Why: PodsCannotStart}
	}
	return nil
}

// waitForStuckPods returns that a wait for the workload runs out, if it does.
func waitForStuckPods(v view, t *trial, stuck serving.Stuck) []Fact {
	waiter := v.script.Wait.Waiter
	// The poller is content once as many new pods are ready as the strategy of a Deployment demands.
	enough := waiter == deploy.Poller && t.Desired.Kind == "Deployment" && stuck.Started >= stuck.Wanted-stuck.Spare
	if waiter == deploy.NoWaiter || !t.Managed() || enough || waitPassesOver(v.script.Wait, t.Desired) || t.Failure.Certain() {
		return nil
	}
	return []Fact{NeverReady{Why: RolloutStuck, Certain: stuck.Certain && len(v.jobs) == 0}}
}

func waitPassesOver(wait deploy.Wait, workload *manifest.Object) bool {
	spec := workload.Fields()["spec"]
	return workload.Kind == "CronJob" || workload.Kind == "Job" && !wait.ForJobs ||
		fieldpath.Get[bool](spec, "paused") || fieldpath.Get[string](spec, "updateStrategy", "type") == "OnDelete"
}

func lacksLoadBalancer(t turn) *NeverReady {
	now, known := t.status()
	spec := t.effect.after.Fields()["spec"]
	needsAddress := fieldpath.Get[string](spec, "type") == "LoadBalancer" && len(fieldpath.Get[[]any](spec, "externalIPs")) == 0
	if known && needsAddress && fieldpath.Get[any](now, "loadBalancer", "ingress") == nil && !t.effect.changes() {
		return &NeverReady{Why: NoLoadBalancer}
	}
	return nil
}

// resourceNotCurrent goes by the live status. A controller that has written one which the watcher cannot read will do so again.
func resourceNotCurrent(t turn) *NeverReady {
	if !t.Live.Whole || t.effect.creates() {
		return nil
	}
	switch ready, err := deploy.ReadyToWatcher(t.Live.Object); {
	case err != nil:
		// The chart may bring a controller that writes it otherwise, but then it brings that one's schema too.
		return &NeverReady{Why: StatusUnreadable, Certain: t.Definition == nil}
	case !ready && !t.effect.changesBelow("spec"):
		return &NeverReady{Why: NotReadyNow}
	}
	return nil
}
