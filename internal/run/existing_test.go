package run

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ages plans a pull request, and returns the code of each finding but restarts, with "old" before those that are not new.
func ages(t *testing.T, before, after []listed) (words string, findings []plan.Finding) {
	p, batch := pullRequest(t, before, after)
	results, err := p.Batch(t.Context(), batch, BatchOptions{Concurrency: 1})
	require.NoError(t, err)
	var all []string
	for _, result := range results {
		require.Empty(t, result.Release.Error)
		for _, finding := range result.Release.Findings {
			if finding.Code != plan.Restarts {
				all, findings = append(all, map[bool]string{true: "old "}[finding.Existing]+string(finding.Code)), append(findings, finding)
			}
		}
	}
	return strings.Join(all, ", "), findings
}

func setting(values ...string) func(*source.Unit) {
	return func(u *source.Unit) { u.Input.Values.Set = values }
}

func TestWhatTheOldSideHasToo(t *testing.T) {
	const (
		random  = "{{ randAlpha 9 }}"
		looks   = `{{ $_ := lookup "v1" "ConfigMap" "shop" "other" }}` + "\n"
		kept    = "{{ dig `data` `key` (randAlpha 9) (lookup `v1` `ConfigMap` `shop` `web`) }}"
		secret  = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: '" + random + "'}\n"
		budget  = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: web}\n"
		service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{port: 80}]}\n"
	)
	one, two := configMap("edited", "1")+"---\n", configMap("edited", "2")+"---\n"
	twice := func(name string) string { return configMap(name, "1") + "---\n" + configMap(name, "2") + "---\n" }
	future := func(u *source.Unit) { u.Input.KubeVersion, u.Flags.Admission.TargetKubeVersion = "1.24.0", "1.25" }
	for name, c := range map[string]struct {
		before, after listed
		want          string
	}{
		"a key that never did anything": {listed{template: one, edit: setting("typo=1")}, listed{template: two, edit: setting("typo=1")}, "old value-unused"},
		"a key that is new":             {listed{template: one}, listed{template: two, edit: setting("typo=1")}, "value-unused"},
		"a new key beside an old one":   {listed{template: one, edit: setting("typo=1")}, listed{template: two, edit: setting("typo=1", "slip=1")}, "value-unused, old value-unused"},
		"a new key in an old table":     {listed{template: one, edit: setting("typo.a=1")}, listed{template: two, edit: setting("typo.a=1", "typo.b=1")}, "value-unused"},
		"a key that is no longer read":  {listed{template: configMap("edited", "{{ .Values.size }}"), edit: setting("size=1")}, listed{template: two, edit: setting("size=1")}, "value-unused"},
		"a duplicate":                   {listed{template: one + twice("a")}, listed{template: two + twice("a")}, "old duplicate"},
		"another duplicate":             {listed{template: twice("a") + configMap("b", "1")}, listed{template: twice("a") + twice("b")}, "old duplicate, duplicate"},
		"a random value":                {listed{template: one + configMap("web", random)}, listed{template: two + configMap("web", random)}, "old unstable-render"},
		"a value becomes random":        {listed{template: configMap("web", "1")}, listed{template: configMap("web", random)}, "unstable-render"},
		"a value is no longer kept":     {listed{template: configMap("web", kept)}, listed{template: configMap("web", random)}, "unstable-render"},
		"a password is drawn anew":      {listed{template: one + secret}, listed{template: two + secret}, "unstable-render"},
		"a lookup":                      {listed{template: looks + one}, listed{template: looks + two}, "old not-checked"},
		"a new lookup":                  {listed{template: one}, listed{template: looks + two}, "not-checked"},
		"a deprecated API":              {listed{template: one + budget, edit: future}, listed{template: two + budget, edit: future}, "old api-deprecated"},
		"a new deprecated API":          {listed{template: one, edit: future}, listed{template: two + budget, edit: future}, "api-deprecated"},
		"a new unknown field":           {listed{template: service}, listed{template: strings.Replace(service, "ports", "made: up, ports", 1)}, "rejected"},
	} {
		t.Run(name, func(t *testing.T) {
			c.before.name, c.after.name = "web", "web"
			got, _ := ages(t, []listed{c.before}, []listed{c.after})
			assert.Equal(t, c.want, got)
		})
	}
}

func TestOnlyNewKeysAreNamedAsNew(t *testing.T) {
	_, findings := ages(t, []listed{{name: "web", edit: setting("typo=1")}}, []listed{{name: "web", edit: setting("typo=1", "slip=1")}})
	require.Len(t, findings, 2)
	assert.Contains(t, findings[0].Message, "You set slip.")
	assert.Contains(t, findings[1].Message, "You set typo.")
}

func TestARenameNeedsMoreThanLikeness(t *testing.T) {
	application := func(name, image string) string {
		return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s}
spec:
  replicas: 2
  selector: {matchLabels: {tier: web}}
  template:
    metadata: {labels: {tier: web}}
    spec: {containers: [{name: app, image: %[2]q, ports: [{containerPort: 80}]}]}
---
%[3]s`, name, image, configMap(name+"-settings", "1"))
	}
	job := func(name string) string {
		return "apiVersion: batch/v1\nkind: Job\nmetadata: {name: " + name + "}\nspec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}\n"
	}
	for name, c := range map[string]struct{ before, after, want string }{
		"another name":              {application("cart", "example.com/cart:1"), application("basket", "mirror.example.com/cart:2"), "renamed, renamed"},
		"another application":       {application("cart", "example.com/cart:1"), application("blog", "example.com/blog:1"), ""},
		"a Job for each version":    {job("migrate-1"), job("migrate-2"), ""},
		"a name that has a hash":    {configMap("web-6ct58987ht", "1"), configMap("web-fk9m2b7d4c", "1"), ""},
		"a name that has no hashes": {configMap("web-settings", "1"), configMap("web-configuration", "1"), "renamed"},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := ages(t, []listed{{name: "web", template: c.before}}, []listed{{name: "web", template: c.after}})
			assert.Equal(t, c.want, got)
		})
	}

	t.Run("one subchart off and another on", func(t *testing.T) {
		switched := func(on string) []listed {
			return []listed{{name: "web", edit: func(u *source.Unit) {
				for _, name := range []string{"cart", "blog"} {
					writeChart(t, "web/charts/"+name, name, "{{ if .Values.on }}\n"+application(name, "nginx")+"{{ end }}")
				}
				u.Input.Values.Set = []string{"cart.on=false", "blog.on=false", on + ".on=true"}
			}}}
		}
		got, _ := ages(t, switched("cart"), switched("blog"))
		assert.Empty(t, got)
	})

	general := func(name, image string) listed {
		return listed{name: name, chart: "general", template: configMap(name, "{{ .Values.image }}{{ .Values.a }}{{ .Values.b }}"), edit: setting("image="+image, "a=1", "b=2")}
	}
	for image, want := range map[string]string{"cart:2": "renamed, orphan", "blog:1": "orphan"} {
		t.Run("a release that runs "+image, func(t *testing.T) {
			got, _ := ages(t, []listed{general("cart", "cart:1")}, []listed{general("other", image)})
			assert.Equal(t, want, got)
		})
	}
}
