package gate

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func FuzzParseRules(f *testing.F) {
	f.Add("# A cache.\r\ndata-loss PersistentVolumeClaim/redis-*\ncrd-not-upgraded", "redis-0")
	f.Add("orphan */[a(\\\nplan-differs", "[a(\\")
	f.Fuzz(func(t *testing.T, text, name string) {
		rules, err := ParseRules(text)
		if err != nil {
			require.Empty(t, rules)
			return
		}
		for _, code := range plan.Codes() {
			finding := plan.Finding{Code: code, Object: &plan.Object{Kind: "PersistentVolumeClaim", Name: name}}
			if rules.Accept(plan.Release{Findings: []plan.Finding{finding}}).Findings[0].Accepted {
				require.Contains(t, text, string(code))
				require.NotEqual(t, plan.PlanDiffers, code)
			}
		}
	})
}

func FuzzFailOn(f *testing.F) {
	f.Add("blocker, data-loss")
	f.Add("wraning,,")
	f.Fuzz(func(t *testing.T, text string) {
		var list, again FailOn
		if list.Set(text) != nil {
			require.Empty(t, list)
			return
		}
		require.NoError(t, again.Set(list.String()))
		require.Equal(t, list, again)
		if strings.Contains(text, "data-loss") {
			require.True(t, list.Fails(plan.Release{Findings: []plan.Finding{{Code: plan.DataLoss, Severity: plan.Warning}}}))
		}
	})
}
