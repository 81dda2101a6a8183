package gitops

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStandInGetsItsOwnSubcharts(t *testing.T) {
	const url = "https://charts.example.com"
	dir := t.TempDir()
	for name, needs := range map[string]string{"shop": "blog", "blog": "db", "db": "", "loop": "again", "again": "loop"} {
		text := "apiVersion: v2\nversion: 1.0.0\nname: " + name
		if needs != "" {
			text += "\ndependencies: [{version: 1.0.0, repository: '" + url + "', name: " + needs + "}]"
		}
		require.NoError(t, os.Mkdir(filepath.Join(dir, name), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name, "Chart.yaml"), []byte(text), 0o600))
	}
	whole := func(name string) (Located, error) {
		side := sideOf(t, dir, url+"="+dir)
		located, err := side.ChartIn(side.Own, name)
		require.NoError(t, err)
		return side.WithSubcharts(located)
	}
	shop, err := whole("shop")
	require.NoError(t, err)
	deepest, _ := describe(filepath.Join(shop.Source.Chart, "charts/subchart-0/charts/subchart-0"))
	assert.Equal(t, "db", deepest)

	require.NoError(t, os.WriteFile(filepath.Join(dir, "db/values.yaml"), nil, 0o600))
	edited, err := whole("shop")
	require.NoError(t, err)
	assert.NotEqual(t, shop.Inputs, edited.Inputs)

	_, err = whole("loop")
	assert.ErrorContains(t, err, "depends on itself")
}
