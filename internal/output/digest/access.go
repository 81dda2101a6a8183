package digest

import (
	"errors"
	"maps"
	"slices"
	"strings"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Access is what a role allows, or whom a binding gives a role, that it did not before.
type Access struct {
	Object plan.Object
	// Unreadable says that the object is no valid RBAC, so that only its diff can tell.
	Unreadable bool
	// Rules is what a role gains.
	Rules []Rule
	// Subjects are those to whom a binding newly gives Role.
	Subjects []plan.Object
	Role     plan.Object
}

// Rule is some verbs, and all that they are newly allowed on.
type Rule struct {
	Verbs []string
	// Resources read "pods", "deployments.apps", "secrets named tls" or "/metrics".
	Resources []string
}

// rbacObject has the fields of roles and of bindings.
type rbacObject struct {
	Rules    []rbac.PolicyRule `json:"rules"`
	RoleRef  rbac.RoleRef      `json:"roleRef"`
	Subjects []rbac.Subject    `json:"subjects"`
}

func widerAccess(changes []Change) []Access {
	var wider []Access
	for _, change := range changes {
		group, _, _ := strings.Cut(change.APIVersion, "/")
		if group != rbac.GroupName || change.After == nil {
			continue
		}
		before, beforeErr := readRBAC(change.Before)
		after, afterErr := readRBAC(change.After)
		if errors.Join(beforeErr, afterErr) != nil {
			wider = append(wider, Access{Object: change.Object, Unreadable: true})
			continue
		}
		rules, subjects := gainedRules(before.Rules, after.Rules), gainedSubjects(before, after)
		if len(rules) > 0 || len(subjects) > 0 {
			role := plan.Object{Kind: after.RoleRef.Kind, Name: after.RoleRef.Name}
			wider = append(wider, Access{Object: change.Object, Rules: rules, Subjects: subjects, Role: role})
		}
	}
	return wider
}

func readRBAC(fields map[string]any) (object rbacObject, err error) {
	if fields != nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &object)
	}
	return object, err
}

func gainedSubjects(before, after rbacObject) []plan.Object {
	sameRole := before.RoleRef.Kind == after.RoleRef.Kind && before.RoleRef.Name == after.RoleRef.Name
	var gained []plan.Object
	for _, subject := range after.Subjects {
		if !sameRole || !slices.Contains(before.Subjects, subject) {
			gained = append(gained, plan.Object{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name})
		}
	}
	return gained
}

// gainedRules groups what Kubernetes' own escalation check finds uncovered, by its verbs.
func gainedRules(before, after []rbac.PolicyRule) []Rule {
	_, uncovered := validation.Covers(before, after)
	verbsOn := map[string][]string{}
	for _, rule := range uncovered {
		resource := resourceOf(rule)
		verbsOn[resource] = append(verbsOn[resource], rule.Verbs...)
	}
	byVerbs := map[string]Rule{}
	for _, resource := range slices.Sorted(maps.Keys(verbsOn)) {
		verbs := slices.Compact(slices.Sorted(slices.Values(verbsOn[resource])))
		key := strings.Join(verbs, ", ")
		byVerbs[key] = Rule{Verbs: verbs, Resources: append(byVerbs[key].Resources, resource)}
	}
	var gained []Rule
	for _, key := range slices.Sorted(maps.Keys(byVerbs)) {
		gained = append(gained, byVerbs[key])
	}
	return gained
}

// resourceOf takes a rule as the escalation check leaves it, with at most one item in each list.
func resourceOf(rule rbac.PolicyRule) string {
	resource := strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs), "")
	if group := strings.Join(rule.APIGroups, ""); group != "" {
		resource += "." + group
	}
	if len(rule.ResourceNames) > 0 {
		resource += " named " + rule.ResourceNames[0]
	}
	return resource
}
