package run

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// assuming136 is a Helm that knows the version of its own libraries, which a test binary does not.
type assuming136 struct{ byhelm.CommandLine }

func (assuming136) Helm(context.Context, deploy.Caller) (helm.Version, error) {
	version := helm.BuiltIn(4)
	version.KubeClientVersion = "v1.36"
	return version, nil
}

func TestChangesThatOnlyTheClusterKnowsOf(t *testing.T) {
	only := func(condition, document string) string {
		return "\n---\n{{ if " + condition + " }}\n" + document + "{{ end }}"
	}
	const served, other = `(.Capabilities.APIVersions.Has "example.com/v1")`, `(.Capabilities.APIVersions.Has "other.io/v2/Thing")`
	const old = `(semverCompare "<1.36-0" .Capabilities.KubeVersion.Version)`
	one, two := configMap("web", "1"), configMap("web", "2")
	// A side that keeps a value is rendered over its own objects.
	kept := `{{ $v := dig "data" "key" (randAlpha 9) (lookup "v1" "ConfigMap" "shop" "kept") }}` + configMap("kept", "{{ $v }}")
	once := only(`not (lookup "v1" "ConfigMap" "shop" "once")`, configMap("once", "1"))
	anyVersion := func(u *source.Unit) { u.Input.KubeVersion, u.Deployer = "", assuming136{} }
	for name, c := range map[string]struct {
		before, after string
		edit          func(*source.Unit)
		want, says    string
	}{
		"it is switched on":           {one + only("and false "+served, widget), one + only(served, widget), nil, "changed add=one !not-checked", "only if the cluster serves example.com/v1,"},
		"and off":                     {one + only(served, widget), one, nil, "changed remove=one !not-checked", "only if the cluster serves"},
		"the name is built":           {one, one + "\n---\n" + widgetIfServed, nil, "changed add=one !not-checked", "example.com/v1"},
		"one of two answers":          {only(served, widget) + only(other, one), only(served, widget) + only(other, two), nil, "changed change=web !not-checked", "serves other.io/v2,"},
		"both answers":                {only("and "+served+" "+other, one), only("and "+served+" "+other, two), nil, "changed change=web !not-checked", "serves example.com/v1, other.io/v2,"},
		"where it is not served":      {only("not "+served, one), only("not "+served, two), nil, "changed change=web !not-checked", "does not serve example.com/v1"},
		"the user has said yes":       {one, one + only(served, widget), func(u *source.Unit) { u.Input.APIVersions = []string{"example.com/v1"} }, "changed add=one", ""},
		"it is no part of the change": {one + only(served, widget), two + only(served, widget), nil, "changed change=web", ""},
		"it changes either way":       {one + only(served, "# a comment"), two, nil, "changed change=web", ""},
		"beside a kept value":         {kept + only(served, one), kept + only(served, two), nil, "changed change=web !not-checked", "serves example.com/v1,"},
		"which alone is no change":    {kept + only(served, one), kept + "{{/* edited */}}" + only(served, one), nil, "unchanged", ""},
		"one that is made only once":  {once + only(served, one), once + "{{/* edited */}}" + only(served, one), nil, "changed remove=once", ""},
		"an older Kubernetes":         {only(old, one), only(old, two), anyVersion, "changed change=web !not-checked", "hangs on the version of Kubernetes"},
		"the version is given":        {only("not "+old, one), only("not "+old, two), nil, "unchanged", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p, batch := pullRequest(t, []listed{{name: "web", template: c.before, edit: c.edit}}, []listed{{name: "web", template: c.after, edit: c.edit}})
			results, err := p.Batch(t.Context(), batch, BatchOptions{Concurrency: 1})
			require.NoError(t, err)
			require.Equal(t, "web: upgrade "+c.want, summary(results[0]), results[0].Release.Error)
			for _, finding := range results[0].Release.Findings {
				assert.Contains(t, finding.Message, c.says)
			}
		})
	}
}
