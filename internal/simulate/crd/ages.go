package crd

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Ages is a folder that remembers how files were found to stand to live definitions, as decoding large ones costs
// more than rendering their chart. The empty name remembers nothing.
type Ages string

// file is named after the text, and after the live object's uid and generation, which the server raises
// with every change of the spec. So an entry cannot be stale.
func (a Ages) file(written *manifest.Object, live map[string]any) string {
	uid, generation := fieldpath.Get[string](live, "metadata", "uid"), fieldpath.Get[int64](live, "metadata", "generation")
	if a == "" || uid == "" || generation == 0 {
		return ""
	}
	return filepath.Join(string(a), fmt.Sprintf("crd-age-%x", sha256.Sum256(fmt.Appendln(nil, uid, generation, written.Text))))
}

// Of returns what Compare has said of the two before. live needs only its metadata.
func (a Ages) Of(written *manifest.Object, live map[string]any) (_ Age, known bool) {
	text, _ := os.ReadFile(a.file(written, live)) // With no file, there is no number.
	number, err := strconv.Atoi(string(text))
	return Age(number), err == nil
}

// Add notes what Compare has said. It only saves time, so a folder that cannot be written is no error.
func (a Ages) Add(written *manifest.Object, live map[string]any, age Age) {
	if file := a.file(written, live); file != "" && os.MkdirAll(string(a), 0o700) == nil {
		_ = os.WriteFile(file, []byte(strconv.Itoa(int(age))), 0o600)
	}
}
