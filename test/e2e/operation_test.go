package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// operationCase is an operation in which one write bears on another. The real Helm must fail exactly if the
// plan has a blocker. @PORT@ and @ADDRESS@ stand for a node port and a cluster address of the case's own.
type operationCase struct {
	name     string
	onlyHelm int
	// first runs before the install of old, and setup after it. Without old there is no release.
	first, setup string
	old, new     []string
	files        map[string]string
	// command is `upgrade r new --install` if it is empty. planFlags are for the plan alone.
	command, planFlags string
	// blockers and warnings hold codes, and says is a pattern for the findings' JSON.
	blockers, warnings, says string
	// races says that the real Helm may go either way. meanwhile runs beside it.
	races     bool
	meanwhile string
	// fixable says that Helm passes once the fixes are pasted, and after must pass then.
	fixable bool
	after   string
}

func TestOperation(t *testing.T) {
	t.Parallel()
	for _, c := range slices.Concat(releaseCases(), collisionCases(), allocationCases(), earlierWriteCases(), permissionCases(), undoCases(), readerCases()) {
		for _, helm := range []helmProgram{world.helm3, world.helm4} {
			if c.onlyHelm == 0 || c.onlyHelm == helm.major {
				t.Run(c.name+"/"+helm.String(), func(t *testing.T) {
					t.Parallel()
					c.run(t, newUser(t, helm))
				})
			}
		}
	}
}

// freePort returns a node port that no other test has. No test lets the server pick one.
func freePort() int { return 30000 + int(world.ports.Add(1)) }

func (c operationCase) run(t *testing.T, u *user) {
	own := strings.NewReplacer("@NS@", u.namespace, "@PORT@", fmt.Sprint(freePort()), "@PORT2@", fmt.Sprint(freePort()),
		"@ADDRESS@", fmt.Sprint("10.96.0.", 2+world.addresses.Add(1)))
	u.chart("old", own.Replace(strings.Join(c.old, "\n---\n")))
	u.chart("new", own.Replace(strings.Join(c.new, "\n---\n")))
	u.write("crd.yaml", definition)
	for name, text := range c.files {
		u.write(name, own.Replace(text))
	}
	script := func(text string) {
		if text != "" {
			r := u.shell(own.Replace(text))
			require.Zero(t, r.status, "%s\n%s", text, r)
		}
	}
	u.must("kubectl", "-n", u.namespace, "create", "serviceaccount", "job")
	script(c.first)
	if c.old != nil {
		u.must("helm", "install", "r", "old")
	}
	script(c.setup)
	command := strings.Fields(own.Replace(c.command))
	if c.command == "" {
		command = []string{"upgrade", "r", "new", "--install"}
	}
	planned := u.plan(slices.Concat(command, strings.Fields(own.Replace(c.planFlags)), []string{"--fail-on", "blocker"})...)
	findings := asJSON(planned.Findings)
	require.ElementsMatch(t, strings.Fields(c.blockers), codes(planned, plan.Blocker), findings)
	require.ElementsMatch(t, strings.Fields(c.warnings), codes(planned, plan.Warning), findings)
	require.Regexp(t, own.Replace(c.says), findings)
	if c.races {
		return
	}
	helm := "helm " + strings.Join(command, " ")
	actual := u.shell(c.meanwhile + "\n" + helm)
	require.Equal(t, c.blockers != "", actual.status != 0, "%s\n%s", actual, findings)
	if c.fixable {
		for _, finding := range planned.Findings {
			fixed := u.run("bash", "-euo", "pipefail", "-c", finding.Fix)
			require.Zero(t, fixed.status, "%s\n%s", finding.Fix, fixed)
		}
		script(helm)
	}
	script(c.after)
}
