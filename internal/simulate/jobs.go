package simulate

import (
	"cmp"
	"context"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const rbacGroup = rbac.GroupName

// job is a hook that runs a pod. Nobody knows what that does, but its rights tell what it can do.
type job struct {
	name, namespace, account string
	// rbac is the picture of roles and bindings while it runs; those that are hooks may be deleted afterwards.
	rbac picture
	// accountIsOwn says that the cluster is not read, and that the manifests have the account, and so its rights.
	accountIsOwn bool
}

// waitFor notes a hook that Helm waits for.
func (w *walk) waitFor(ctx context.Context, hook *Step) {
	object := hook.Desired
	var pod any
	switch keyOf(object).kind {
	case kind{"batch", "Job"}:
		pod = fieldpath.Get[any](object.Fields(), "spec", "template", "spec")
	case kind{name: "Pod"}:
		pod = object.Fields()["spec"]
	default:
		return
	}
	w.picture.waited = len(w.picture.own.inOrder)
	mountsToken := fieldpath.Get[any](pod, "automountServiceAccountToken") != false
	projectsToken := slices.ContainsFunc(fieldpath.Get[[]any](pod, "volumes"), func(volume any) bool { return fieldpath.Get[any](volume, "projected") != nil })
	if !mountsToken && !projectsToken {
		return
	}
	j := job{
		name: diff.Name(object).String(), namespace: object.Namespace, rbac: picture{earlier: w.picture.earlier, reader: w.picture.reader, stored: w.picture.stored},
		account: cmp.Or(fieldpath.Get[string](pod, "serviceAccountName"), fieldpath.Get[string](pod, "serviceAccount"), "default"),
	}
	if w.picture.reader == nil {
		_, j.accountIsOwn = w.picture.get(ctx, key{kind: kind{name: "ServiceAccount"}, namespace: j.namespace, name: j.account})
	}
	for _, e := range w.picture.own.inOrder {
		if e.written.Group() == rbacGroup {
			j.rbac.own.add(e)
		}
	}
	w.jobs = append(w.jobs, j)
}

// jobThatMayClear says which hook Job may have cleared the way for a write that would fail.
func (w *walk) jobThatMayClear(ctx context.Context, step *Step, failure *Failure) string {
	own := cluster.Access{Resource: step.At.GroupResource(), Namespace: step.At.Namespace, Name: step.At.Name}
	inTheWay := step.Before() != nil && w.picture.own.last[keyOf(step.Desired)] == nil
	curedByDeletion := failure.Reason == merge.Immutable || failure.Reason == merge.Exists || failure.Mentions("failed to create patch", "cannot patch")
	var name string
	switch {
	case failure.Reason == merge.Conflict:
		name = w.jobThatMay(ctx, own, "delete", "deletecollection", "patch", "update")
	case failure.Mentions("failed calling webhook", "must be called for it"):
		for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
			webhooks := cluster.Access{Resource: schema.GroupResource{Group: admissionGroup, Resource: resource}}
			name = cmp.Or(name, w.jobThatMay(ctx, webhooks, "delete", "patch", "update"))
		}
	case failure.Mentions("already allocated"):
		own.Name = ""
		name = w.jobThatMay(ctx, own, "delete", "deletecollection", "patch", "update")
	case failure.Reason == merge.NoNamespace && !step.IsRecord():
		name = w.jobThatMay(ctx, cluster.Access{Resource: schema.GroupResource{Resource: "namespaces"}}, "create")
	case inTheWay && curedByDeletion:
		name = w.jobThatMay(ctx, own, "delete", "deletecollection")
	}
	if name == "" && bySchema(&failure.Refusal) && merge.Custom(step.Desired.Fields()) {
		name = w.jobThatMayWriteCRD(ctx, own.Resource.String())
	}
	if name == "" {
		return ""
	}
	return "the hook " + name + ", which runs first and has the right to, clears the way"
}

func (w *walk) jobThatMayWriteCRD(ctx context.Context, name string) string {
	definitions := schema.GroupResource{Group: "apiextensions.k8s.io", Resource: "customresourcedefinitions"}
	return w.jobThatMay(ctx, cluster.Access{Resource: definitions, Name: name}, "patch", "update")
}

// jobThatMay names a hook Job that has run and may use one of the verbs.
func (w *walk) jobThatMay(ctx context.Context, access cluster.Access, verbs ...string) string {
	for _, j := range w.jobs {
		rules, known := j.rules(ctx, access.Namespace)
		// A Job has an account of its own for a reason, so one whose rights cannot be read may have these.
		if !known && len(rules) == 0 && j.account != "default" && !j.accountIsOwn {
			return j.name
		}
		for _, verb := range verbs {
			wanted := rbac.PolicyRule{Verbs: []string{verb}, APIGroups: []string{access.Resource.Group}, Resources: []string{access.Resource.Resource}}
			if access.Name != "" {
				wanted.ResourceNames = []string{access.Name}
			}
			if covered, _ := validation.Covers(anyName(rules, access.Name == ""), []rbac.PolicyRule{wanted}); covered {
				return j.name
			}
		}
	}
	return ""
}
