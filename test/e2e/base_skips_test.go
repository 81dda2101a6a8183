package e2e

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// checkSkips plans a pull request again with no release skipped for its inputs, and wants the same plan. A run that
// has skipped none would be the same run, so it is not repeated.
func (u *user) checkSkips(words []string, first result) {
	u.t.Helper()
	hasSkipped := strings.Contains(first.stdout, `"sameInputs": true`) || strings.Contains(first.stdout+first.stderr, "not rendered, as the inputs are the same")
	if !slices.Contains(words, "--base") || !hasSkipped {
		return
	}
	if u.site != nil {
		defer u.site.forgetFromNow()()
	}
	words = append(slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "--comment" }), "--output", "plan")
	if !strings.HasPrefix(first.stdout, planStart) {
		first = u.runOnce(words...)
	}
	skipping, whole := u.releasesOf(first), u.releasesOf(u.with("HELM_DIFF_TEST_RENDER_ALL=true").runOnce(words...))
	require.Len(u.t, whole, len(skipping), words)
	for i, release := range skipping {
		want := whole[i]
		assert.False(u.t, want.SameInputs, words)
		if release.SameInputs && slices.Contains(u.unrenderable, release.Name) {
			assert.Equal(u.t, plan.Failed, want.Status, words)
			continue
		}
		if release.SameInputs {
			release, want = verdict(release), verdict(want)
		}
		assert.Equal(u.t, want, release, "skipping releases has changed the plan of %s", words)
	}
}

// verdict leaves out the mark of a skipped release, and what only describes a render: the charts, hooks and notes,
// and the impact, which a note may raise.
func verdict(release plan.Release) plan.Release {
	release.SameInputs, release.From, release.To, release.Hooks, release.Binding = false, nil, nil, nil, nil
	release.Impact, release.ImpactReason = "", ""
	release.Findings = slices.DeleteFunc(release.Findings, func(finding plan.Finding) bool { return finding.Severity == plan.Note })
	return release
}

func (u *user) releasesOf(r result) []plan.Release {
	u.t.Helper()
	read, err := plan.Read(strings.NewReader(r.stdout))
	require.NoError(u.t, err, r)
	return read.Releases
}
