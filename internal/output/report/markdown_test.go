package report

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func render(t *testing.T, name string, p plan.Plan, options Options) string {
	t.Helper()
	format, err := Named(name)
	require.NoError(t, err)
	options.Context, options.MaxSize = -1, cmp.Or(options.MaxSize, 65536)
	text, err := format.Render(p, options)
	require.NoError(t, err)
	return string(text)
}

func changed(apiVersion, kind, name string, before, after map[string]any) plan.Change {
	whole := func(fields map[string]any) map[string]any {
		object := map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": map[string]any{"name": name}}
		maps.Copy(object, fields)
		return object
	}
	return plan.Change{
		Action: plan.Update, Object: plan.Object{APIVersion: apiVersion, Kind: kind, Name: name}, Before: whole(before), After: whole(after),
		BeforeText: manifest.Format(whole(before)), AfterText: manifest.Format(whole(after)),
	}
}

func fields(t *testing.T, text string) (decoded map[string]any) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &decoded))
	return decoded
}

// planWith has the text in every place that a chart or a cluster can fill.
func planWith(text string) plan.Plan {
	object := &plan.Object{Kind: text, Namespace: text, Name: text}
	release := plan.Release{
		Name: text, Namespace: text, Status: plan.Blocked, From: &plan.Chart{Name: text, Version: "1" + text}, To: &plan.Chart{Name: text, Version: "2" + text},
		Hooks: []plan.Hook{{Event: text, Kind: text, Name: text}},
		Why: plan.Why{
			Values: []plan.ValueChange{{Key: text, Action: plan.Add}}, Defaults: []plan.DefaultChange{{Key: text, Before: text, After: []any{text}}},
			Changelogs: []plan.Changelog{{Chart: text, Version: text, Entries: []plan.ChangelogEntry{{Kind: "x" + text, Description: text}}}},
		},
		Changes: []plan.Change{
			{Action: plan.Remove, Cause: plan.ByBoth, Object: *object, BeforeText: text},
			changed("rbac.authorization.k8s.io/v1", "Role", text, nil, map[string]any{"rules": []any{map[string]any{"apiGroups": []any{text}, "resources": []any{text}, "verbs": []any{text}}}}),
		},
		Findings: []plan.Finding{
			{Code: plan.Rejected, Severity: plan.Blocker, Object: object, Message: "Because " + text, Fix: "x " + text},
			{Code: plan.Restarts, Severity: plan.Note, Object: object},
		},
	}
	for i := range digest.ManyObjects {
		side := func(mark string) map[string]any {
			return map[string]any{"spec": map[string]any{"image": mark + text, "labels": map[string]any{text: mark + text}}}
		}
		release.Changes = append(release.Changes, changed("v1", "Pod", fmt.Sprint(i, text), side("a"), side("b")))
	}
	return plan.New(release, plan.Release{Name: "2" + text, Status: plan.Failed, Error: "x " + text})
}

// outline returns the page's elements but for code, and the text that stands outside code.
func outline(t *testing.T, page string, markdown bool) (elements []string, prose string) {
	t.Helper()
	ofText := []string{"code", "mark", "ins", "del", "div", "hr"}
	if markdown {
		ofText = ofText[:1]
		var converted strings.Builder
		require.NoError(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe())).Convert([]byte(page), &converted))
		page = converted.String()
	}
	root, err := html.Parse(strings.NewReader(page))
	require.NoError(t, err)
	for node := range root.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "code" {
			prose += node.Data
		} else if node.Type != html.TextNode && !slices.Contains(ofText, node.Data) {
			elements = append(elements, node.Parent.Data+">"+node.Data)
		}
	}
	return elements, prose
}

func TestChartTextStaysText(t *testing.T) {
	pieces := []string{
		"`", "```", "````", "~~~", "</details>", "</code>", "<script>", "<!--", "-->", "|", `\`, `\|`, "@someone", "#12", "**", "_", "[a](b)", "![a](b)", "https://example.com",
		"www.example.com", "\n", "\r", "\n\n", "\n# ", "\n- ", "\n/close", " ", "    ", "\x1b[2J", "\u009b", "\u202e", "&amp;", ":tada:", "$x$", "é", "word", ".", ",", "(", ")",
	}
	random := rand.New(rand.NewPCG(5, 5))
	wantMarkdown, _ := outline(t, render(t, "markdown", planWith("plain"), Options{}), true)
	wantHTML, _ := outline(t, render(t, "html", planWith("plain"), Options{}), false)
	for range 300 {
		text := ""
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		p := planWith(text)
		comment := render(t, "markdown", p, Options{})
		elements, prose := outline(t, comment, true)
		require.Equal(t, wantMarkdown, elements, "%q\n%s", text, comment)
		require.NotRegexp(t, `@|#1|example|:tada:|\$`, prose, "%q", text)
		require.NotRegexp(t, `(?m)^/`, comment, "GitLab would run it")
		elements, _ = outline(t, render(t, "html", p, Options{}), false)
		require.Equal(t, wantHTML, elements, "%q", text)
		for _, shown := range []string{
			comment, render(t, "review", p, Options{}), render(t, "unified", p, Options{}),
			render(t, "diff", p, Options{Findings: true, Headings: true}), render(t, "simple", p, Options{}), string(Remarks(p, Options{}, true)),
		} {
			require.NotRegexp(t, "[\x1b\u009b\u202e]|\r[^\n]", shown, "%q", text)
		}
	}
}

