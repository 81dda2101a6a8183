package crd_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// Windows PowerShell writes `helm template > crds.yaml` as UTF-16.
func TestReadFilesAsSaved(t *testing.T) {
	const definition = "apiVersion: apiextensions.k8s.io/v1\r\nkind: CustomResourceDefinition\r\nmetadata: {name: gadgets.example.com}\r\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(definition)
	require.NoError(t, err)
	for name, saved := range map[string]string{"plain": definition, "marked": "\ufeff" + definition, "wide": wide} {
		dir := t.TempDir()
		file := filepath.Join(dir, "crds.yaml")
		require.NoError(t, os.WriteFile(file, []byte(saved), 0o600))
		for _, path := range []string{file, dir} {
			objects, err := crd.ReadFiles(path)
			require.NoError(t, err, name)
			require.Len(t, objects, 1, name)
			assert.Equal(t, "gadgets.example.com", objects[0].Name, name)
		}
	}
}
