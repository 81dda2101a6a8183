package gitops

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

func sideOf(t *testing.T, dir string, standIns ...string) *Repositories {
	private := t.TempDir()
	remotes, err := NewRemotes(standIns, func() (string, error) { return private, nil })
	require.NoError(t, err)
	side, err := remotes.Side(t.Context(), source.Checkout{}, dir)
	require.NoError(t, err)
	return side
}

func TestStandInsOfCharts(t *testing.T) {
	dir := t.TempDir()
	for name, rest := range map[string]string{
		"ranged": "name: ranged\nversion: 1.0.0\ndependencies: [{name: db, version: 1.x, repository: '@ours'}]",
		"db-1":   "name: db\nversion: 1.0.0",
		"parent": "name: parent\nversion: 1.0.0\ndependencies: [{name: db, version: 2.0.0, repository: 'https://charts.example.com'}]",
	} {
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "Chart.yaml"), []byte("apiVersion: v2\n"+rest), 0o600))
	}
	side := sideOf(t, dir, "https://charts.example.com="+dir, "oci://registry.example.com=oci://mirror.example.com/cache")
	mirrored, err := side.Chart("registry.example.com/charts", "web", "1.0.0")
	require.NoError(t, err)
	assert.Equal(t, "oci://mirror.example.com/cache/charts/web", mirrored.Source.Chart)
	_, err = side.Chart("https://charts.example.com", "web", "1.0.0")
	require.ErrorContains(t, err, "holds no chart web")

	parent, err := side.ChartIn(side.Own, "parent")
	require.NoError(t, err)
	require.Len(t, parent.Unchecked, 1)
	assert.Contains(t, parent.Unchecked[0].Message, "Version 1.0.0 of the chart db stands in for 2.0.0")
	parent, err = side.WithSubcharts(parent)
	require.NoError(t, err)
	assert.Empty(t, parent.Resolved)
	assert.FileExists(t, filepath.Join(parent.Source.Chart, "charts", "subchart-0", "Chart.yaml"))
	assert.NoDirExists(t, filepath.Join(dir, "parent", "charts"))

	side = sideOf(t, dir, "https://charts.example.com="+dir)
	side.shared.RepositoryConfig = filepath.Join(dir, "repositories.yaml")
	require.NoError(t, os.WriteFile(side.shared.RepositoryConfig, []byte("repositories: [{name: ours, url: 'https://charts.example.com'}]"), 0o600))
	ranged, err := side.ChartIn(side.Own, "ranged")
	require.NoError(t, err)
	ranged, err = side.WithSubcharts(ranged)
	require.NoError(t, err)
	assert.Equal(t, []string{"The version 1.x of the subchart db has resolved to 1.0.0."}, ranged.Resolved)
}
