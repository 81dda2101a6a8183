package run

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

func TestCommandsOnRecords(t *testing.T) {
	workIn(t)
	server := serve(t,
		revision{name: "web", chart: "web", number: 1, status: "superseded", manifest: configMap("old", "1")},
		revision{name: "web", chart: "web", number: 2, status: "deployed", manifest: configMap("web", "1")},
		revision{name: "twin", chart: "web", number: 1, status: "deployed", manifest: configMap("web", "2")},
		revision{name: "db", chart: "db", number: 1, status: "deployed", manifest: configMap("db", "1")})
	at := func(name string) Target { return Target{Name: name, Namespace: "shop", Cluster: server} }
	number := func(name string, n int) Revision { return Revision{Namespace: "shop", Name: name, Number: n} }
	p, ctx, reads := planner(nil), t.Context(), deploy.Flags{Checks: deploy.Checks{DryRun: deploy.DryRunNone}}
	upgrade := func(target Target) Upgrade {
		unit := byHelm(target, reads)
		unit.Input.Source.Chart = writeChart(t, "web", "web", configMap("web", "3"))
		return Upgrade{Unit: unit}
	}
	for _, c := range []struct {
		want   string
		result Result
	}{
		{"web: upgrade changed change=web", p.Plan(ctx, upgrade(at("web")))},
		{"none: upgrade error", p.Plan(ctx, upgrade(at("none")))},
		{"web: compare changed add=old remove=web !renamed", p.Plan(ctx, Rollback{Target: at("web"), Flags: reads, Revision: Previous})},
		{"web: compare error", p.Plan(ctx, Rollback{Target: at("web"), Flags: reads, Revision: 7})},
		{"web: compare changed remove=old add=web !renamed", p.Plan(ctx, Revisions{Target: at("web"), From: number("web", 1), To: number("web", Latest)})},
		{"web: uninstall changed remove=web", p.Plan(ctx, Uninstall{Target: at("web"), Flags: deploy.Flags{Checks: deploy.Checks{DryRun: deploy.DryRunClient}}})},
		{"none: uninstall error", p.Plan(ctx, Uninstall{Target: at("none"), Flags: reads})},
		{"none: uninstall unchanged", p.Plan(ctx, Uninstall{Target: at("none"), Flags: reads, IgnoreNotFound: true})},
		{"web: compare unchanged", p.Drift(ctx, at("web"))},
		{"db: compare changed remove=db !drift", p.Drifts(ctx, []Target{at("db")}, 1)[0]},
		{"none: compare error", p.Drift(ctx, at("none"))},
		{"twin: compare changed change=web", p.Releases(ctx, Revisions{Target: at("twin"), From: number("web", Latest), To: number("twin", Latest)})},
		{"db: compare error", p.Releases(ctx, Revisions{Target: at("db"), From: number("web", Latest), To: number("db", Latest)})},
	} {
		assert.Equal(t, c.want, summary(c.result), c.result.Release.Error)
	}

	elsewhere := Target{Name: "web", Namespace: "other", Cluster: server}
	assert.Contains(t, p.Failure(ctx, p.Plan(ctx, upgrade(elsewhere))), "did you mean --namespace shop?")
	_, err := p.Installed(ctx, elsewhere)
	assert.ErrorContains(t, err, "the namespace other does not exist")
}

func TestLocal(t *testing.T) {
	workIn(t)
	const template = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {key: '{{ .Values.key }}'}\n"
	chart := func(path string, set ...string) LocalSide {
		return LocalSide{Spec: side.Spec{Source: helm.Source{Chart: path}, Values: helm.Values{Set: set}, KubeVersion: kubeVersion}}
	}
	one, two := writeChart(t, "one", "web", template), writeChart(t, "two", "web", template+"---\n"+configMap("more", "1"))
	write(t, "rendered.yaml", configMap("other", "1"))
	rendered := chart("rendered.yaml")
	rendered.Rendered = true
	for _, c := range []struct {
		old, next LocalSide
		want      string
	}{
		{chart(one, "key=1"), chart(one, "key=1"), "web: compare unchanged"},
		{chart(one, "key=1"), chart(one, "key=2"), "web: compare changed change=web"},
		{chart(one, "key=1"), chart(two, "key=1"), "web: compare changed add=more"},
		{rendered, chart(one, "key=1"), "web: compare changed remove=other add=web !renamed"},
		{chart("./missing"), chart(one), "web: compare error"},
	} {
		result := planner(nil).Plan(t.Context(), Local{Target: target("web"), Old: c.old, New: c.next})
		assert.Equal(t, c.want, summary(result), result.Release.Error)
	}
}
