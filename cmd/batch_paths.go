package cmd

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// resolvePaths makes the paths that are not yet absolute count from a release's folder, and returns all. Values files are left
// to the planner, which alone can tell them from URLs.
func (u *upgradeFlags) resolvePaths(release source.Release) (resolved []string) {
	chart, cluster, repositories := &u.spec.Source, &u.helm.cluster, &u.helm.repositories
	paths := []*string{
		&chart.CAFile, &chart.CertFile, &chart.KeyFile, &chart.Keyring, &cluster.Kubeconfig, &cluster.CAFile,
		&repositories.RegistryConfig, &repositories.RepositoryConfig, &repositories.RepositoryCache, &repositories.ContentCache,
	}
	if renderer := &u.spec.Options.PostRenderer; strings.ContainsAny(*renderer, "/"+string(filepath.Separator)) {
		paths = append(paths, renderer)
	}
	for i := range u.compare.ruleFiles {
		paths = append(paths, &u.compare.ruleFiles[i])
	}
	for i := range u.report.gate.allowFiles {
		paths = append(paths, &u.report.gate.allowFiles[i])
	}
	for i := range u.flags.Admission.PolicyPaths {
		paths = append(paths, &u.flags.Admission.PolicyPaths[i])
	}
	for i, path := range u.spec.CRDsFrom {
		if u.spec.CRDsFrom[i] = release.Reference(path); fileExists(path) || filepath.IsAbs(u.spec.CRDsFrom[i]) {
			paths = append(paths, &u.spec.CRDsFrom[i])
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
func (u *upgradeFlags) readsWhole(path string) bool {
	isDefinitions := slices.Contains(u.spec.CRDsFrom, path) && !crd.IsChart(path)
	return isDefinitions || slices.Contains(u.flags.Admission.PolicyPaths, path)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isMissing(path string) bool { return !fileExists(path) }
