package simulate

import (
	"context"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// What a ResourceQuota does to a write.
type (
	// OverQuota is the Cause for the write with which the script passes a limit.
	OverQuota struct {
		Namespace, Quota, Resource string
		Total, Hard                resource.Quantity
		// Needed is the limit that would do for the whole script.
		Needed *resource.Quantity
	}
	// QuotaCatchesUp is the Condition that the quota's controller sees in time what has just been changed or deleted.
	QuotaCatchesUp struct{}
	// QuotaChanges is the Excuse where the quota or its use changes first.
	QuotaChanges struct{ Name string }
	// RecordsPruned is the Excuse where old records make room.
	RecordsPruned struct{}
)

// quotas adds up what is created or grows. A dry-run asks about one object, and so misses that several together pass a quota.
type quotas struct {
	// byNamespace has those of each namespace that was written to.
	byNamespace map[string][]*ledger
	// unlistedIn counts what is created in each namespace whose quotas these credentials may not list.
	unlistedIn map[string]int
	// pruned is the resource of the records that have been deleted to make room, if any have.
	pruned string
}

func newQuotas() *quotas {
	return &quotas{byNamespace: map[string][]*ledger{}, unlistedIn: map[string]int{}}
}

// ledgers returns the quotas of a namespace, as the earlier releases and this script so far leave them.
func (q *quotas) ledgers(ctx context.Context, v view, namespace string) []*ledger {
	ledgers, opened := q.byNamespace[namespace]
	if opened || namespace == "" {
		return ledgers
	}
	live, answer := v.neighbours.list(ctx, quotaKind(), namespace)
	switch answer {
	case denied:
		q.unlistedIn[namespace] = 0
	case notAsked, assumed:
		// No manifest tells how much of a quota is used.
		return nil
	}
	for _, object := range live {
		read := admission.ReadQuota(object)
		ledgers = append(ledgers, &ledger{key: liveKey(quotaKind(), object), quota: read, used: read.Used})
	}
	if hasQuotas := len(ledgers) > 0 || v.around.Earlier.last(kindIn{quotaKind(), namespace}) != nil; hasQuotas {
		for _, e := range v.around.Earlier.all(inNamespace(namespace)) {
			ledgers = replay(ledgers, filledIn(ctx, v, e))
		}
	}
	q.byNamespace[namespace] = ledgers
	return ledgers
}

func (q *quotas) unlisted(ctx context.Context, v view, namespace string) bool {
	q.ledgers(ctx, v, namespace)
	_, unlisted := q.unlistedIn[namespace]
	return unlisted
}

func (q *quotas) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	namespace := t.Desired.Namespace
	for _, l := range q.ledgers(ctx, v, namespace) {
		for _, name := range slices.Sorted(maps.Keys(l.enter(filledIn(ctx, v, t.effect)))) {
			failure := l.exceeded(name)
			if failure.Certain() && t.unanswered {
				failure.Unless = mayCountOtherwise(ctx, v, t, l.coming(), name)
			}
			facts = append(facts, failing(failure)...)
		}
	}
	if q.unlisted(ctx, v, namespace) && t.effect.creates() {
		q.unlistedIn[namespace]++
	}
	// The dry-run of a single object has been held against the quota already. The record is one more.
	if q.unlistedIn[namespace] > 2 {
		facts = append(facts, Gap{Kind: QuotasUnlisted, Name: namespace})
	}
	q.noteRewrite(t.effect)
	return facts
}

// filledIn returns an effect as quotas count it. What the server fills in changes that only for a pod or a claim.
func filledIn(ctx context.Context, v view, e *effect) *effect {
	if !isPod(e.written) && keyOf(e.written).kind != claimKind() {
		return e
	}
	filled, defaults := *e, defaultsIn(ctx, v, e.written.Namespace)
	if e.before != nil {
		filled.before = e.before.With(defaults.FillIn(e.before.Fields(), false).Object, "")
	}
	if e.after != nil {
		filled.after = e.after.With(defaults.FillIn(e.after.Fields(), e.creates()).Object, "")
	}
	return &filled
}

// mayCountOtherwise returns what may change a write so that it counts for less of a resource, or nil.
func mayCountOtherwise(ctx context.Context, v view, t turn, quota admission.Quota, name core.ResourceName) Condition {
	countsEveryObject := strings.HasPrefix(string(name), "count/") || string(name) == t.At.Resource.Resource
	if countsEveryObject && !quota.Scoped() {
		return nil
	}
	if quota.Scoped() {
		for _, field := range defaultsIn(ctx, v, t.Desired.Namespace).FillIn(t.effect.after.Fields(), t.effect.creates()).Unknown {
			if field == "priorityClassName" || field == "requests" {
				return admission.Doubt{Kind: admission.DefaultMeetsRule, About: field}
			}
		}
	}
	return knownMutator(ctx, v, t)
}

// giveBack enters what a deleted object has used.
func (q *quotas) giveBack(ctx context.Context, v view, deletion *effect) {
	for _, l := range q.ledgers(ctx, v, deletion.written.Namespace) {
		l.enter(filledIn(ctx, v, deletion))
	}
	q.noteRewrite(deletion)
}

// prune gives back what old records of a release have used.
func (q *quotas) prune(ctx context.Context, v view, record *trial, count int) {
	for range count {
		q.giveBack(ctx, v, &effect{written: record.Desired, before: record.Desired, at: record.At})
		q.pruned = record.At.Resource.Resource
	}
}

func (q *quotas) noteRewrite(e *effect) {
	if ledgers, opened := q.byNamespace[e.written.Namespace]; opened {
		q.byNamespace[e.written.Namespace] = rewrite(ledgers, e)
	}
}

// lifts leaves a quota that has been changed, or in which room was made, to judge.
func (q *quotas) lifts(ctx context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Ground != merge.OverQuota && refusal.Ground != merge.Unspecified {
		return nil
	}
	for _, l := range q.ledgers(ctx, v, t.At.Namespace) {
		if l.disturbed && slices.Contains(refusal.By, l.name) {
			return &lift{excuse: QuotaChanges{Name: l.name}}
		}
	}
	// With the quota unread, only its refusal tells that it counts records.
	countsRecords := slices.ContainsFunc(refusal.Exceeded, func(limit string) bool { return strings.TrimPrefix(limit, "count/") == q.pruned })
	if countsRecords && q.unlisted(ctx, v, t.At.Namespace) {
		return &lift{excuse: RecordsPruned{}, races: true}
	}
	return nil
}
