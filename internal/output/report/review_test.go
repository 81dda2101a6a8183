package report

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func digestFormats() []string { return []string{"review", "markdown", "html"} }

func changing(name string, changes ...plan.Change) plan.Release {
	return plan.Release{Name: name, Namespace: "shop", Status: plan.Changed, Changes: changes}
}

func loss(name string) plan.Finding {
	return plan.Finding{
		Code: plan.DataLoss, Severity: plan.Warning, Object: &plan.Object{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: name},
		Message: "It is deleted.", Fix: "# To keep it:\nkubectl annotate " + name,
	}
}

func TestTheTableGivesWayBeforeAnyFinding(t *testing.T) {
	var releases []plan.Release
	for i := range 500 {
		release := changing(fmt.Sprint("release-", i), changed("v1", "ConfigMap", "a", nil, fields(t, "data: {a: b}")))
		release.Findings = []plan.Finding{loss(fmt.Sprint("claim-", i))}
		releases = append(releases, release)
	}
	for size, claims := range map[int]int{50_000: 500, 20_000: 0} {
		comment := render(t, "markdown", plan.New(releases...), Options{MaxSize: size})
		named, rows := strings.Count(comment, "PersistentVolumeClaim shop/claim-"), strings.Count(comment, "| changed |")
		assert.LessOrEqual(t, len(comment), size)
		assert.Less(t, rows, 500)
		if claims > 0 {
			assert.Equal(t, claims, named)
		} else {
			assert.Zero(t, rows)
			assert.Contains(t, comment, fmt.Sprint("**Left out to fit:** ", 500-named, " warnings"))
		}
	}
}

func TestEqualFindingsAreToldOnce(t *testing.T) {
	release := changing("web")
	for i := range 28 {
		release.Findings = append(release.Findings, loss(fmt.Sprint("claim-", i, ".")))
	}
	p := plan.New(release)
	texts := map[string]string{"stderr": string(Remarks(p, Options{}, true))}
	for _, format := range digestFormats() {
		texts[format] = render(t, format, p, Options{})
	}
	for format, text := range texts {
		assert.Equal(t, 1, strings.Count(text, "It is deleted."), format)
		assert.Equal(t, 1, strings.Count(text, "# To keep it:"), format)
		assert.Contains(t, text, "claim-27.", format)
		assert.Equal(t, format != "review", strings.Contains(text, "kubectl annotate claim-27."), format)
	}
	elements, _ := outline(t, texts["markdown"], true)
	assert.Contains(t, elements, "details>pre", "the long fix is folded")
	assert.Contains(t, elements, "li>details")
	assert.Contains(t, texts["review"], "# 27 more lines to fix it")
}

func TestAcceptedFindingsStayInView(t *testing.T) {
	release := changing("web")
	release.Findings = []plan.Finding{loss("accepted-claim"), loss("other")}
	release.Findings[0].Accepted = true
	p := plan.New(release)
	texts := []string{string(Remarks(p, Options{}, true)), render(t, "diff", p, Options{Findings: true})}
	for _, format := range digestFormats() {
		texts = append(texts, render(t, format, p, Options{}))
	}
	for _, text := range texts {
		assert.Regexp(t, `\(accepted\).*accepted-claim`, text)
		assert.NotRegexp(t, `\(accepted\).*other`, text)
	}
	assert.Contains(t, Summary(p, true), "2 warnings (1 accepted)")
}

func TestQuietReleasesAreOneLine(t *testing.T) {
	p := plan.New(changing("web", changed("v1", "ConfigMap", "a", nil, fields(t, "data: {a: b}"))))
	for i := range 5 {
		p.Releases = append(p.Releases, plan.Release{Name: fmt.Sprint("quiet-", i), Status: plan.Unchanged, SameInputs: i >= 2})
	}
	for _, format := range digestFormats() {
		text := render(t, format, p, Options{})
		assert.Contains(t, text, "1 of 6 releases", format)
		assert.Regexp(t, "2 releases unchanged: .*quiet-0.*quiet-1", text, format)
		assert.Contains(t, text, "3 releases not rendered", format)
		assert.Equal(t, 2, strings.Count(text, "quiet-"), format)
	}
	assert.NotContains(t, render(t, "diff", p, Options{Headings: true}), "quiet-2")
	assert.Contains(t, Summary(p, false), "3 releases not rendered")
}

