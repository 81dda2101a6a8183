package list_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/list"
)

const text = `releases:
  - {name: a, namespace: one, chart: ./a, version: 1.10}
  - {name: a, namespace: two, chart: ./a}
  - {name: b, namespace: two, chart: repo/b, needs: [a, one/a], values: [b.yaml]}
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	dir := t.TempDir()
	want := []source.Release{
		{Name: "a", Chart: "./a", Dir: dir, Args: []string{"--namespace=one", "--version=1.10"}},
		{Name: "a", Chart: "./a", Dir: dir, Args: []string{"--namespace=two"}},
		{Name: "b", Chart: "repo/b", Dir: dir, Args: []string{"--namespace=two", "--values=b.yaml"}, Needs: []int{1, 0}},
	}
	for name, text := range map[string]string{
		"clean":        text,
		"CRLF and BOM": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"documents":    "--- # first\n# nothing\n---\n" + strings.Replace(text, "  - {name: b", "---\n---\nreleases:\n  - {name: b", 1) + "---\n",
		"anchors":      "anchors: [&two {namespace: two}]\n" + strings.ReplaceAll(text, "namespace: two", "<<: *two"),
	} {
		path := filepath.Join(dir, "list.yaml")
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		releases, err := list.Read(path)
		require.NoError(t, err, name)
		assert.Equal(t, want, releases, name)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, message := range map[string]string{
		"# empty": "lists 0 releases", "releases: [{name: a, chrt: b}]": "chrt", "releases: [{name: a}]": "needs a name and a chart",
		text + "  - {name: c, chart: c, needs: [a]}": "fits several", text + "  - {name: c, chart: c, needs: [three/a]}": `needs "three/a"`,
	} {
		_, err := list.Parse(text, ".")
		assert.ErrorContains(t, err, message)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(text)
	f.Add("anchors: &a [*a]\nreleases: [{name: a, installed: false, needs: [a]}]")
	f.Fuzz(func(t *testing.T, text string) {
		releases, _ := list.Parse(text, ".")
		for _, release := range releases {
			require.NotEmpty(t, release.Name)
			for _, need := range release.Needs {
				require.Less(t, need, len(releases))
			}
		}
	})
}
