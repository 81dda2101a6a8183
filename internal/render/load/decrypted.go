package load

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
)

// noteDecryptedByHelmfile is for a run that helmfile has started, in the helmfile's folder. It hands over a temporary copy of
// each values file, and nothing says which of them it has decrypted.
func noteDecryptedByHelmfile(files []string, known *secrets.Set) {
	copyOfHelmfile := regexp.MustCompile(`-values-[0-9a-z]+$`)
	copies := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !copyOfHelmfile.MatchString(path) })
	if len(copies) == 0 {
		return
	}
	encrypted := sopsFilesBelow(".")
	for _, path := range copies {
		if data, err := os.ReadFile(path); err == nil && len(encrypted) > 0 {
			known.AddIfDecrypted(data, encrypted)
		}
	}
}

// sopsFilesBelow returns the content of the encrypted files of values. What cannot be read, helmfile has not decrypted either.
func sopsFilesBelow(dir string) (encrypted [][]byte) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		mayHoldValues := strings.Contains(path, ".yaml") || strings.Contains(path, ".yml") || strings.Contains(path, ".json")
		switch {
		case entry == nil:
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "crds"}, entry.Name()):
			return fs.SkipDir
		case entry.Type().IsRegular() && mayHoldValues:
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("ENC[AES256_GCM,")) {
				encrypted = append(encrypted, data)
			}
		}
		return nil
	})
	return encrypted
}
