package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// TestChartsOfOneNameAreKeptApart has several repositories serve app-1.0.0.tgz, each with its own content.
func TestChartsOfOneNameAreKeptApart(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3)
	site := httptest.NewServer(http.FileServer(http.Dir(u.dir)))
	defer site.Close()
	list := "releases:\n"
	for _, name := range strings.Fields("red green pink olive") {
		u.chart("source", edit(configMap, "blue", name))
		u.must("helm", "package", "source", "--destination", name)
		u.must("helm", "repo", "index", name)
		list += fmt.Sprintf("  - {name: %[1]s, namespace: a-%[1]s, chart: app, repo: '%[2]s/%[1]s'}\n", name, site.URL)
		list += fmt.Sprintf("  - {name: %[1]s, namespace: b-%[1]s, chart: '%[2]s/%[1]s/app-1.0.0.tgz'}\n", name, site.URL)
	}
	u.write("releases.yaml", list)
	read, err := plan.Read(strings.NewReader(u.must("diff2", "batch", "releases.yaml", "--dry-run", "--output", "plan", "--repository-cache", "cache")))
	require.NoError(t, err)
	require.Len(t, read.Releases, 8)
	for _, release := range read.Releases {
		assert.Contains(t, release.Changes[0].AfterText, "colour: "+release.Name)
	}
	// A file that they shared would be left in the cache.
	left, err := filepath.Glob(filepath.Join(u.dir, "cache", "*"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

// TestDependenciesAreUpdatedBeforeAnyRead has the first release read a folder that only later ones fill.
func TestDependenciesAreUpdatedBeforeAnyRead(t *testing.T) {
	t.Parallel()
	underBothHelms(t, func(t *testing.T, u *user) {
		u.chart("source", configMap)
		u.write("parent/Chart.yaml", "{apiVersion: v2, name: parent, version: 1.0.0, dependencies: [{name: app, version: 1.0.0, repository: 'file://../source'}]}")
		list := "releases:\n  - {name: r, chart: parent}\n"
		for i := range 4 {
			list += fmt.Sprintf("  - {name: r, namespace: n%[1]d, chart: parent, args: [--dependency-update, --username=u%[1]d]}\n", i)
		}
		u.write("releases.yaml", list)
		assert.Equal(t, 5, strings.Count(u.must("diff2", "batch", "releases.yaml", "--dry-run"), "colour: blue"))
	})
}

func TestAnIndexIsFetchedOnce(t *testing.T) {
	t.Parallel()
	for _, helm := range []helmProgram{world.helm3, world.helm4} {
		u := newUser(t, helm)
		var fetches atomic.Int32
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "index.yaml") {
				fetches.Add(1)
			}
			http.FileServer(http.Dir(u.dir)).ServeHTTP(w, r)
		}))
		t.Cleanup(site.Close)
		u.chart("source", configMap)
		list := "releases:\n"
		for _, version := range strings.Fields("1.0.0 1.1.0 2.0.0") {
			u.must("helm", "package", "source", "--version", version, "--destination", "charts")
			list += fmt.Sprintf("  - {name: v%[1]s, chart: app, version: '~%[1]s', repo: '%[2]s/charts'}\n", version, site.URL)
		}
		u.must("helm", "repo", "index", "charts")
		u.write("releases.yaml", list)
		read, err := plan.Read(strings.NewReader(u.must("diff2", "batch", "releases.yaml", "--dry-run", "--output", "plan")))
		require.NoError(t, err)
		require.Len(t, read.Releases, 3)
		for _, release := range read.Releases {
			assert.Equal(t, release.Name, "v"+release.To.Version)
		}
		assert.EqualValues(t, 1, fetches.Load())
	}
}
