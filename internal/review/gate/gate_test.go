package gate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func findings() []plan.Finding {
	return []plan.Finding{
		{Code: plan.NotOwned, Severity: plan.Blocker, Object: &plan.Object{Kind: "ClusterRole", Name: "system:web"}},
		{Code: plan.DataLoss, Severity: plan.Warning, Object: &plan.Object{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "cache-0"}},
		{Code: plan.ValuesDropped, Severity: plan.Warning},
		{Code: plan.NotChecked, Severity: plan.Note},
		{Code: plan.Restarts, Severity: plan.Note},
	}
}

// marks has an x for each finding that passes the test.
func marks(all []plan.Finding, test func(plan.Finding) bool) string {
	var text strings.Builder
	for _, finding := range all {
		text.WriteString(map[bool]string{true: "x", false: "."}[test(finding)])
	}
	return text.String()
}

func TestFailOn(t *testing.T) {
	for lists, want := range map[string]string{
		"blocker": "x....", "warning": "xxxx.", "note": "xxxxx", "blocker,data-loss": "xx...", " restarts , data-loss,": ".x..x",
		"warning,blocker": "xxxx.", "warning|blocker": "x....", "blocker|restarts": "x...x", "restarts|warning|blocker": "x...x",
	} {
		var list FailOn
		for given := range strings.SplitSeq(lists, "|") {
			require.NoError(t, list.Set(given))
		}
		var saved plan.Rules
		saved.FailOn, saved.FailOnAlso = list.Rules("")
		assert.Equal(t, want, marks(findings(), func(f plan.Finding) bool { return list.Fails(plan.Release{Findings: []plan.Finding{f}}) }), lists)
		assert.Equal(t, want, marks(findings(), func(f plan.Finding) bool {
			return FailOn("").Fails(plan.Release{Findings: []plan.Finding{f}, Rules: saved})
		}), lists)
	}
	assert.False(t, FailOn("").Fails(plan.Release{Findings: findings()}))
	assert.True(t, FailOn("").Fails(plan.Release{Findings: []plan.Finding{{Code: plan.PlanDiffers, Severity: plan.Blocker}}}))
	assert.ErrorContains(t, new(FailOn).Set("blocker,dataloss"), `"dataloss" (did you mean data-loss?)`)
	assert.NotContains(t, new(FailOn).Set("blocker --set pass=hunter2").Error(), "hunter2")
	assert.Error(t, new(FailOn).Set(","))
}

func TestOfExistingFindingsOnlyABlockerFails(t *testing.T) {
	assert.Equal(t, "x....", marks(findings(), func(f plan.Finding) bool {
		f.Existing = true
		return FailOn("note,data-loss").Fails(plan.Release{Findings: []plan.Finding{f}})
	}))
}

func TestAllow(t *testing.T) {
	for text, want := range map[string]string{
		"data-loss": ".x...", "data-loss persistentvolumeclaim": ".x...", "data-loss */cache-*": ".x...", "data-loss */cache": ".....", "data-loss Secret": ".....",
		"data-loss release=web": ".x...", "data-loss */cache-* environment=pro* release=shop/web": ".x...", "data-loss release=other/web": ".....",
		"data-loss release=we": ".....", "data-loss environment=staging": ".....",
		"values-dropped ConfigMap": ".....", "# why\r\n\r\nnot-owned\tClusterRole/system:web # ours\rrestarts": "x...x",
	} {
		allowed, err := ParseRules(text)
		require.NoError(t, err)
		accepted := allowed.Accept(plan.Release{Name: "web", Namespace: "shop", Environment: "prod", Findings: findings()}).Findings
		assert.Equal(t, want, marks(accepted, func(f plan.Finding) bool { return f.Accepted }), text)
		assert.Equal(t, want, marks(accepted, func(f plan.Finding) bool { return !FailOn("note").Fails(plan.Release{Findings: []plan.Finding{f}}) }), text)
	}
	for text, want := range map[string]string{
		"\ndata-los": `line 2: unknown code "data-los" (did you mean data-loss?)`, "warning": "unknown code", "plan-differs": "cannot be accepted",
		"data-loss env=prod": "may end with", "data-loss release=": "may end with", "data-loss release=a release=b": "may end with",
		"data-loss Secret/shop/db": "no namespace", "data-loss Secret db": "write CODE", "data-loss Secret/": "write CODE",
	} {
		_, err := ParseRules(text)
		assert.ErrorContains(t, err, want)
	}
}
