package rules

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

type setting func(*source.Unit)

func unit(name string, settings ...setting) source.Unit {
	u := source.Unit{Target: source.Target{Name: name, Namespace: "shop"}}
	for _, set := range settings {
		if set != nil {
			set(&u)
		}
	}
	return u
}

// underBothSides returns the first unit of the head as it is planned, and its findings on a plan that loses a claim.
func underBothSides(t *testing.T, base []source.Unit, head source.Unit) (source.Unit, []plan.Finding) {
	t.Helper()
	pull := Of(Job{Guard: &checkout.Guard{}, NamesKind: func(name, kind string) bool { return name == kind }})
	planned := pull.Batch(t.Context(), source.Batch{Base: &source.List{Units: base}, Head: source.List{Units: []source.Unit{head}}}).Head.Units[0]
	claim := plan.Object{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
	release := plan.Release{
		Name: head.Name, Status: plan.Changed, Findings: []plan.Finding{{Code: plan.DataLoss, Severity: plan.Warning, Object: &claim}},
		Changes: []plan.Change{{Object: claim, Action: plan.Remove, BeforeText: "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n"}},
	}
	return planned, pull.Findings([]Plan{{ID: head.ID(), Release: release}})[0]
}

func TestAPullRequestCannotLoosenItsOwnRules(t *testing.T) {
	everything, err := diff.ParseRule("*")
	require.NoError(t, err)
	dataLoss, err := gate.ParseRule("data-loss")
	require.NoError(t, err)
	for name, c := range map[string]struct {
		base, head setting
		holds      func(source.Unit) bool
		// letsThrough says that the finding names the claim.
		letsThrough bool
	}{
		"a new ignore rule waits": {
			head: func(u *source.Unit) { u.Diff.Ignore = []diff.Rule{everything} }, letsThrough: true,
			holds: func(u source.Unit) bool { return len(u.Diff.Ignore) == 0 },
		},
		"a new allow rule counts": {
			head: func(u *source.Unit) { u.Rules.Allowed = gate.Allowed{dataLoss} }, letsThrough: true,
			holds: func(u source.Unit) bool { return len(u.Rules.Allowed) == 1 },
		},
		"a gate stays": {
			base: func(u *source.Unit) { u.Rules.Saved.FailOnAlso = "data-loss" }, letsThrough: true,
			holds: func(u source.Unit) bool { return u.Rules.Saved.FailOnAlso == "data-loss" },
		},
		"a new --suppress waits": {
			head: func(u *source.Unit) { u.Rules.Suppress = []string{"PersistentVolumeClaim"} }, letsThrough: true,
			holds: func(u source.Unit) bool { return len(u.Rules.Suppress) == 0 },
		},
		"a new pattern of lines waits": {
			head: func(u *source.Unit) { u.Rules.SuppressLines = []*regexp.Regexp{regexp.MustCompile("kind")} }, letsThrough: true,
			holds: func(u source.Unit) bool { return len(u.Rules.SuppressLines) == 0 },
		},
		"--no-hooks waits": {
			head: func(u *source.Unit) { u.Flags.NoHooks = true }, holds: func(u source.Unit) bool { return !u.Flags.NoHooks },
		},
		"--show-secrets waits": {
			head: func(u *source.Unit) { u.Diff.Secrets = diff.Show }, holds: func(u source.Unit) bool { return u.Diff.Secrets == diff.Redact },
		},
		"the target version stays": {
			base:  func(u *source.Unit) { u.Flags.Admission.TargetKubeVersion = "1.35" },
			holds: func(u source.Unit) bool { return u.Flags.Admission.TargetKubeVersion == "1.35" },
		},
	} {
		t.Run(name, func(t *testing.T) {
			planned, findings := underBothSides(t, []source.Unit{unit("web", c.base)}, unit("web", c.head))
			assert.True(t, c.holds(planned))
			require.Len(t, findings, 1)
			assert.Equal(t, plan.RulesChanged, findings[0].Code)
			assert.False(t, findings[0].Accepted)
			if c.letsThrough {
				assert.Contains(t, findings[0].Message, "shop/data")
			}

			_, findings = underBothSides(t, []source.Unit{unit("web", c.base, c.head)}, unit("web", c.base, c.head))
			assert.Empty(t, findings, "a rule that both sides have is no edit")
		})
	}
}

func TestANewReleaseKeepsTheRulesThatAllOthersHave(t *testing.T) {
	noHooks := func(u *source.Unit) { u.Flags.NoHooks = true }
	planned, findings := underBothSides(t, []source.Unit{unit("a", noHooks), unit("b", noHooks)}, unit("web", noHooks))
	assert.True(t, planned.Flags.NoHooks)
	assert.Empty(t, findings)

	planned, findings = underBothSides(t, []source.Unit{unit("a", noHooks), unit("b")}, unit("web", noHooks))
	assert.False(t, planned.Flags.NoHooks)
	assert.Contains(t, fmt.Sprint(findings), "--no-hooks")
}
