package cmd

import (
	"cmp"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// helmFlags are Helm's global flags. Helm takes most of them for itself and hands them on as variables;
// they are flags here for when diff2 runs alone.
type helmFlags struct {
	namespace    string
	cluster      cluster.Settings
	repositories helm.Settings
	timeout      time.Duration
	debug        bool
}

func (h *helmFlags) register(f *pflag.FlagSet) {
	f.StringVarP(&h.namespace, "namespace", "n", "", "namespace of the release")
	f.StringVar(&h.cluster.Kubeconfig, "kubeconfig", "", "path of the kubeconfig")
	f.StringVar(&h.cluster.Context, "kube-context", "", "context of the kubeconfig to use")
	f.DurationVar(&h.timeout, "timeout", 5*time.Minute, "give up on a release's plan after this long; 0 never does")
	f.BoolVar(&h.debug, "debug", false, "say more on stderr, but never a secret")

	rare := pflag.NewFlagSet("", pflag.ContinueOnError)
	rare.StringVar(&h.cluster.APIServer, "kube-apiserver", "", "")
	rare.StringVar(&h.cluster.Token, "kube-token", "", "")
	rare.StringVar(&h.cluster.AsUser, "kube-as-user", "", "")
	rare.StringArrayVar(&h.cluster.AsGroups, "kube-as-group", nil, "")
	rare.StringVar(&h.cluster.CAFile, "kube-ca-file", "", "")
	rare.StringVar(&h.cluster.TLSServerName, "kube-tls-server-name", "", "")
	rare.BoolVar(&h.cluster.InsecureSkipTLSVerify, "kube-insecure-skip-tls-verify", false, "")
	rare.Float32Var(&h.cluster.QPS, "qps", 0, "")
	rare.IntVar(&h.cluster.Burst, "burst-limit", 0, "")
	rare.StringVar(&h.repositories.RegistryConfig, "registry-config", "", "")
	rare.StringVar(&h.repositories.RepositoryConfig, "repository-config", "", "")
	rare.StringVar(&h.repositories.RepositoryCache, "repository-cache", "", "")
	rare.StringVar(&h.repositories.ContentCache, "content-cache", "", "")
	addHidden(f, rare)
}

// idleFlags returns flags of Helm that do not bear on a plan: those that its commands share, and these switches.
func idleFlags(switches ...string) *pflag.FlagSet {
	idle := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, name := range switches {
		idle.Bool(name, false, "")
	}
	idle.String("description", "", "")
	idle.String("wait", "", "")
	idle.Lookup("wait").NoOptDefVal = "watcher"
	return idle
}

func addHidden(f, hidden *pflag.FlagSet) {
	hidden.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	f.AddFlagSet(hidden)
}

// target names a release, with Helm's variables wherever no flag was given.
func (h *helmFlags) target(name string) run.Target {
	environment, settings := v4.Environment(), h.cluster
	settings.Context = cmp.Or(settings.Context, environment.Cluster.Context)
	settings.APIServer = cmp.Or(settings.APIServer, environment.Cluster.APIServer)
	settings.Token = cmp.Or(settings.Token, environment.Cluster.Token)
	settings.AsUser = cmp.Or(settings.AsUser, environment.Cluster.AsUser)
	settings.CAFile = cmp.Or(settings.CAFile, environment.Cluster.CAFile)
	settings.TLSServerName = cmp.Or(settings.TLSServerName, environment.Cluster.TLSServerName)
	settings.InsecureSkipTLSVerify = settings.InsecureSkipTLSVerify || environment.Cluster.InsecureSkipTLSVerify
	settings.QPS, settings.Burst = cmp.Or(settings.QPS, environment.Cluster.QPS), cmp.Or(settings.Burst, environment.Cluster.Burst)
	if settings.AsGroups == nil {
		settings.AsGroups = environment.Cluster.AsGroups
	}
	// Helm fills in HELM_NAMESPACE from its own context, which is not that of a release with another.
	namespace := h.namespace
	if namespace == "" && (settings.Context == environment.Cluster.Context || os.Getenv("HELM_PLUGIN_NAME") == "") {
		namespace = os.Getenv("HELM_NAMESPACE")
	}
	if namespace == "" {
		namespace = settings.DefaultNamespace()
	}
	return run.Target{Name: name, Namespace: namespace, Cluster: settings, Repositories: h.repositories, Timeout: h.timeout}
}

func (h *helmFlags) debugging() bool { return h.debug || v4.Environment().Debug }
