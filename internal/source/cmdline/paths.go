package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// resolvePaths makes the paths that are not yet absolute count from a release's folder, and returns all. Values files are left
// to the loader, which alone can tell them from URLs.
func (r *releaseFlags) resolvePaths(release source.Release) (resolved []string) {
	chart, cluster, repositories := &r.upgrade.Spec.Source, &r.helm.cluster, &r.helm.repositories
	paths := []*string{
		&chart.CAFile, &chart.CertFile, &chart.KeyFile, &chart.Keyring, &cluster.Kubeconfig, &cluster.CAFile,
		&repositories.RegistryConfig, &repositories.RepositoryConfig, &repositories.RepositoryCache, &repositories.ContentCache,
	}
	if renderer := &r.upgrade.Spec.Options.PostRenderer; strings.ContainsAny(*renderer, "/"+string(filepath.Separator)) {
		paths = append(paths, renderer)
	}
	for i := range r.compare.ruleFiles {
		paths = append(paths, &r.compare.ruleFiles[i])
	}
	for i := range r.rules.allow.files {
		paths = append(paths, &r.rules.allow.files[i])
	}
	for i := range r.upgrade.Flags.Admission.PolicyPaths {
		paths = append(paths, &r.upgrade.Flags.Admission.PolicyPaths[i])
	}
	for i, path := range r.upgrade.Spec.CRDsFrom {
		if r.upgrade.Spec.CRDsFrom[i] = release.Reference(path); !isMissing(path) || filepath.IsAbs(r.upgrade.Spec.CRDsFrom[i]) {
			paths = append(paths, &r.upgrade.Spec.CRDsFrom[i])
		}
	}
	for _, path := range paths {
		if *path = release.Path(*path); *path != "" {
			resolved = append(resolved, *path)
		}
	}
	return resolved
}

// readsWhole reports whether a path of these flags may be a folder of which each file is read.
func (r *releaseFlags) readsWhole(path string) bool {
	isDefinitions := slices.Contains(r.upgrade.Spec.CRDsFrom, path) && !crd.IsChart(path)
	return isDefinitions || slices.Contains(r.upgrade.Flags.Admission.PolicyPaths, path)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}
