package e2e

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestEveryFlagOfHelmUpgradeIsTaken reads the flags off the real help, and gives each a value of its type.
func TestEveryFlagOfHelmUpgradeIsTaken(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		samples := map[string]string{"output": "json", "dry-run": "server", "server-side": "auto", "color": "never", "colour": "never", "timeout": "1m", "labels": "a=b"}
		flags := regexp.MustCompile(`(?m)^  (?:-(\w), |    )--([a-z-]+)( \S+)?  `).FindAllStringSubmatch(u.must("helm", "upgrade", "--help"), -1)
		require.Greater(t, len(flags), 60)
		line := []string{"diff2", "upgrade", "r", "app"}
		for _, flag := range flags {
			short, name, value := flag[1], flag[2], "="+cmp.Or(samples[flag[2]], "1")
			if flag[3] == "" {
				value = ""
			}
			if line = append(line, "--"+name+value); short != "" {
				line = append(line, "-"+short+value)
			}
		}
		// --help is among them, so the line is parsed and not run.
		assert.Contains(t, u.must(line...), "Usage:")
		u.expect(1, append(line, "--made-up")...)

		u.chart("app", configMap)
		deploy := "upgrade r app --install --atomic --wait --timeout 2m --create-namespace --history-max 3 --description text -l a=b --cleanup-on-fail"
		u.expect(2, strings.Fields("helm diff2 "+deploy+" --detailed-exitcode")...)
		u.must(strings.Fields("helm " + deploy)...)
		u.must(strings.Fields("helm diff2 " + deploy + " --detailed-exitcode")...)
	})
}

// TestOldestHelm tries the oldest Helm that the README claims.
func TestOldestHelm(t *testing.T) {
	t.Parallel()
	u := newUser(t, helmProgram{3, need(t, os.Getenv("DIFF2_OLDEST_HELM"))})
	require.Contains(t, u.must("helm", "version"), "v3.18.")
	u.chart("old", deployment)
	u.chart("new", edit(deployment, "web:1", "web:2"))
	u.must("helm", "install", "r", "old")
	u.expect(2, "helm", "diff2", "upgrade", "r", "new", "--detailed-exitcode", "--three-way-merge")
	u.must("helm", "upgrade", "r", "new")
	u.must("helm", "diff2", "upgrade", "r", "new", "--detailed-exitcode")
}

// TestShimIsAskedEachTime has a version manager's shim change its Helm between two runs.
func TestShimIsAskedEachTime(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm4)
	u.chart("app", edit(configMap, "blue", "{{ .Capabilities.HelmVersion.Version }}"))
	u.write("shim", "#!/bin/sh\nexec \"$REAL\" \"$@\"\n")
	for _, helm := range []helmProgram{world.helm3, world.helm4} {
		shown := u.with("HELM_BIN=./shim", "REAL="+helm.path).must("diff2", "upgrade", "r", "app", "--dry-run")
		assert.Contains(t, shown, fmt.Sprintf("colour: v%d.", helm.major))
	}
	u.write("shim", "#!/bin/sh\necho 'version.BuildInfo{Version:\"v4.99.0\"}'\n")
	assert.Contains(t, u.with("HELM_BIN=./shim").expect(3, "diff2", "upgrade", "r", "app", "--dry-run", "--fail-on", "warning").stderr, "Helm v4.99.0 is newer")
}
