package simulate

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// Need is a right that the operation uses.
type Need struct {
	cluster.Access
	// Tolerated says that Helm carries on without it, and leaves that part of its work undone.
	Tolerated bool
}

// missingRights asks an access review for each right that the operation needs.
func (p predictor) missingRights(ctx context.Context, steps []Step) ([]Need, error) {
	if !p.Flags.CheckPermissions || p.cluster == nil || !p.Runs() {
		return nil, nil
	}
	needs := p.recordNeeds()
	for _, step := range steps {
		needs = append(needs, p.needs(step)...)
	}
	var reviews memo.Map[cluster.Access, bool]
	allows := func(ctx context.Context, access cluster.Access) (bool, error) {
		return reviews.Get(access, func() (bool, error) { return p.cluster.Allows(ctx, access) })
	}
	missing, err := parallel.Map(ctx, needs, func(ctx context.Context, need Need) ([]Need, error) {
		// Most rights hold for every name, so one review serves all objects of a kind.
		anyName := need.Access
		anyName.Name = ""
		allowed, err := allows(ctx, anyName)
		if err == nil && !allowed {
			allowed, err = allows(ctx, need.Access)
		}
		if allowed {
			return nil, nil
		}
		return []Need{need}, err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot ask what these credentials may do: %w", err)
	}
	return slices.Concat(missing...), nil
}

func needsOf(resource schema.GroupResource, namespace, name string, tolerated bool, verbs ...string) []Need {
	needs := make([]Need, len(verbs))
	for i, verb := range verbs {
		needs[i] = Need{Access: cluster.Access{Verb: verb, Resource: resource, Namespace: namespace, Name: name}, Tolerated: tolerated}
		// The server authorizes a POST before it has read the name.
		if verb == "create" {
			needs[i].Name = ""
		}
	}
	return needs
}

// recordNeeds leaves out the right to list records, without which there is no plan.
func (p predictor) recordNeeds() []Need {
	if p.History.Resource == "" {
		return nil
	}
	records := func(tolerated bool, verbs ...string) []Need {
		return needsOf(schema.GroupResource{Resource: p.History.Resource}, p.Release.Namespace, "", tolerated, verbs...)
	}
	if p.Removes {
		if p.Flags.KeepHistory {
			return records(true, "update")
		}
		return records(false, "get", "delete")
	}
	// A first install that cannot mark its record as deployed leaves it pending, and ends with 0.
	needs := slices.Concat(records(false, "create"), records(p.History.Last == nil, "update"))
	if p.Record.Pruned > 0 {
		needs = append(needs, records(false, "get", "delete")...)
	}
	if p.RollbackTo != nil {
		needs = append(needs, records(false, "get")...)
	}
	return needs
}

func (p predictor) needs(step Step) []Need {
	resource, namespace := step.At.GroupResource(), step.At.Namespace
	if step.Definition != nil && resource.Resource == "" {
		resource = schema.ParseGroupResource(step.Definition.Object.Name)
	}
	if resource.Resource == "" || step.IsRecord() {
		return nil
	}
	rights := func(tolerated bool, verbs ...string) []Need {
		return needsOf(resource, namespace, step.At.Name, tolerated, verbs...)
	}
	// A namespace is in itself, for all but its creation.
	if resource == (schema.GroupResource{Resource: "namespaces"}) {
		rights = func(tolerated bool, verbs ...string) []Need {
			needs := needsOf(resource, step.At.Name, step.At.Name, tolerated, verbs...)
			for i, need := range needs {
				if need.Verb == "create" {
					needs[i].Namespace = ""
				}
			}
			return needs
		}
	}
	switch {
	case step.Desired == nil && step.Managed():
		return p.deletionNeeds(step, rights)
	case step.Desired == nil:
		return nil
	case step.Managed():
		return slices.Concat(rights(false, append(p.writeVerbs(step), "get")...), grantNeeds(step))
	case step.Part == InHooks && len(step.Events) > 0:
		return slices.Concat(rights(false, p.hookVerbs(step)...), grantNeeds(step))
	case step.Part == InHousekeeping && p.createsNamespace():
		return rights(false, p.createVerbs(step.Live.Exists())...)
	case step.Part == InCRDs && p.AppliesCRDs:
		return rights(false, p.folderVerbs(step)...)
	}
	return nil
}

func (p predictor) deletionNeeds(step Step, rights func(tolerated bool, verbs ...string) []Need) []Need {
	switch {
	case p.Removes && step.Stays == "":
		// An uninstall sends its DELETE without a look.
		return rights(false, "delete")
	case p.Removes || step.Repeat:
		return nil
	case step.Live.State == Forbidden:
		// Helm passes over what it cannot get.
		return rights(true, "get", "delete")
	case step.Deleted():
		return rights(p.IgnoresFailedDeletes, "delete")
	}
	return nil
}

// createVerbs are for a write that Helm sends whether or not the object exists.
func (p predictor) createVerbs(exists bool) []string {
	switch {
	case !p.Method.ServerSide:
		return []string{"create"}
	case exists:
		return []string{"patch"}
	}
	return []string{"patch", "create"}
}

func (p predictor) writeVerbs(step Step) []string {
	before := step.Before()
	switch {
	case before == nil:
		return p.createVerbs(false)
	case p.Method.Replace:
		return []string{"update"}
	case p.Method.ServerSide:
		return []string{"patch"}
	case step.Live.Whole && !p.Method.Patches(merge.Input{Stored: step.Stored, Desired: p.sent(step), Live: step.Live.Object}):
		return nil
	case !step.Live.Whole && before.Text == step.Desired.Text:
		return nil
	}
	return []string{"patch"}
}

func (p predictor) hookVerbs(step Step) []string {
	deletedFirst := deletesHook(step.Desired, beforeCreation)
	verbs := p.createVerbs(step.Live.Exists() && !deletedFirst)
	deleted := deletedFirst || step.DeletedOnSuccess()
	if deleted {
		verbs = append(verbs, "delete")
	}
	runsPod := step.Desired.Kind == "Job" || step.Desired.Kind == "Pod"
	if runsPod || p.Helm.WatchesEveryHook() {
		verbs = append(verbs, "list")
	}
	// Helm 3 lists again when a watch is forbidden. Helm 4 fails, unless its first list has shown the hook ready.
	if runsPod && p.Helm.WatchesEveryHook() {
		verbs = append(verbs, "watch")
	}
	// Helm 3 polls until a deleted hook is gone.
	if deleted && !p.Helm.WatchesEveryHook() {
		verbs = append(verbs, "get")
	}
	return verbs
}

func (p predictor) folderVerbs(step Step) []string {
	verbs := p.createVerbs(step.Live.Exists())
	if p.writes(step) && !p.Helm.WatchesEveryHook() {
		// Helm 3 polls until a CRD that it has created is established.
		verbs = append(verbs, "get")
	}
	return verbs
}

// grantNeeds returns the right that lifts RBAC's rule against granting what one does not hold.
func grantNeeds(step Step) []Need {
	if !step.Failure.Escalates() {
		return nil
	}
	role := roleOf(step.Desired.Fields(), step.At.Namespace)
	if role.name == "" {
		return needsOf(step.At.GroupResource(), step.At.Namespace, "", false, "escalate")
	}
	resource := schema.GroupResource{Group: rbacGroup, Resource: map[string]string{"Role": "roles", "ClusterRole": "clusterroles"}[role.kind.name]}
	return needsOf(resource, step.At.Namespace, role.name, false, "bind")
}

// Escalates reports whether there is a failure, and it is for granting rights that the deployer lacks.
func (f *Failure) Escalates() bool { return f != nil && f.Mentions("attempting to grant") }
