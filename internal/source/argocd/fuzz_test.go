package argocd

import (
	"context"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// FuzzRead puts one text into each kind of file that leads to Applications.
func FuzzRead(f *testing.F) {
	f.Add(app("a", "path: web, helm: {valueFiles: ['*.yaml'], parameters: [{name: a, value: $ARGOCD_APP_NAME}]}"), "helm: {releaseName: b}")
	f.Add(app("a", "path: base, kustomize: {images: ['a=b:*'], replicas: [{name: a, count: 1}]}"), "resources: [../web/values.yaml]")
	f.Add(set("{{.a}}", "goTemplate: true, templatePatch: 'metadata: {finalizers: [a]}', generators: [{matrix: {generators: [{clusters: {}}, "+
		"{git: {repoURL: '"+fleet+"', files: [{path: web/values.yaml}]}}]}}]")["apps/set.yaml"], "[{a: b}]")
	f.Add(set("{{a}}", "generators: [{merge: {mergeKeys: [a], generators: [{list: {elements: [{a: b}]}}, {list: {elementsYaml: '[{a: b}]'}}]}}]")["apps/set.yaml"], "")
	f.Fuzz(func(t *testing.T, declared, other string) {
		// No URL that is made up is ever opened.
		rest := strings.ToLower(strings.ReplaceAll(declared+other, "'"+fleet+"'", ""))
		if slices.ContainsFunc([]string{"//", "@", `\`, "!!", "chart", "github"}, func(word string) bool { return strings.Contains(rest, word) }) {
			t.Skip()
		}
		files{
			"apps/a.yaml": declared, "web/Chart.yaml": chartYAML("web", "1.0.0"), "web/values.yaml": other, "web/.argocd-source.yaml": other,
			"base/kustomization.yaml": other,
		}.write(t)
		all, err := readHere(t, gitops.Reader{Render: func(context.Context, gitops.Entry) ([]*manifest.Object, error) { return nil, nil }})
		for i := 0; err == nil && i < len(all); i++ {
			require.NotEqual(t, all[i].Parts == nil, all[i].Unrenderable == nil, "an entry has either parts or a reason")
			if all[i].Parts != nil {
				_, _ = all[i].Parts(t.Context())
			}
		}
	})
}

func FuzzJsonnetImports(f *testing.F) {
	f.Add(`import /* a */ 'a\'b' + importstr @"c""d" # import "e"`)
	f.Add("|||\n  import 'a'\n||| + import")
	f.Fuzz(func(t *testing.T, text string) {
		assert.LessOrEqual(t, len(importsOf(text)), strings.Count(text, "import"))
	})
}

func FuzzSubstituted(f *testing.F) {
	f.Add("{{ a }}-{{b}}{{")
	f.Add("{{\n}} {{}}")
	f.Fuzz(func(t *testing.T, text string) {
		if result, err := substituted(text, nil); err == nil {
			require.Equal(t, text, result)
		}
	})
}

func FuzzSlugified(f *testing.F) {
	f.Add("Feat/a_really+long", 12, true)
	f.Fuzz(func(t *testing.T, text string, length int, wholeWords bool) {
		slug, err := slugified(length, wholeWords, text)
		require.NoError(t, err)
		if slug != "" {
			require.Empty(t, validation.IsDNS1123Subdomain(slug))
		}
		if length > 0 {
			require.LessOrEqual(t, len(slug), length)
		}
	})
}

func FuzzPathspec(f *testing.F) {
	f.Add("a/*/[!b]?.yaml", "a/b/c/dd.yaml")
	f.Add(":(glob)a/**", "a/b")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		isPlain := !strings.ContainsAny(pattern, `*?[]\\:`) && pattern != "" && pattern == path.Clean(pattern) && pattern != "."
		if matches := pathspecMatcher(pattern)(name); isPlain && utf8.ValidString(name) {
			require.Equal(t, name == pattern || strings.HasPrefix(name, pattern+"/"), matches)
		}
	})
}
