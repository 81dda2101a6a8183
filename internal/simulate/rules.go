package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// turn is one write or deletion, at the moment when it is sent.
type turn struct {
	*trial
	effect *effect
	// unanswered says that the server has said neither yes nor no. If it has, only that counts which a dry-run cannot have met.
	unanswered bool
}

// sends reports whether the request reaches the server. A client that works out a patch itself sends no empty one.
func (t turn) sends() bool {
	return t.effect.deletes() || !t.Write.Method.PatchesClientSide() || t.effect.changes()
}

// rule finds what an action will meet. A *Failure is among the facts that it may return.
type rule interface {
	judge(ctx context.Context, v view, t turn) []Fact
}

// cure finds the earlier change that can lift the refusal of a dry-run. Each looks at one ground, and only at the changes
// that bear on it.
type cure interface {
	lifts(ctx context.Context, v view, t turn, refusal *merge.Refusal) *lift
}

// lift is why the real write may pass. If it races, it does only where the server's caches are quicker than the deployer.
type lift struct {
	excuse Excuse
	races  bool
}

// rulebook holds the rules of one simulation, by when they are asked.
type rulebook struct {
	cures             []cure
	onWrite, onDelete []rule
	// onPods is asked once the controllers have had their time, onWait about what the deployer waits for, and atEnd about every item.
	onPods, onWait, atEnd []rule
	quotas                *quotas
}

func newRulebook(known depth, trials []*trial) rulebook {
	quotas, policies := newQuotas(), &clusterPolicies{}
	pods := &workloadPods{quotas: quotas, rollouts: map[*effect]rollout{}}
	// from leaves rules out where too little is known of the cluster for them.
	from := func(needed depth, rules ...rule) rule {
		if known < needed {
			return inSeries{}
		}
		return inSeries(rules)
	}
	return rulebook{
		quotas: quotas,
		cures: []cure{
			fieldsTakenFirst{}, grants{}, namespaces{}, allocations{}, quotas, comingSchema{}, podSecurity{}, webhookServers{}, policies,
			ingressHosts{}, claimSize{}, limitRangeChanges{}, referenceComes{},
		},
		onWrite: []rule{
			ownPolicies{},
			inSeries{ownValidation{}, from(rulesOfOldSide, policies, schemaInForce{}, barePod{pods}, claimSize{}), from(rulesRead, unaskedWebhooks{})},
			unreadable{}, newNames(trials), namespaces{}, droppedFields{}, keptFields{}, variableSetTwice{}, versionWithdrawn{}, comingSchema{}, podSecurity{},
			allocations{}, nodePortRange{}, tooLargeToApply{}, quotas, from(rulesRead, webhookServers{}), lateKind{},
		},
		onDelete: []rule{unreadable{}, ownPolicies{}, inSeries{from(rulesOfOldSide, policies), from(rulesRead, unaskedWebhooks{})}},
		onPods:   []rule{&references{inspectsAll: known > rulesUnknown}, keptAccount{}, from(rulesOfOldSide, pods)},
		onWait:   []rule{awaited{}},
		atEnd:    []rule{statefulClaims{}, unappliedCRD{}},
	}
}

// inSeries asks its rules as the server's admission does: none after one that has refused for certain.
type inSeries []rule

func (rules inSeries) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	for _, rule := range rules {
		found := rule.judge(ctx, v, t)
		if facts = append(facts, found...); slices.ContainsFunc(found, failsForCertain) {
			break
		}
	}
	return facts
}

func failsForCertain(fact Fact) bool {
	failure, _ := fact.(*Failure)
	return failure.Certain()
}

// failing returns a failure as all that a rule has found.
func failing(failure *Failure) []Fact {
	if failure == nil {
		return nil
	}
	return []Fact{failure}
}
