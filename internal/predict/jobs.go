package predict

import (
	"cmp"
	"context"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/cluster"
	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
)

const rbacGroup = rbac.GroupName

// job is a hook that runs a pod. Nobody knows what that does, but its rights tell what it can do.
type job struct {
	name, namespace, account string
	// rbac is the picture of roles and bindings while it runs; those that are hooks may be deleted afterwards.
	rbac picture
}

// waitFor notes a hook that Helm waits for.
func (w *walk) waitFor(hook *Step) {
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
		name: diff.Name(object).String(), namespace: object.Namespace, rbac: picture{earlier: w.picture.earlier, reader: w.picture.reader},
		account: cmp.Or(fieldpath.Get[string](pod, "serviceAccountName"), fieldpath.Get[string](pod, "serviceAccount"), "default"),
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
	inTheWay := step.Live.Exists() && w.picture.own.last[keyOf(step.Desired)] == nil
	var name string
	switch {
	case failure.Reason == merge.Conflict:
		name = w.jobThatMay(ctx, own, "delete", "deletecollection", "patch", "update")
	case failure.Mentions("failed calling webhook"):
		for _, resource := range []string{"mutatingwebhookconfigurations", "validatingwebhookconfigurations"} {
			webhooks := cluster.Access{Resource: schema.GroupResource{Group: admissionGroup, Resource: resource}}
			name = cmp.Or(name, w.jobThatMay(ctx, webhooks, "delete", "patch", "update"))
		}
	case failure.Mentions("already allocated"):
		own.Name = ""
		name = w.jobThatMay(ctx, own, "delete", "deletecollection", "patch", "update")
	case failure.Reason == merge.NoNamespace && !step.IsRecord():
		name = w.jobThatMay(ctx, cluster.Access{Resource: schema.GroupResource{Resource: "namespaces"}}, "create")
	case inTheWay && (failure.Reason == merge.Immutable || failure.Reason == merge.Exists || failure.Mentions("failed to create patch", "cannot patch")):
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
		if !known && len(rules) == 0 && j.account != "default" && w.picture.reader != nil {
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

// anyName lets a rule for some names count where the name that matters is not known.
func anyName(rules []rbac.PolicyRule, unknown bool) []rbac.PolicyRule {
	if !unknown {
		return rules
	}
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].ResourceNames = nil
	}
	return rules
}

// rules returns what RBAC lets the Job's account do in a namespace, and whether all of that could be read.
func (j job) rules(ctx context.Context, namespace string) (rules []rbac.PolicyRule, known bool) {
	known = true
	scopes := map[string]string{"ClusterRoleBinding": ""}
	if namespace != "" {
		scopes["RoleBinding"] = namespace
	}
	for name, scope := range scopes {
		of := kind{rbacGroup, name}
		live, listed := j.rbac.reader.list(ctx, of, scope)
		bindings := slices.DeleteFunc(slices.Clone(live), func(binding map[string]any) bool { return j.rbac.last(liveKey(of, binding)) != nil })
		for _, e := range j.rbac.current(of) {
			if e.written.Namespace == scope {
				bindings = append(bindings, fieldsOf(e.after))
			}
		}
		known = known && listed
		for _, binding := range bindings {
			if j.boundBy(binding, scope) {
				fields, read := j.rbac.get(ctx, roleOf(binding, scope))
				var role rbac.Role
				// What does not convert, the server will not take either.
				_ = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"rules": fields["rules"]}, &role)
				rules, known = append(rules, role.Rules...), known && read
			}
		}
	}
	return rules, known
}

func (j job) boundBy(binding map[string]any, namespace string) bool {
	groups := append(serviceaccount.MakeGroupNames(j.namespace), "system:authenticated")
	return slices.ContainsFunc(fieldpath.Get[[]any](binding, "subjects"), func(subject any) bool {
		name := fieldpath.Get[string](subject, "name")
		switch fieldpath.Get[string](subject, "kind") {
		case rbac.ServiceAccountKind:
			return name == j.account && cmp.Or(fieldpath.Get[string](subject, "namespace"), namespace) == j.namespace
		case rbac.UserKind:
			return name == serviceaccount.MakeUsername(j.namespace, j.account)
		}
		// The roles that Kubernetes itself gives to everybody allow no write, and need not be read.
		return slices.Contains(groups, name) && fieldpath.Get[string](binding, "metadata", "labels", "kubernetes.io/bootstrapping") == ""
	})
}

// roleOf returns the role that a binding in this namespace refers to.
func roleOf(binding map[string]any, namespace string) key {
	role := key{kind: kind{rbacGroup, fieldpath.Get[string](binding, "roleRef", "kind")}, name: fieldpath.Get[string](binding, "roleRef", "name")}
	if role.kind.name == "Role" {
		role.namespace = namespace
	}
	return role
}
