package complaint

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBlamesFiles(t *testing.T) {
	const inTemplate = `in ./helmfile.yaml.gotmpl: error during helmfile.yaml.gotmpl.part.0 parsing: template: stringTemplate:1:20: `
	for said, want := range map[string]bool{
		inTemplate + `function "typo" not defined`:                                     true,
		`in ./helmfile.yaml: values file matching "v.yaml" does not exist in "."`:      true,
		inTemplate + "error calling requiredEnv: required env var `TOKEN` is not set":  false,
		inTemplate + `error calling exec: command "vault" exited with non-zero status`: false,
		`Error: failed to download "ours/web" at version "1.0.0"`:                      false,
		`something new`: false,
	} {
		assert.Equal(t, want, BlamesFiles(said), said)
	}
}
