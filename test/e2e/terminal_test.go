package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATerminalGetsTheReviewUnlessSomethingElseIsAsked(t *testing.T) {
	t.Parallel()
	const helmDiffs = "has been added:"
	u := newUser(t, world.helm4)
	u.chart("old", configMap)
	u.chart("new", configMap, extraMap)
	assert.Equal(t, u.onTerminal("diff2", "local", "old", "new", "-o", "review"), u.onTerminal("helm", "diff2", "local", "old", "new"))
	assert.Contains(t, u.must("diff2", "local", "old", "new"), helmDiffs)
	assert.Contains(t, u.onTerminal("diff2", "local", "old", "new", "-C", "3"), helmDiffs)
	for _, variable := range []string{"HELM_DIFF_OUTPUT=diff", "HELM_PLUGIN_NAME=diff"} {
		assert.Contains(t, u.with(variable).onTerminal("diff2", "local", "old", "new"), helmDiffs)
	}
}

func TestATerminalsLastScreenHasTheFindingsAndTheVerdict(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("old", configMap, claim)
	u.chart("new", edit(configMap, "blue", `"`+strings.Repeat(`line\n`, 100)+`"`), deployment, service)
	lines := strings.Split(u.onTerminal("diff2", "local", "old", "new"), "\n")
	assert.Regexp(t, `(?s)data-loss.*Changes.*impact: review`, strings.Join(lines[len(lines)-24:], "\n"))
}
