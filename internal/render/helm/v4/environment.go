package v4

import (
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/helmpath"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// Variables is what Helm's environment variables say. Helm 3 reads the same ones.
type Variables struct {
	Cluster    cluster.Settings
	Debug      bool
	MaxHistory int
	// Plugins is a list of folders, and CacheDir is helm-diff2's own in Helm's cache.
	Plugins, CacheDir                string
	RepositoryConfig, RegistryConfig string
}

// Environment reads Helm's variables. KUBECONFIG, which may be a list, is left to the Kubernetes client.
func Environment() Variables {
	s := cli.New()
	return Variables{
		Debug: s.Debug, MaxHistory: s.MaxHistory, Plugins: s.PluginsDirectory, CacheDir: helmpath.CachePath("diff2"),
		RepositoryConfig: s.RepositoryConfig, RegistryConfig: s.RegistryConfig,
		Cluster: cluster.Settings{
			Context: s.KubeContext, APIServer: s.KubeAPIServer, Token: s.KubeToken, AsUser: s.KubeAsUser, AsGroups: s.KubeAsGroups,
			CAFile: s.KubeCaFile, TLSServerName: s.KubeTLSServerName, InsecureSkipTLSVerify: s.KubeInsecureSkipTLSVerify,
			QPS: s.QPS, Burst: s.BurstLimit,
		},
	}
}
