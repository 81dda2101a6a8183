package complaint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/support/complaint"
)

func TestGistTellsThePlaceAndTheKind(t *testing.T) {
	const failed = "command \"/usr/bin/sh\" exited with non-zero status:\n\nARGS:\n  0: sh (2 bytes)\n  1: --token=canary (14 bytes)\n\nERROR:\n  exit status 4\n\nSTDERR:\n  canary"
	for said, want := range map[string]string{
		`in ./helmfile.yaml: failed to render values files "v.yaml.gotmpl": failed to render [v.yaml.gotmpl], because of template: stringTemplate:1:16: ` +
			`executing "stringTemplate" at <get "db.hots">: error calling get: no value exist for key "hots" in map[password:canary note:open canary: permission denied]`: `in ./helmfile.yaml: cannot render "v.yaml.gotmpl": line 1: at get "db.hots": get failed: no value exist for key "hots"`,

		"failed to load environment values file \"e.yaml\": yaml: line 2: did not find expected key\n\nOffending YAML:\na: canary: not found\n": `failed to load environment values file "e.yaml": line 2 of the YAML: did not find expected key`,

		"yaml: unmarshal errors:\n  line 4: cannot unmarshal !!str `canary` into bool": "line 4 of the YAML: a str stands in the place of a bool",
		"[hook[sh]: command `sh` failed: " + failed:                                    "the hook sh: sh failed: exit status 4",
		"[hook[deploy --token=canary]: command `deploy --token=canary` failed":         "a hook",

		"fatal: unable to access 'https://canary@git.example.com/a?t=canary': The requested URL returned error: 403": "unable to access git.example.com: HTTP status 403",
		"error: external filter 'vault --token=canary' failed\nfatal: a.yaml: smudge filter vault failed":            "the filter vault failed",

		"+ export KEY=canary\n./run: line 3: sops: command not found": "sops is not found",
		"password: canary": "",
	} {
		assert.Equal(t, want, complaint.Gist(said))
	}
}

func TestRetoldSaysHowToReadTheRest(t *testing.T) {
	assert.Empty(t, complaint.Retold(" \n", "run it"))
	assert.Equal(t, ": exit status 1\nIts own words may hold secrets and are left out. To read them, run it on your own machine.", complaint.Retold("canary: exit status 1", "run it"))
}
