package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// The cures here are for refusals that come from another object, which admission looks up.

// MayNotGrant is the Excuse for RBAC's rule that nobody grants what they do not hold, which is about who asks.
type MayNotGrant struct{}

type grants struct{}

func (grants) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if t.Desired.Group() != rbacGroup || refusal.ByAdmission() {
		return nil
	}
	role := roleOf(t.Desired.Fields(), t.Desired.Namespace)
	// Only a user who may not bind any role has the server look for it.
	roleMissing := refusal.Lacks(role.kind.name, role.name)
	switch written := v.last(role); {
	case refusal.Ground != merge.Escalation && !roleMissing:
	case written.leavesObject() && written.changes():
		return &lift{excuse: earlier(written)}
	case !v.checks.CheckPermissions:
		return &lift{excuse: MayNotGrant{}}
	}
	return nil
}

type limitRangeChanges struct{}

func (limitRangeChanges) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Ground != merge.ByLimitRange && refusal.Ground != merge.Unspecified {
		return nil
	}
	for _, e := range v.currentIn(kind{name: "LimitRange"}, t.At.Namespace) {
		if e.changesBelow("spec") {
			return &lift{excuse: earlier(e)}
		}
	}
	return nil
}

// referenceComes is for a ServiceAccount, a PriorityClass, or whatever a webhook or a policy looks up.
type referenceComes struct{}

func (referenceComes) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Reason != merge.Rejected {
		return nil
	}
	for _, e := range v.inReachOf(t.At.Namespace) {
		inReach := e.written.Namespace == "" || e.written.Namespace == t.At.Namespace
		if e.creates() && inReach && refusal.Lacks(e.written.Kind, e.written.Name) {
			return &lift{excuse: earlier(e)}
		}
	}
	return nil
}
