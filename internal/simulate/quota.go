package simulate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// QuotaNeed is a limit of a ResourceQuota that the operation passes.
type QuotaNeed struct {
	Namespace, Quota, Resource string
	// Total is the limit that would do for the whole operation.
	Total resource.Quantity

	certain bool
}

func quotaKind() kind { return kind{name: "ResourceQuota"} }

// ledger is one ResourceQuota as the operation fills it. Admission charges a write at once, but what is
// given back counts only when the quota's controller has seen it, and so does a new limit.
type ledger struct {
	key
	quota           admission.Quota
	used, givenBack core.ResourceList
	// rewritten is the quota as it has just been written, if it has.
	rewritten *admission.Quota
	// disturbed says that an earlier change has made room or moved the limit.
	disturbed bool
	needs     map[core.ResourceName]*QuotaNeed
}

// coming returns the quota as it will be once its controller has caught up.
func (l *ledger) coming() admission.Quota { return *cmp.Or(l.rewritten, &l.quota) }

// ledgers returns the quotas of a namespace, as the earlier releases leave them.
func (w *walk) ledgers(ctx context.Context, namespace string) []*ledger {
	ledgers, opened := w.quotas[namespace]
	if opened || namespace == "" || w.picture.reader == nil {
		return ledgers
	}
	live, known := w.picture.reader.list(ctx, quotaKind(), namespace)
	if !known {
		w.quotasUnread[namespace] = 0
	}
	for _, object := range live {
		read := admission.ReadQuota(object)
		ledgers = append(ledgers, &ledger{key: liveKey(quotaKind(), object), quota: read, used: read.Used})
	}
	hasQuotas := len(ledgers) > 0 || w.around.Earlier.last(kindIn{quotaKind(), namespace}) != nil
	if hasQuotas {
		for _, e := range w.around.Earlier.all(inNamespace(namespace)) {
			ledgers = replay(ledgers, e)
		}
	}
	w.quotas[namespace] = ledgers
	return ledgers
}

// replay enters an effect that the quota's controller has had time to see.
func replay(ledgers []*ledger, e *effect) []*ledger {
	for _, l := range ledgers {
		charged, freed := l.cost(e)
		l.used = quota.SubtractWithNonNegativeResult(quota.Add(l.used, charged), freed)
		l.disturbed = l.disturbed || len(freed) > 0
	}
	ledgers = rewrite(ledgers, e)
	for _, l := range ledgers {
		if l.rewritten != nil {
			l.quota, l.rewritten = *l.rewritten, nil
		}
	}
	return ledgers
}

// rewrite takes in an effect on a quota itself. Of a new one, only what is written from now on is known.
func rewrite(ledgers []*ledger, e *effect) []*ledger {
	k := keyOf(e.written)
	if k.kind != quotaKind() || !differ(e, "spec") {
		return ledgers
	}
	i := slices.IndexFunc(ledgers, func(l *ledger) bool { return l.key == k })
	if i < 0 {
		i, ledgers = len(ledgers), append(ledgers, &ledger{key: k})
	}
	written := admission.WrittenQuota(fieldsOf(e.after))
	ledgers[i].rewritten, ledgers[i].disturbed = &written, true
	return ledgers
}

// cost returns what the effect adds to the quota's use, and what it gives back.
func (l *ledger) cost(e *effect) (charged, freed core.ResourceList) {
	counting := l.quota
	if l.rewritten != nil && len(l.quota.Hard) == 0 {
		counting = *l.rewritten
	}
	of := e.at.GroupResource()
	before, after := counting.Usage(of, fieldsOf(e.before)), counting.Usage(of, fieldsOf(e.after))
	return quota.RemoveZeros(quota.SubtractWithNonNegativeResult(after, before)), quota.RemoveZeros(quota.SubtractWithNonNegativeResult(before, after))
}

