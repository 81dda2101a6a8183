package simulate

import (
	"cmp"
	"context"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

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
func (j hookJob) rules(ctx context.Context, namespace string) (rules []rbac.PolicyRule, known bool) {
	known = true
	scopes := map[string]string{"ClusterRoleBinding": ""}
	if namespace != "" {
		scopes["RoleBinding"] = namespace
	}
	for name, scope := range scopes {
		bindings, answer := j.rbac.list(ctx, kind{rbacGroup, name}, scope)
		known = known && answer == answered
		for _, binding := range bindings {
			if j.boundBy(binding, scope) {
				fields, answer := j.rbac.get(ctx, roleOf(binding, scope))
				var role rbac.Role
				// What does not convert, the server will not take either.
				_ = runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"rules": fields["rules"]}, &role)
				rules, known = append(rules, role.Rules...), known && answer == answered
			}
		}
	}
	return rules, known
}

func (j hookJob) boundBy(binding map[string]any, namespace string) bool {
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
