package helmfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byhelmfile "github.com/helm-diff2/helm-diff2/internal/deploy/helmfile"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

func TestOnlyEnabledReleasesAreUninstalled(t *testing.T) {
	states, err := parseStates([]byte(`---
#  Source: /platform/helmfile.yaml

environments: {prod: {kubeContext: east}}
helmDefaults: {diffArgs: [--fail-on warning], suppressOutputLineRegex: [a]}
releases:
  - {name: plain, installed: false, suppressDiff: true}
  - {name: nested, installed: false, condition: a.b.enabled, kubeContext: west, suppressOutputLineRegex: [b]}
  - {name: literal, installed: false, condition: "true"}
  - {name: disabled, installed: false, condition: a.enabled}
  - {name: text, installed: false, condition: c.enabled}
  - {name: skipped, condition: a.enabled}
renderedvalues: {a: {enabled: false, b: {enabled: true}}, c: {enabled: "true"}}
`), "prod")
	require.NoError(t, err)
	releases, err := Options{}.join(states, nil, false)
	require.NoError(t, err)
	uninstall := func(name, context, pattern string, more ...string) source.Release {
		args := []string{"--kube-context", context, "--suppress-output-line-regex", pattern, "--fail-on", "warning"}
		return source.Release{Name: name, Absent: true, Dir: "/platform", Args: append(args, more...), Wrapper: byhelmfile.Settings{}}
	}
	assert.Equal(t, []source.Release{uninstall("plain", "east", "a", "--suppress=*"), uninstall("nested", "west", "b"), uninstall("literal", "east", "a")}, releases)
}
