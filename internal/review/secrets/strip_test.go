package secrets

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

func TestAStrippedFileTellsNothingOfItsSecrets(t *testing.T) {
	const file = `# The old password was @0.
apiVersion: v1
kind: Secret
metadata: {name: login}
data: {encoded: @ENCODED@}
stringData:
  pin: "@1"
  file: |
    first line
    licence @2
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - env: [{value: "@3-in-env", name: DB_PASSWORD}]
      args: ["--url=postgres://app:@4@db"]
      image: IMAGE
`
	stripped := func(secret, image string) string {
		text := strings.NewReplacer("@ENCODED@", base64.StdEncoding.EncodeToString([]byte(secret+"e")), "@db", "@db", "@", secret, "IMAGE", image).Replace(file)
		objects, err := manifest.Parse(text, manifest.Options{})
		require.NoError(t, err)
		return Stripper(objects, nil)(text)
	}
	assert.Equal(t, stripped("qxz", "web:1"), stripped("hunter", "web:1"))
	assert.NotEqual(t, stripped("qxz", "web:1"), stripped("qxz", "web:2"))

	objects, err := manifest.Parse("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: postgres}}", manifest.Options{})
	require.NoError(t, err)
	assert.Equal(t, "image: postgres", Stripper(objects, map[string]any{"password": "postgres"})("image: postgres"))
}
