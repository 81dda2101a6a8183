package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHelmWithAnotherSchemaLibraryIsNamed(t *testing.T) {
	t.Parallel()
	u := newUser(t, world.helm3).with("HELM_BIN=./shim")
	u.write("shim", "#!/bin/sh\necho 'version.BuildInfo{Version:\"v3.18.4\", KubeClientVersion:\"v1.33\"}'\n")
	u.chart("app", configMap)
	line := []string{"diff2", "upgrade", "r", "app", "--install", "--fail-on", "warning"}
	u.must(line...)
	u.write("app/values.schema.json", `{"type": "object"}`)
	assert.Contains(t, u.expect(3, line...).stderr, "Use Helm 3.18.5 or later")
	u.must(append(line, "--skip-schema-validation")...)
}
