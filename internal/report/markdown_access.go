package report

import (
	"maps"
	"slices"
	"strings"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/plan"
)

// rbacObject has the fields of roles and of bindings.
type rbacObject struct {
	Rules    []rbac.PolicyRule `json:"rules"`
	RoleRef  rbac.RoleRef      `json:"roleRef"`
	Subjects []rbac.Subject    `json:"subjects"`
}

// widenedAccess says what a role allows, or whom a binding gives a role, that it did not before.
func widenedAccess(e *entry) []string {
	if e.api != rbac.GroupName || e.After == nil {
		return nil
	}
	var before, after rbacObject
	converter := runtime.DefaultUnstructuredConverter
	if e.Before != nil && converter.FromUnstructured(e.Before, &before) != nil || converter.FromUnstructured(e.After, &after) != nil {
		return []string{code(e.Object.String()) + " cannot be read as RBAC; see its diff"}
	}
	gains := gainedRules(before.Rules, after.Rules)
	for _, subject := range after.Subjects {
		if before.RoleRef.Name != after.RoleRef.Name || before.RoleRef.Kind != after.RoleRef.Kind || !slices.Contains(before.Subjects, subject) {
			who := plan.Object{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}
			gains = append(gains, "gives "+code(after.RoleRef.Kind+" "+after.RoleRef.Name)+" to "+code(who.String()))
		}
	}
	if len(gains) == 0 {
		return nil
	}
	return []string{code(e.Object.String()) + " " + list(gains, 12, func(gain string) string { return gain })}
}

// gainedRules groups what Kubernetes' own escalation check finds uncovered, by its verbs.
func gainedRules(before, after []rbac.PolicyRule) []string {
	_, uncovered := validation.Covers(before, after)
	verbs := map[string][]string{}
	for _, rule := range uncovered {
		target := strings.Join(slices.Concat(rule.Resources, rule.NonResourceURLs), "")
		if group := strings.Join(rule.APIGroups, ""); group != "" {
			target += "." + group
		}
		if len(rule.ResourceNames) > 0 {
			target += " named " + rule.ResourceNames[0]
		}
		verbs[target] = append(verbs[target], rule.Verbs...)
	}
	targets := map[string][]string{}
	for _, target := range slices.Sorted(maps.Keys(verbs)) {
		key := strings.Join(slices.Compact(slices.Sorted(slices.Values(verbs[target]))), ", ")
		targets[key] = append(targets[key], target)
	}
	var gains []string
	for _, key := range slices.Sorted(maps.Keys(targets)) {
		gains = append(gains, "may now "+code(key)+" on "+list(targets[key], 12, code))
	}
	return gains
}
