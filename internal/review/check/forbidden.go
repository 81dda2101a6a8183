package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	rbac "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/plan"
)

// forbidden lists all the rights that the deployer lacks at once, with the roles that would do.
func forbidden(in *Input) []plan.Finding {
	if len(in.Missing) == 0 {
		return nil
	}
	rules := rulesByNamespace(in.Missing)
	lack, who := "these credentials lack", "these credentials"
	if account := in.RunsAs; account != nil {
		who = "the service account " + account.Namespace + "/" + account.Name
		lack = who + " lacks"
	}
	finding := plan.Finding{
		Code: plan.Forbidden, Severity: plan.Blocker, Fix: in.grant(rulesByNamespace(withWatches(in.Missing))),
		Message: "The " + cmp.Or(in.Command, in.Entry) + " needs rights that " + lack + ": " + describe(rules) + ".",
	}
	if !slices.ContainsFunc(in.Missing, func(need deploy.Right) bool { return !need.Tolerated }) {
		finding.Severity = plan.Warning
		finding.Message = "Helm will succeed, but leave undone what " + who + " may not do: " + describe(rules) + "."
	}
	return []plan.Finding{finding}
}

// withWatches adds the right to watch what must be listed, which shows nothing more. Helm 4 watches each hook that it has
// listed, and now and then fails on that before it sees that the hook is ready.
func withWatches(needs []deploy.Right) []deploy.Right {
	all := slices.Clone(needs)
	for _, need := range needs {
		if need.Verb == "list" {
			need.Verb = "watch"
			all = append(all, need)
		}
	}
	return all
}

// rulesByNamespace gives one rule for each resource. Those of the whole cluster stand under the empty name.
func rulesByNamespace(needs []deploy.Right) map[string][]rbac.PolicyRule {
	rules := map[string][]rbac.PolicyRule{}
	for _, need := range needs {
		namespace, group, resource := need.Namespace, need.Resource.Group, need.Resource.Resource
		// The namespace that a Role would stand in may not exist yet.
		if resource == "namespaces" {
			namespace = ""
		}
		i := slices.IndexFunc(rules[namespace], func(rule rbac.PolicyRule) bool { return rule.APIGroups[0] == group && rule.Resources[0] == resource })
		if i < 0 {
			i = len(rules[namespace])
			rules[namespace] = append(rules[namespace], rbac.PolicyRule{APIGroups: []string{group}, Resources: []string{resource}})
		}
		rule := &rules[namespace][i]
		rule.Verbs = slices.Compact(slices.Sorted(slices.Values(append(rule.Verbs, need.Verb))))
	}
	return rules
}

func describe(rules map[string][]rbac.PolicyRule) string {
	var parts []string
	for _, namespace := range slices.Sorted(maps.Keys(rules)) {
		for _, rule := range rules[namespace] {
			part := strings.Join(rule.Verbs, ", ") + " on " + strings.TrimSuffix(rule.Resources[0]+"."+rule.APIGroups[0], ".")
			if namespace != "" {
				part += " in " + namespace
			}
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, "; ")
}

// grant returns the commands that create a role for each namespace, and bind it to the deployer if that is known.
func (in *Input) grant(rules map[string][]rbac.PolicyRule) string {
	name := "helm-deploy-" + in.Release.Namespace + "-" + in.Release.Name
	lines := []string{advice("Run this as an administrator.")}
	for _, namespace := range slices.Sorted(maps.Keys(rules)) {
		kind := "Role"
		if namespace == "" {
			kind = "ClusterRole"
		}
		// Neither type holds anything that fails to encode.
		role, _ := json.Marshal(rbac.Role{
			TypeMeta:   metav1.TypeMeta{APIVersion: rbac.SchemeGroupVersion.String(), Kind: kind},
			ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace}, Rules: rules[namespace],
		})
		// reconcile adds to a role of this name that an earlier fix has made, and takes nothing away.
		lines = append(lines, "printf %s "+shellescape.Quote(string(role))+" | "+in.kubectl("", "auth", "reconcile", "-f", "-"))
		lower := strings.ToLower(kind)
		bind := in.kubectl(namespace, "create", lower+"binding", name, "--"+lower+"="+name, "--user="+cmp.Or(in.User, "USER"), "--dry-run=client", "-o", "json")
		bind += " | " + in.kubectl("", "auth", "reconcile", "-f", "-")
		if in.User == "" {
			bind = advice("With the deployer's name: " + bind)
		}
		lines = append(lines, bind)
	}
	return fix(lines...)
}
