package argocd

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	batch "github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const fleet = "https://git.example.com/fleet"

// files is a repository, which stands in for fleet. Its folder packaged/ stands in for a chart repository.
type files map[string]string

func (f files) with(more files) files {
	f = maps.Clone(f)
	maps.Copy(f, more)
	return f
}

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range f.with(files{"packaged/README": ""}) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	t.Chdir(dir)
	return dir
}

func readHere(t testing.TB, reader gitops.Reader) ([]gitops.Entry, error) {
	return readWith(t, reader, Options{}, "apps")
}

func readWith(t testing.TB, reader gitops.Reader, options Options, path string) ([]gitops.Entry, error) {
	private := t.TempDir()
	remotes, err := gitops.NewRemotes([]string{fleet + "=.", "https://charts.example.com=packaged"}, func() (string, error) { return private, nil })
	require.NoError(t, err)
	reader.Repositories, err = remotes.Side(t.Context(), batch.Checkout{}, path)
	require.NoError(t, err)
	return options.Read(t.Context(), reader, reader.Repositories.Start)
}

type entries map[string]gitops.Entry

func (f files) read(t *testing.T) entries {
	t.Helper()
	f.write(t)
	all, err := readHere(t, gitops.Reader{})
	require.NoError(t, err)
	byName := entries{}
	for _, entry := range all {
		byName[entry.Object.Name] = entry
	}
	return byName
}

func (f files) refusal(t *testing.T) error {
	f.write(t)
	_, err := readHere(t, gitops.Reader{})
	return err
}

func (e entries) names() []string { return slices.Sorted(maps.Keys(e)) }

func (e entries) part(t *testing.T, name string) gitops.Part {
	t.Helper()
	require.NoError(t, e[name].Unrenderable)
	parts, err := e[name].Parts(t.Context())
	require.NoError(t, err)
	return parts[0]
}

func parsed(t *testing.T, stream string) []*manifest.Object {
	objects, err := manifest.Parse(stream, manifest.Options{NoHooks: true, Namespace: "web"})
	require.NoError(t, err)
	return objects
}

func namesOf(objects []*manifest.Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return names
}

func declare(kind, name, rest string) string {
	return fmt.Sprintf("---\napiVersion: argoproj.io/v1alpha1\nkind: %s\nmetadata: {name: %s, namespace: argocd}\n%s\n", kind, name, rest)
}

// app declares one with a source of fleet.
func app(name, source string) string {
	return declare("Application", name, "spec:\n  destination: {name: in-cluster, namespace: web}\n  source: {repoURL: '"+fleet+"', "+source+"}")
}

func object(kind, name string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: %s\nmetadata: {name: %s}\n", kind, name)
}

func chartYAML(name, version string) string {
	return fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", name, version)
}

func BenchmarkRead(b *testing.B) {
	repository := files{"web/Chart.yaml": chartYAML("web", "1.0.0")}
	for i := range 500 {
		name := fmt.Sprint("web-", i)
		repository["apps/"+name+".yaml"], repository["values/"+name+".yaml"] = app(name, "path: web, helm: {valueFiles: [/values/"+name+".yaml]}"), "a: 1"
	}
	repository.write(b)
	for b.Loop() {
		all, err := readHere(b, gitops.Reader{})
		require.NoError(b, err)
		require.Len(b, all, 500)
	}
}
