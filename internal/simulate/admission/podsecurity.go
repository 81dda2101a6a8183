package admission

import (
	"fmt"

	core "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"
)

// PodSecurity says how a pod violates the level that its namespace enforces. It is empty if it does not.
// A cluster's own default level and exemptions cannot be read, and are taken to be none.
func PodSecurity(kubernetes Version, namespace, pod map[string]any) string {
	open := api.LevelVersion{Level: api.LevelPrivileged, Version: api.LatestVersion()}
	// The server refuses a namespace whose labels do not parse.
	levels, _ := api.PolicyToEvaluate(typed[core.Namespace](namespace).Labels, api.Policy{Enforce: open, Audit: open, Warn: open})
	if levels.Enforce.Level == api.LevelPrivileged {
		return ""
	}
	// Only checks of one's own can be invalid. To a server, "latest" and every later version mean its own.
	evaluator, _ := policy.NewEvaluator(policy.DefaultChecks(), new(api.MajorMinorVersion(1, int(kubernetes))))
	created := typed[core.Pod](pod)
	result := policy.AggregateCheckResults(evaluator.EvaluatePod(levels.Enforce, &created.ObjectMeta, &created.Spec))
	if result.Allowed {
		return ""
	}
	return fmt.Sprintf("violates PodSecurity %q: %s", levels.Enforce, result.ForbiddenDetail())
}