func TestItAlwaysFits(t *testing.T) {
	large := func(mark string) map[string]any {
		return map[string]any{"spec": strings.Repeat("größe "+mark+"\n", 400)}
	}
	var releases []plan.Release
	for i := range 50 {
		releases = append(releases, plan.Release{Name: fmt.Sprint("r", i), Status: plan.Changed, Changes: []plan.Change{
			changed("apiextensions.k8s.io/v1", "CustomResourceDefinition", "a", large("a"), large(fmt.Sprint("b", i))),
			changed("apps/v1", "Deployment", "b", large("a"), large(fmt.Sprint("b", i))),
		}})
	}
	releases[49].Status, releases[49].Findings = plan.Blocked, []plan.Finding{{Code: plan.NotOwned, Severity: plan.Blocker, Message: "The last word."}}
	for size := MinSize; size < 900_000; size = size*3/2 + 1 {
		comment := render(t, "markdown", plan.New(releases...), Options{MaxSize: size})
		require.LessOrEqual(t, len(comment), size)
		require.True(t, utf8.ValidString(comment))
		require.Contains(t, comment, "100 to change; 1 blocker")
		require.Contains(t, comment, "The last word.")
		elements, prose := outline(t, comment, true)
		require.Contains(t, prose, "Left out to fit", "a fence or a fold is left open")
		require.Equal(t, "blockquote>p", elements[len(elements)-2])
		require.Contains(t, elements, "body>blockquote")
		if strings.Contains(comment, "<code>CustomResourceDefinition") {
			require.Equal(t, 50, strings.Count(comment, "<code>Deployment"), "CRDs go before workloads")
		}
	}
}

func TestWhatIsVisibleUnfolded(t *testing.T) {
	definition := func(version, properties string) map[string]any {
		return fields(t, "spec: {versions: [{name: "+version+", served: true}, {name: v1, served: true, schema: {openAPIV3Schema: {properties: {spec: {properties: "+properties+"}}}}}]}")
	}
	rule := func(verbs string) map[string]any {
		return fields(t, `rules: [{apiGroups: [apps], resources: [deployments], verbs: `+verbs+`}]`)
	}
	release := plan.Release{Name: "r", Status: plan.Changed, Hooks: []plan.Hook{{Event: "pre-upgrade", Kind: "Job", Name: "migrate"}}, Changes: []plan.Change{
		changed("apiextensions.k8s.io/v1", "CustomResourceDefinition", "things", definition("v1beta1", "{old: {}}"), definition("v2", "{fresh: {properties: {inner: {}}}}")),
		changed("rbac.authorization.k8s.io/v1", "Role", "wider", rule("[get]"), rule("[get, delete]")),
		changed("rbac.authorization.k8s.io/v1", "Role", "narrower", rule("['*']"), rule("[get]")),
	}}
	for i := range 8 {
		labelled := func(version string) map[string]any { return fields(t, "metadata: {labels: {chart: "+version+"}}") }
		release.Changes = append(release.Changes, changed("v1", "Service", fmt.Sprint("s", i), labelled("a-1"), labelled("a-2")))
	}
	comment := render(t, "markdown", plan.New(release), Options{})
	unfolded, _, _ := strings.Cut(comment, "<details>")
	for _, line := range []string{
		"- `pre-upgrade`: `Job migrate`", "- `Role wider` may now `delete` on `deployments.apps`", "- Label `chart`: `a-1` → `a-2`, in 8 objects",
		"**loses** 1 version (`v1beta1`); gains 1 version (`v2`); `v1` **loses** 1 field (`spec.old`); `v1` gains 1 field (`spec.fresh`)",
	} {
		assert.Contains(t, unfolded, line)
	}
	assert.NotContains(t, unfolded, "narrower` may")
	assert.Equal(t, 1, strings.Count(comment, "a-2"))
}
