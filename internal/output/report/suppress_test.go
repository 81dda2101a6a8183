package report

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestNamesKind(t *testing.T) {
	for name, kind := range map[string]string{"configmap": "ConfigMap", "ingresses": "Ingress", "NetworkPolicies": "NetworkPolicy", "*": "Job"} {
		assert.True(t, NamesKind(name, kind), name)
	}
	assert.False(t, NamesKind("Secret", "SealedSecret"))
}

func TestSuppressedLinesLeaveTheFields(t *testing.T) {
	parsed := func(text string) (fields map[string]any) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &fields))
		return fields
	}
	options := Options{SuppressLines: []*regexp.Regexp{regexp.MustCompile("hide")}}
	for text, want := range map[string]string{
		"a: hide\nb: 1":                          "{b: 1}",
		"a: 1\n# hide\nb: 2":                     "{a: 1, b: 2}",
		"a: {b: hide, c: 1}\nd: 1":               "{d: 1}",
		"a:\n- hide\n- b":                        "{a: [null, b]}",
		"a: |\n  one\n  hide\n  # hide\nb: 1":    `{a: "one\n", b: 1}`,
		"a: one\n  hide\nb: 1":                   "{b: 1}",
		"a: &x\n  b: hide\n  c: 1\nd:\n  <<: *x": "{a: {c: 1}, d: {c: 1}}",
		"hide:\n  a: 1":                          "{hide: {a: 1}}",
		"hide:\n  text\nb: 1":                    "{b: 1}",
		"on: hide\nb: 1":                         "{b: 1}",
	} {
		fields := parsed(text)
		change := options.Suppressed(plan.Release{Changes: []plan.Change{{After: fields, AfterText: text}}}).Changes[0]
		assert.Equal(t, parsed(want), change.After, text)
		assert.NotContains(t, change.AfterText, "hide")
		assert.True(t, change.LinesSuppressed)
		assert.Equal(t, parsed(text), fields, "the plan itself is not changed")
	}
}
