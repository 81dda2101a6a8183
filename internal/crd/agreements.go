package crd

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Agreements is a folder that remembers which files were found equal to which live definitions, as
// decoding large ones costs more than rendering their chart. The empty name remembers nothing.
type Agreements string

// file is named after the text, and after the live object's uid and generation, which the server raises
// with every change of the spec. So an entry cannot be stale.
func (a Agreements) file(written *manifest.Object, live map[string]any) string {
	uid, generation := fieldpath.Get[string](live, "metadata", "uid"), fieldpath.Get[int64](live, "metadata", "generation")
	if a == "" || uid == "" || generation == 0 {
		return ""
	}
	return filepath.Join(string(a), fmt.Sprintf("crd-%x", sha256.Sum256(fmt.Appendln(nil, uid, generation, written.Text))))
}

// Has reports whether the two were found equal before. live needs only its metadata.
func (a Agreements) Has(written *manifest.Object, live map[string]any) bool {
	_, err := os.Stat(a.file(written, live))
	return err == nil
}

// Add notes that the two are equal. It only saves time, so a folder that cannot be written is no error.
func (a Agreements) Add(written *manifest.Object, live map[string]any) {
	if file := a.file(written, live); file != "" && os.MkdirAll(string(a), 0o700) == nil {
		_ = os.WriteFile(file, nil, 0o600)
	}
}