// giveBack enters what a deleted object has used.
func (w *walk) giveBack(ctx context.Context, deletion *effect) {
	namespace := deletion.written.Namespace
	for _, l := range w.ledgers(ctx, namespace) {
		l.enter(deletion)
	}
	w.noteRewrite(deletion)
}

// enter returns what the effect has been charged.
func (l *ledger) enter(e *effect) core.ResourceList {
	charged, freed := l.cost(e)
	l.used, l.givenBack = quota.Add(l.used, charged), quota.Add(l.givenBack, freed)
	l.disturbed = l.disturbed || len(freed) > 0
	return charged
}

func (w *walk) noteRewrite(e *effect) {
	if ledgers, opened := w.quotas[e.written.Namespace]; opened {
		w.quotas[e.written.Namespace] = rewrite(ledgers, e)
	}
}

// overQuota adds up what is created or grows. A dry-run asks about one object, and so misses that several
// together pass a quota.
func (w *walk) overQuota(ctx context.Context, _ *Step, write *effect) *Failure {
	namespace := write.written.Namespace
	var failure *Failure
	for _, l := range w.ledgers(ctx, namespace) {
		for _, name := range slices.Sorted(maps.Keys(l.enter(write))) {
			failure = graver(failure, l.exceeded(name))
		}
	}
	if _, unread := w.quotasUnread[namespace]; unread && write.creates() {
		w.quotasUnread[namespace]++
	}
	// The dry-run of a single object has been held against the quota already. The record is one more.
	if w.quotasUnread[namespace] > 2 {
		w.note("These credentials may not list quotas, so new objects are not added up against those of " + namespace + ".")
	}
	w.noteRewrite(write)
	return failure
}

// exceeded tells of a limit when it is first passed, and again when that becomes certain.
func (l *ledger) exceeded(name core.ResourceName) *Failure {
	limits := []admission.Quota{l.quota}
	if l.rewritten != nil {
		limits = append(limits, *l.rewritten)
	}
	used := l.used[name]
	least := used.DeepCopy()
	least.Sub(l.givenBack[name])
	passed := slices.IndexFunc(limits, func(q admission.Quota) bool { return q.Exceeds(name, used) })
	if passed < 0 {
		return nil
	}
	certain := !slices.ContainsFunc(limits, func(q admission.Quota) bool { return !q.Exceeds(name, least) })
	if l.needs == nil {
		l.needs = map[core.ResourceName]*QuotaNeed{}
	}
	need, told := l.needs[name]
	if !told {
		need = &QuotaNeed{Namespace: l.namespace, Quota: l.name, Resource: string(name)}
		l.needs[name] = need
	}
	need.Total = used
	becomesCertain := certain && !need.certain
	if told && !becomesCertain {
		return nil
	}
	hard := limits[passed].Hard[name]
	failure := refused(fmt.Sprintf("with it, what Helm writes brings %s to %s, and the quota %s allows %s", name, &used, l.name, &hard))
	failure.Quota, need.certain = need, certain
	if !certain {
		failure.Unless = "the race with the quota's controller, which has yet to see what Helm has just changed or deleted, goes the right way"
	}
	return failure
}

// quotaMakesRoom leaves a quota that has been changed, or in which room was made, to overQuota.
func (w *walk) quotaMakesRoom(ctx context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if !refusal.Mentions("quota: ") {
		return nil
	}
	for _, l := range w.ledgers(ctx, step.At.Namespace) {
		if l.disturbed && refusal.Mentions("quota: "+l.name+",", "quota: "+l.name+":") {
			return &doubt{because: "the quota " + l.name + " or its use changes first"}
		}
	}
	// With the quota unread, only its message tells that it counts records.
	_, unread := w.quotasUnread[step.At.Namespace]
	if unread && w.Record != nil && w.Record.Pruned > 0 && refusal.Mentions(w.History.Resource+"=") {
		return &doubt{because: "old records are deleted first", races: true}
	}
	return nil
}
