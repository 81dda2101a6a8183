package cmdline

import (
	"cmp"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Helm is Helm's global flags. Helm takes most of them for itself and hands them on as variables;
// they are flags here for when diff2 runs alone.
type Helm struct {
	Namespace        string
	storageNamespace string
	cluster          cluster.Settings
	repositories     helm.Settings
	timeout          time.Duration
	Debug            bool
}

// Register adds them.
func (h *Helm) Register(f *pflag.FlagSet) {
	f.StringVarP(&h.Namespace, "namespace", "n", "", "namespace of the release")
	f.StringVar(&h.storageNamespace, "storage-namespace", "", "namespace of the release's records, if that is another")
	f.StringVar(&h.cluster.Kubeconfig, "kubeconfig", "", "path of the kubeconfig")
	f.StringVar(&h.cluster.Context, "kube-context", "", "context of the kubeconfig to use")
	f.DurationVar(&h.timeout, "timeout", 5*time.Minute, "give up on a release's plan after this long; 0 never does")
	f.BoolVar(&h.Debug, "debug", false, "say more on stderr, but never a secret")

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
	AddHidden(f, rare)
}

// Idle returns flags of Helm that do not bear on a plan: those that its commands share, and these switches.
func Idle(switches ...string) *pflag.FlagSet {
	idle := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, name := range switches {
		idle.Bool(name, false, "")
	}
	idle.String("description", "", "")
	idle.String("wait", "", "")
	idle.Lookup("wait").NoOptDefVal = "watcher"
	return idle
}

// AddHidden adds flags that the help does not list.
func AddHidden(f, hidden *pflag.FlagSet) {
	hidden.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	f.AddFlagSet(hidden)
}

// Target names a release, with Helm's variables wherever no flag was given.
func (h *Helm) Target(name string) source.Target {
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
	namespace := h.Namespace
	if namespace == "" && (settings.Context == environment.Cluster.Context || os.Getenv("HELM_PLUGIN_NAME") == "") {
		namespace = os.Getenv("HELM_NAMESPACE")
	}
	if namespace == "" {
		namespace = settings.DefaultNamespace()
	}
	return source.Target{Name: name, Namespace: namespace, StorageNamespace: h.storageNamespace, Cluster: settings, Repositories: h.repositories, Timeout: h.timeout}
}

// Debugging reports whether --debug was given, to the plugin or to Helm.
func (h *Helm) Debugging() bool { return h.Debug || v4.Environment().Debug }
