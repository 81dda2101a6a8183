package argocd

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

const sopsPrefix = "ENC[AES256_GCM,"

// isEncrypted reports whether it is a values file that helm-secrets would decrypt.
func (f valueFile) isEncrypted() bool {
	return f.parameter == "" && strings.Contains(f.text, sopsPrefix) && strings.Contains(f.text, "sops")
}

// withPlaceholders writes a private copy of an encrypted file, and returns its path.
func (s *sourceOf) withPlaceholders(f valueFile) (string, error) {
	values, err := v4.ParseValues(f.text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", f.name, err)
	}
	scratch, err := s.Repositories.Scratch()
	if err != nil {
		return "", err
	}
	copied := filepath.Join(scratch.Root, path.Base(f.name))
	return copied, os.WriteFile(copied, encoded((&gitops.SOPS{}).Tree(values, nil)), 0o600)
}
