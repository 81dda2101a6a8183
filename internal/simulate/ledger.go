package simulate

import (
	"cmp"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	quota "k8s.io/apiserver/pkg/quota/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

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
	passed    map[core.ResourceName]*passedLimit
}

// coming returns the quota as it will be once its controller has caught up.
func (l *ledger) coming() admission.Quota { return *cmp.Or(l.rewritten, &l.quota) }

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
	if k.kind != quotaKind() || !e.changesBelow("spec") {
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

// enter returns what the effect has been charged.
func (l *ledger) enter(e *effect) core.ResourceList {
	charged, freed := l.cost(e)
	l.used, l.givenBack = quota.Add(l.used, charged), quota.Add(l.givenBack, freed)
	l.disturbed = l.disturbed || len(freed) > 0
	return charged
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
	if l.passed == nil {
		l.passed = map[core.ResourceName]*passedLimit{}
	}
	limit, told := l.passed[name]
	if !told {
		limit = &passedLimit{}
		l.passed[name] = limit
	}
	limit.needed = used
	if becomesCertain := certain && !limit.certain; told && !becomesCertain {
		return nil
	}
	limit.certain = certain
	failure := refused(OverQuota{Namespace: l.namespace, Quota: l.name, Resource: string(name), Total: used, Hard: limits[passed].Hard[name], Needed: &limit.needed})
	if !certain {
		failure.Unless = QuotaCatchesUp{}
	}
	return failure
}

// passedLimit is one that has been told of.
type passedLimit struct {
	needed  resource.Quantity
	certain bool
}
