package v4

import (
	"strings"

	"helm.sh/helm/v4/pkg/registry"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Digest returns the hex digits of the digest that a registry has for this version of a chart.
func (s *SDK) Digest(source helm.Source, version string) (string, error) {
	reference := strings.TrimPrefix(source.Chart, registry.OCIScheme+"://")
	if _, pinned, found := strings.Cut(reference, "@sha256:"); found {
		return pinned, nil
	}
	client, err := s.registry(source)
	if err != nil {
		return "", err
	}
	descriptor, err := client.Resolve(reference + ":" + strings.ReplaceAll(version, "+", "_"))
	if err != nil {
		return "", err
	}
	return descriptor.Digest.Encoded(), nil
}
