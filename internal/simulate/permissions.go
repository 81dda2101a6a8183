package simulate

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// missingRights asks an access review for each right that the script needs.
func (s server) missingRights(ctx context.Context, trials []*trial) ([]deploy.Right, string, error) {
	if s.script.RunsAs != nil {
		return s.accountLacks(ctx, trials, *s.script.RunsAs)
	}
	if !s.checks.CheckPermissions || !s.script.Runs() {
		return nil, "", nil
	}
	needed := slices.Clone(s.script.Rights)
	for _, t := range trials {
		needed = append(needed, rightsFor(t)...)
	}
	var reviews memo.Map[cluster.Access, bool]
	allows := func(ctx context.Context, access cluster.Access) (bool, error) {
		return reviews.Get(access, func() (bool, error) { return s.client.Allows(ctx, access) })
	}
	refused, err := parallel.Map(ctx, needed, func(ctx context.Context, right deploy.Right) ([]deploy.Right, error) {
		// Most rights hold for every name, so one review serves all objects of a kind.
		anyName := right.Access
		anyName.Name = ""
		allowed, err := allows(ctx, anyName)
		if err == nil && !allowed {
			allowed, err = allows(ctx, right.Access)
		}
		if allowed {
			return nil, nil
		}
		return []deploy.Right{right}, err
	})
	if err != nil {
		return nil, "", fmt.Errorf("cannot ask what these credentials may do: %w", err)
	}
	if missing := slices.Concat(refused...); len(missing) > 0 {
		return missing, s.client.User(ctx), nil
	}
	return nil, "", nil
}

// rightsFor returns those that the actions on one item use. Those for the record are among the script's own.
func rightsFor(t *trial) (rights []deploy.Right) {
	at := cluster.Access{Resource: t.At.GroupResource(), Namespace: t.At.Namespace, Name: t.At.Name}
	if t.Definition != nil && at.Resource.Resource == "" {
		at.Resource = schema.ParseGroupResource(t.Definition.Object.Name)
	}
	if at.Resource.Resource == "" || t.IsRecord() {
		return nil
	}
	if t.Write != nil {
		rights = slices.Concat(rightsOn(at, false, writeVerbs(t)...), grantRights(t))
		if t.Written {
			rights = append(rights, rightsOn(at, false, t.Write.AlsoNeeds...)...)
		}
		if t.DeletedFirst() || t.DeletedOnSuccess() {
			rights = append(rights, rightsOn(at, false, "delete")...)
		}
	}
	switch deletion := t.Delete; {
	case deletion == nil || t.Repeat:
	case deletion.LooksFirst && t.Live.State == Forbidden:
		rights = append(rights, rightsOn(at, true, "get", "delete")...)
	case !t.Kept.Stays() && (!deletion.LooksFirst || !t.Live.Gone()):
		rights = append(rights, rightsOn(at, deletion.Tolerated, "delete")...)
	}
	return rights
}

func rightsOn(at cluster.Access, tolerated bool, verbs ...string) []deploy.Right {
	rights := make([]deploy.Right, len(verbs))
	for i, verb := range verbs {
		rights[i] = deploy.Right{Access: at, Tolerated: tolerated}
		switch rights[i].Verb = verb; {
		case verb == "create":
			// The server authorizes a POST before it has read the name.
			rights[i].Name = ""
		case at.Resource == schema.GroupResource{Resource: "namespaces"}:
			// A namespace is in itself, for all but its creation.
			rights[i].Namespace = at.Name
		}
	}
	return rights
}

func writeVerbs(t *trial) []string {
	method, before := t.Write.Method, t.before()
	sentAsCreate := t.Write.Verb == deploy.Create || t.Write.Verb == deploy.CreateIfMissing || before == nil
	switch {
	case sentAsCreate && !method.ServerSide:
		return []string{"create"}
	case sentAsCreate && (!t.Live.Exists() || t.DeletedFirst()):
		return []string{"patch", "create"}
	case method.ServerSide:
		return []string{"patch"}
	case method.Replace:
		return []string{"update"}
	case t.Live.Whole && !method.Patches(merge.Input{Stored: t.Stored, Desired: t.Sent(t.Desired), Live: t.Live.Object}):
		return nil
	case !t.Live.Whole && before.Text == t.Desired.Text:
		return nil
	}
	return []string{"patch"}
}

// grantRights returns the right that lifts RBAC's rule against granting what one does not hold.
func grantRights(t *trial) []deploy.Right {
	if t.Failure.Ground() != merge.Escalation {
		return nil
	}
	role := roleOf(t.Desired.Fields(), t.At.Namespace)
	if role.name == "" {
		return rightsOn(cluster.Access{Resource: t.At.GroupResource(), Namespace: t.At.Namespace}, false, "escalate")
	}
	resource := schema.GroupResource{Group: rbacGroup, Resource: map[string]string{"Role": "roles", "ClusterRole": "clusterroles"}[role.kind.name]}
	return rightsOn(cluster.Access{Resource: resource, Namespace: t.At.Namespace, Name: role.name}, false, "bind")
}
