package flux

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// files is a repository whose cluster's folder is "cluster".
type files map[string]string

func (f files) write(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range f {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func (f files) with(more files) files {
	all := files{}
	for _, part := range []files{f, more} {
		for name, text := range part {
			all[name] = text
		}
	}
	return all
}

// readIn reads the working folder.
func readIn(t testing.TB, live gitops.Live, sources ...string) ([]gitops.Entry, error) {
	remotes, err := gitops.NewRemotes(sources, func() (string, error) { return t.TempDir(), nil })
	require.NoError(t, err)
	repositories, err := remotes.Side(t.Context(), source.Checkout{}, "cluster")
	require.NoError(t, err)
	return Read(t.Context(), gitops.Reader{Repositories: repositories, Live: live}, repositories.Start)
}

// entries are by "Kind name" of their objects.
type entries map[string]gitops.Entry

func (f files) read(t *testing.T, live gitops.Live, sources ...string) entries {
	t.Helper()
	t.Chdir(f.write(t))
	all, err := readIn(t, live, sources...)
	require.NoError(t, err)
	byName := entries{}
	for _, entry := range all {
		byName[entry.Object.Kind+" "+entry.Object.Name] = entry
	}
	require.Len(t, byName, len(all))
	return byName
}

func (e entries) part(t *testing.T, name string) gitops.Part {
	t.Helper()
	require.Contains(t, e, name)
	require.NoError(t, e[name].Unrenderable)
	parts, err := e[name].Parts(t.Context())
	require.NoError(t, err)
	require.Len(t, parts, 1)
	return parts[0]
}

// chart returns that of the release web.
func (e entries) chart(t *testing.T) *gitops.Chart {
	t.Helper()
	return e.part(t, "HelmRelease web").Chart
}

// objects returns those of a Kustomization by "Kind name".
func (e entries) objects(t *testing.T, name string) map[string]map[string]any {
	t.Helper()
	return objectsOf(t, e.part(t, "Kustomization "+name).Manifests)
}

func objectsOf(t *testing.T, stream string) map[string]map[string]any {
	objects := map[string]map[string]any{}
	for document := range strings.SplitSeq("\n"+stream, "\n---\n") {
		if fields := parse(t, document+"\n"); fields != nil {
			objects[fieldpath.Get[string](fields, "kind")+" "+fieldpath.Get[string](fields, "metadata", "name")] = fields
		}
	}
	return objects
}

func parse(t *testing.T, text string) (fields map[string]any) {
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields))
	return fields
}

func unchecked(entry gitops.Entry) (text string) {
	for _, u := range entry.Unchecked {
		text += u.Message + "\n"
	}
	return text
}

// declare writes an object of the namespace flux-system.
func declare(kind, name, rest string) string {
	return "---\napiVersion: " + apiVersionOf(kind) + "\nkind: " + kind + "\nmetadata: {name: " + name + ", namespace: flux-system}\n" + rest + "\n"
}

// applying writes a Kustomization for the folder of its name. spec is in flow style, without the braces.
func applying(name, spec string) string {
	return declare(kindKustomization, name, "spec: {path: ./"+name+", sourceRef: {kind: GitRepository, name: flux-system}, "+spec+"}")
}

// releasing writes a HelmRelease of a chart in the HelmRepository charts.
func releasing(name, spec string) string {
	return declare(kindHelmRelease, name, "spec: {chart: {spec: {chart: web, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}, "+spec+"}")
}

func chartRepository() string {
	return declare(kindHelmRepository, "charts", "spec: {url: 'https://charts.example.com'}")
}

// cluster holds the documents of a stream.
type cluster []map[string]any

func clusterOf(t *testing.T, stream string) (c cluster) {
	for _, fields := range objectsOf(t, stream) {
		c = append(c, fields)
	}
	return c
}

func (c cluster) Get(_ context.Context, _, kind, namespace, name string) (map[string]any, error) {
	for _, fields := range c {
		if keyOf("", fields) == (key{kind: kind, namespace: namespace, name: name}) {
			return fields, nil
		}
	}
	return nil, nil
}

func (c cluster) List(_ context.Context, _, kind, _, _ string) (all []map[string]any, _ error) {
	for _, fields := range c {
		if fields["kind"] == kind {
			all = append(all, fields)
		}
	}
	return all, nil
}
