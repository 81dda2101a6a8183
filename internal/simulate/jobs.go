package simulate

import (
	"cmp"
	"context"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const rbacGroup = rbac.GroupName

// HookClears is the Condition that a hook Job which runs first, and has the right to, clears the way.
type HookClears struct{ Job plan.Object }

// HookMayWriteCRD is the fact that a hook Job has the right to write the CRD that the item is, or needs.
type HookMayWriteCRD struct{ Job plan.Object }

// hookJob is a hook that runs a pod. Nobody knows what that does, but its rights tell what it can do.
type hookJob struct {
	name               plan.Object
	namespace, account string
	// rbac has the roles and bindings while it runs; those that are hooks may be deleted afterwards.
	rbac view
	// accountIsOwn says that the cluster is not read, and that the manifests have the account, and so its rights.
	accountIsOwn bool
	// isProgram says that it is no pod, but a program that the deployer runs before all else. That may do anything.
	isProgram bool
}

// hookJobs are those that have run.
type hookJobs []hookJob

// podOfHook returns the spec of the pod that a deployer waits for.
func podOfHook(hook *manifest.Object) (pod any, runs bool) {
	switch keyOf(hook).kind {
	case kind{"batch", "Job"}:
		return fieldpath.Get[any](hook.Fields(), "spec", "template", "spec"), true
	case kind{name: "Pod"}:
		return hook.Fields()["spec"], true
	}
	return nil, false
}

// with returns the jobs and one more, if its pod can reach the API server.
func (jobs hookJobs) with(ctx context.Context, v view, hook *manifest.Object, pod any) hookJobs {
	mountsToken := fieldpath.Get[any](pod, "automountServiceAccountToken") != false
	projectsToken := slices.ContainsFunc(fieldpath.Get[[]any](pod, "volumes"), func(volume any) bool { return fieldpath.Get[any](volume, "projected") != nil })
	if !mountsToken && !projectsToken {
		return jobs
	}
	job := hookJob{
		name: diff.Name(hook), namespace: hook.Namespace, rbac: view{setting: v.setting, neighbours: v.neighbours},
		account: cmp.Or(fieldpath.Get[string](pod, "serviceAccountName"), fieldpath.Get[string](pod, "serviceAccount"), "default"),
	}
	if v.cluster.depth() < rulesRead {
		account, _ := v.get(ctx, key{kind: kind{name: "ServiceAccount"}, namespace: job.namespace, name: job.account})
		job.accountIsOwn = account != nil
	}
	for _, e := range v.own.inOrder {
		if e.written.Group() == rbacGroup {
			job.rbac.own.add(e)
		}
	}
	return append(jobs, job)
}

// mayClear names a Job that may have cleared the way for a write that would fail.
func (jobs hookJobs) mayClear(ctx context.Context, v view, t turn, failure *Failure) (job plan.Object, found bool) {
	own := cluster.Access{Resource: t.At.GroupResource(), Namespace: t.At.Namespace, Name: t.At.Name}
	_, allocated := failure.Cause.(Allocated)
	_, unserved := failure.Cause.(WebhookUnserved)
	inTheWay := t.before() != nil && v.own.last[keyOf(t.Desired)] == nil
	curedByDeletion := failure.Reason == merge.Immutable || failure.Reason == merge.Exists || failure.Ground() == merge.Unpatchable
	switch {
	case failure.Reason == merge.Conflict:
		job, found = jobs.may(ctx, own, "delete", "deletecollection", "patch", "update")
	case unserved || failure.Ground() == merge.WebhookUnreachable:
		for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
			if !found {
				job, found = jobs.may(ctx, cluster.Access{Resource: schema.GroupResource{Group: admissionGroup, Resource: resource}}, "delete", "patch", "update")
			}
		}
	case allocated || failure.Ground() == merge.Allocated:
		own.Name = ""
		job, found = jobs.may(ctx, own, "delete", "deletecollection", "patch", "update")
	case failure.Reason == merge.NoNamespace && !t.IsRecord():
		job, found = jobs.may(ctx, cluster.Access{Resource: schema.GroupResource{Resource: "namespaces"}}, "create")
	case inTheWay && curedByDeletion:
		job, found = jobs.may(ctx, own, "delete", "deletecollection")
	}
	invalid, _ := failure.Cause.(Invalid)
	byItsCRD := invalid.ByCRD != "" || failure.Ground() == merge.BySchema && merge.Custom(t.Desired.Fields())
	if !found && byItsCRD {
		return jobs.mayWriteCRD(ctx, own.Resource.String())
	}
	return job, found
}

func (jobs hookJobs) mayWriteCRD(ctx context.Context, name string) (job plan.Object, found bool) {
	definitions := schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
	return jobs.may(ctx, cluster.Access{Resource: definitions, Name: name}, "patch", "update")
}

// may names a Job that may use one of the verbs.
func (jobs hookJobs) may(ctx context.Context, access cluster.Access, verbs ...string) (job plan.Object, found bool) {
	for _, j := range jobs {
		if j.isProgram {
			return j.name, true
		}
		rules, known := j.rules(ctx, access.Namespace)
		// A Job has an account of its own for a reason, so one whose rights cannot be read may have these.
		if !known && len(rules) == 0 && j.account != "default" && !j.accountIsOwn {
			return j.name, true
		}
		for _, verb := range verbs {
			wanted := rbac.PolicyRule{Verbs: []string{verb}, APIGroups: []string{access.Resource.Group}, Resources: []string{access.Resource.Resource}}
			if access.Name != "" {
				wanted.ResourceNames = []string{access.Name}
			}
			if covered, _ := validation.Covers(anyName(rules, access.Name == ""), []rbac.PolicyRule{wanted}); covered {
				return j.name, true
			}
		}
	}
	return plan.Object{}, false
}

// lateKind finds the Job that may bring the CRD of an object whose kind is looked up only in its turn.
type lateKind struct{}

func (lateKind) judge(ctx context.Context, v view, t turn) []Fact {
	programRanFirst := len(v.jobs) > 0 && v.jobs[0].isProgram
	if t.Serving != Late || t.Write.Reading.Lookup == deploy.AtStart && !programRanFirst {
		return nil
	}
	return hookMayWriteCRD(ctx, v, t.Definition.Object.Name)
}

// unappliedCRD finds the Job that may apply a file of crds/ in the deployer's place.
type unappliedCRD struct{}

func (unappliedCRD) judge(ctx context.Context, v view, t turn) []Fact {
	if _, unapplied := FactOf[Unapplied](&t.Outcome); !unapplied {
		return nil
	}
	return hookMayWriteCRD(ctx, v, t.Desired.Name)
}

func hookMayWriteCRD(ctx context.Context, v view, name string) []Fact {
	if job, found := v.jobs.mayWriteCRD(ctx, name); found {
		return []Fact{HookMayWriteCRD{Job: job}}
	}
	return nil
}
