package run

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

func TestOneReleaseBreaksAnother(t *testing.T) {
	const (
		service = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}"
		ingress = "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: front}, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}"
		route   = "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: front}, spec: {rules: [{backendRefs: [{namespace: shop, name: web, port: 80}]}]}}"
		pods    = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}]}}}}`
	)
	a := func(template string) listed { return listed{name: "a", template: template} }
	b := func(template string, needs ...int) listed { return listed{name: "b", template: template, needs: needs} }
	otherPort := func(document string) string { return strings.ReplaceAll(document, "80", "81") }
	edge, staging, sync := b(route), b(ingress), listed{name: "b", edit: synced(ingress)}
	edge.edit, staging.edit = func(u *source.Unit) { u.Namespace = "edge" }, func(u *source.Unit) { u.Environment = "staging" }
	for name, c := range map[string]struct {
		before, after []listed
		want          string
	}{
		"a skipped release's route":  {[]listed{a(service), b(ingress)}, []listed{a(otherPort(service)), b(ingress)}, "a: upgrade changed change=web !broken-route"},
		"a skipped sync's":           {[]listed{a(service), sync}, []listed{a(otherPort(service)), sync}, "a: upgrade changed change=web !broken-route"},
		"in another namespace":       {[]listed{a(service), edge}, []listed{a(otherPort(service)), edge}, "a: upgrade changed change=web !broken-route"},
		"in another environment":     {[]listed{a(service), staging}, []listed{a(otherPort(service)), staging}, "a: upgrade changed change=web"},
		"one that leaves the list":   {[]listed{a(service), b(ingress)}, []listed{a(otherPort(service))}, "a: upgrade changed change=web !broken-route"},
		"the route follows":          {[]listed{a(service), b(ingress)}, []listed{a(otherPort(service)), b(otherPort(ingress))}, "a: upgrade changed change=web"},
		"the Service moves":          {[]listed{a(service), b(ingress)}, []listed{a(""), b(ingress + "\n---\n" + service)}, "a: upgrade changed remove=web"},
		"an uninstall":               {[]listed{a(pods), b(service)}, []listed{{name: "a", absent: true}, b(service)}, "a: uninstall changed remove=web !no-endpoints"},
		"its pods read what changes": {[]listed{a(configMap("settings", "1")), b(pods, 0)}, []listed{a(configMap("settings", "2")), b(pods, 0)}, "a: upgrade changed change=settings !stale-config"},
	} {
		t.Run(name, func(t *testing.T) {
			p, batch := pullRequest(t, c.before, c.after)
			for _, renderAll := range []bool{false, true} {
				assert.Equal(t, c.want, summaries(t, p, batch, BatchOptions{RenderAll: renderAll})[0])
			}
		})
	}
}

func TestSkippedReleasesAreRenderedOnlyOnASuspicion(t *testing.T) {
	const web = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: {type: Recreate}, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web, version: v1}}, spec: {containers: [{name: web, image: "web:v1"}]}}}}`
	// That it fails to render is what shows that it was asked.
	other := listed{name: "b", template: broken}
	for edit, want := range map[[2]string]string{
		{"v1\"", "v2\""}:         "a: upgrade changed change=web !downtime !restarts",
		{"n: v1}", "n: v2}"}:     "a: upgrade changed change=web !downtime !restarts",
		{"port: 80", "port: 81"}: "a: upgrade changed change=web !not-checked",
	} {
		p, batch := pullRequest(t, []listed{{name: "a", template: web}, other}, []listed{{name: "a", template: strings.ReplaceAll(web, edit[0], edit[1])}, other})
		assert.Equal(t, []string{want, "b: upgrade unchanged skipped"}, summaries(t, p, batch, BatchOptions{}))
	}
}
