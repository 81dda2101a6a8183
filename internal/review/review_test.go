package review_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func reviewed(t *testing.T, s pt.Scenario, rules diff.Options) review.Review {
	simulated, err := s.Run(t)
	require.NoError(t, err)
	r, err := review.Of(t.Context(), simulated, review.Options{Rules: rules, Wording: check.Wording{Secrets: &secrets.Set{}}})
	require.NoError(t, err)
	return r
}

func TestVerdicts(t *testing.T) {
	config, red := []string{pt.ConfigMap}, []string{pt.Edit(pt.ConfigMap, "blue", "red")}
	colour, err := diff.ParseRule("ConfigMap data.colour")
	require.NoError(t, err)
	ignoring, immutable := diff.Options{Ignore: []diff.Rule{colour}}, map[string]error{"config": pt.Refusal(422, "field is immutable")}
	for name, c := range map[string]struct {
		pt.Scenario
		rules diff.Options
		want  plan.Status
	}{
		"the same":                     {pt.Scenario{From: config, To: config}, diff.Options{}, plan.Unchanged},
		"a change":                     {pt.Scenario{From: config, To: red}, diff.Options{}, plan.Changed},
		"of the live object":           {pt.Scenario{From: config, To: config, Live: red, Checks: deploy.Checks{ThreeWay: true}}, diff.Options{}, plan.Changed},
		"that is ignored":              {pt.Scenario{From: config, To: red}, ignoring, plan.Unchanged},
		"and is refused all the same":  {pt.Scenario{From: config, To: red, Refusals: immutable}, ignoring, plan.Blocked},
		"an install of no objects":     {pt.Scenario{}, diff.Options{}, plan.Changed},
		"a warning alone is no change": {pt.Scenario{From: config, To: append(config, config...)}, diff.Options{}, plan.Unchanged},
	} {
		assert.Equal(t, c.want, reviewed(t, c.Scenario, c.rules).Status, name)
	}
}

func TestOnlyUnhiddenChangesHaveASecretsValues(t *testing.T) {
	r := reviewed(t, pt.Scenario{To: []string{`{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: Y2FuYXJ5}}`}}, diff.Options{})
	assert.NotContains(t, fmt.Sprint(r.Changes[0].After), "Y2FuYXJ5")
	assert.Contains(t, fmt.Sprint(r.Unhidden()[0].After), "Y2FuYXJ5")
}