func TestWhatEnvironmentsShareIsToldOnce(t *testing.T) {
	in := func(environment, replicas string) plan.Release {
		spec := func(image, replicas string) map[string]any {
			return fields(t, "{a: "+image+", b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: 1, i: "+environment+", spec: {replicas: "+replicas+"}}")
		}
		release := changing("web", changed("apps/v1", "Deployment", "web", spec("old-line", "1"), spec("new-line", replicas)))
		release.Environment, release.Namespace, release.Changes[0].Namespace = environment, environment, environment
		return release
	}
	p := plan.New(in("staging", "1"), in("prod", "5"))
	for _, format := range []string{"review", "markdown"} {
		text := render(t, format, p, Options{})
		assert.Equal(t, 1, strings.Count(text, "+ a: new-line"), text)
		assert.Regexp(t, `(?s)staging/web \(staging\).? and .?prod/web \(prod\).*new-line.*prod/web \(prod\).*replicas: 5`, text)
	}
}

func TestAFirstInstallsAccessIsFolded(t *testing.T) {
	role := changed("rbac.authorization.k8s.io/v1", "Role", "reader", nil, fields(t, "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]"))
	release := changing("web", role)
	release.To = &plan.Chart{Name: "shop", Version: "2"}
	assert.Regexp(t, "<details><summary>[^<]*1 RBAC object</summary>\n\n- `Role reader` may now", render(t, "markdown", plan.New(release), Options{}))
	assert.NotContains(t, render(t, "review", plan.New(release), Options{}), "may now")
	release.From = &plan.Chart{Name: "shop", Version: "1"}
	assert.Contains(t, render(t, "review", plan.New(release), Options{}), "Role reader may now get on pods")
}

func TestSummarisedSchemasAreLeftOutFirst(t *testing.T) {
	definition := func(scope, word string) map[string]any {
		properties := map[string]any{}
		for i := range 100 {
			properties[fmt.Sprint("field", i)] = map[string]any{"description": word}
		}
		version := map[string]any{"name": "v1", "served": true, "schema": map[string]any{"openAPIV3Schema": map[string]any{"properties": properties}}}
		return map[string]any{"spec": map[string]any{"scope": scope, "versions": []any{version}}}
	}
	p := plan.New(changing("web", changed("apiextensions.k8s.io/v1", crdKind, "things", definition("Cluster", "old-prose"), definition("Namespaced", "new-prose"))))
	assert.Contains(t, render(t, "markdown", p, Options{}), "new-prose")
	pages, err := Pages(p, Options{MaxSize: 4000, Context: -1}, 5)
	require.NoError(t, err)
	require.Len(t, pages, 1)
	for _, text := range []string{string(pages[0]), render(t, "review", p, Options{})} {
		assert.NotContains(t, text, "new-prose")
		assert.Contains(t, text, "Only descriptions change")
		assert.Contains(t, text, "+   scope: Namespaced", "no summary tells of that")
	}
	assert.Contains(t, string(pages[0]), "**Left out to fit:** 1 CRD schema diff")
}

func TestTheReviewTellsARepeatedHunkOnce(t *testing.T) {
	var changes []plan.Change
	for _, name := range []string{"a", "b", "c"} {
		changes = append(changes, changed("apps/v1", "Deployment", name, fields(t, "spec: {args: [x]}"), fields(t, "spec: {args: [x, --fresh]}")))
	}
	text := render(t, "review", plan.New(changing("web", changes...)), Options{})
	assert.Equal(t, 1, strings.Count(text, "--fresh"))
	assert.Contains(t, text, "change Deployment a, b, c\n")
	assert.Contains(t, text, "Deployment a, b, c: args")
}

func TestTheReviewWrapsSentencesAndNoCommand(t *testing.T) {
	release := changing("web")
	release.Findings = []plan.Finding{loss("claim")}
	release.Findings[0].Message, release.Findings[0].Fix = strings.Repeat("größe ", 30), strings.Repeat("kubectl ", 10)
	text := render(t, "review", plan.New(release), Options{Width: 40})
	assert.Equal(t, 30, strings.Count(text, "größe"))
	for line := range strings.SplitSeq(text, "\n") {
		assert.Equal(t, strings.Contains(line, "kubectl"), utf8.RuneCountInString(line) > 40, line)
	}
}

func TestTwoReleasesFoldOnlyTheirNames(t *testing.T) {
	for before, c := range map[string]struct {
		after  string
		folded bool
	}{
		"web-db.staging.svc": {"shop-db.prod.svc", true},
		"web-nginx":          {"shop-nginx", true},
		"web/web":            {"shop/web", true},
		"webhook":            {"shophook", false},
		"db.prod.svc":        {"db.staging.svc", false},
		"web:1":              {"shop:2", false},
	} {
		release := changing("shop", changed("v1", "ConfigMap", "a", map[string]any{"data": before}, map[string]any{"data": c.after}))
		release.Namespace, release.Why.OldRelease = "prod", &plan.ReleaseID{Name: "web", Namespace: "staging"}
		text := render(t, "review", plan.New(release), Options{})
		assert.Equal(t, c.folded, strings.Contains(text, "name or namespace differs in 1 object"), text)
		assert.Equal(t, !c.folded, strings.Contains(text, "- data: "+before), text)
	}
}
