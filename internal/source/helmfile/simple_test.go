package helmfile

import (
	"errors"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatHelmfileIsSpared(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"app/Chart.yaml": {}, "parent/Chart.yaml": {Data: []byte("dependencies: [{name: app}]")}, "locked/Chart.yaml": {}, "locked/Chart.lock": {},
		"plain.yaml": {}, "values.gotmpl": {}, "vals.yaml": {Data: []byte("a: ref+echo://b")},
	}))
	const open, release = "repositories: [{name: ours, url: 'https://example.com'}]\n", "releases: [{name: a, chart: "
	for text, want := range map[string]string{
		release + "./app, values: [plain.yaml]}, {name: b, installed: false}]": "all",
		open + release + "ours/web}]":                                          "all",
		"helmDefaults: {skipDeps: true}\n" + release + "./parent}]":            "all",
		release + "./app, values: [values.gotmpl]}]":                           "dependencies",
		release + "./app, values: [vals.yaml]}]":                               "dependencies",
		release + "./app, values: [missing.yaml]}]":                            "dependencies",
		release + "./app}, {name: b, chart: ./app, set: [{name: c}]}]":         "dependencies",
		open + release + "./app, values: [values.gotmpl]}]":                    "nothing",
		release + "./app, hooks: [{events: [prepare]}]}]":                      "nothing",
		release + "./parent}]":                                                 "nothing",
		release + "./locked}]":                                                 "nothing",
		release + "'oci://example.com/app'}]":                                  "nothing",
	} {
		states, err := parseStates([]byte("filepath: "+dir+"/helmfile.yaml\n"+text), "default")
		require.NoError(t, err)
		spared := "nothing"
		if _, err = (Options{}).allSimple(states); !errors.Is(err, errNotSimple) {
			spared = "all"
		} else if !states[0].mayFetch() {
			spared = "dependencies"
		}
		assert.Equal(t, want, spared, text)
		_, err = Options{NeedsKubeVersion: true}.allSimple(states)
		assert.ErrorIs(t, err, errNotSimple, text)
	}
}
