package cluster

import (
	"cmp"
	"strconv"
	"strings"

	"k8s.io/cli-runtime/pkg/genericclioptions"
)

// Settings are Helm's global flags about the cluster.
type Settings struct {
	Kubeconfig, Context, APIServer string
	Token, AsUser                  string
	AsGroups                       []string
	CAFile, TLSServerName          string
	InsecureSkipTLSVerify          bool
	// QPS limits the rate of requests after the first Burst; 0 sets no limit.
	QPS   float32
	Burst int
}

func (s Settings) flags() *genericclioptions.ConfigFlags {
	flags := genericclioptions.NewConfigFlags(true)
	flags.KubeConfig, flags.Context, flags.APIServer = &s.Kubeconfig, &s.Context, &s.APIServer
	flags.BearerToken, flags.Impersonate, flags.ImpersonateGroup = &s.Token, &s.AsUser, &s.AsGroups
	flags.CAFile, flags.TLSServerName, flags.Insecure = &s.CAFile, &s.TLSServerName, &s.InsecureSkipTLSVerify
	return flags
}

// DefaultNamespace returns the namespace of the kubeconfig's context, or "default". It needs no cluster.
func (s Settings) DefaultNamespace() string {
	namespace, _, _ := s.flags().ToRawKubeConfigLoader().Namespace()
	return cmp.Or(namespace, "default")
}

// Destination returns the context and the server that the settings lead to, as far as the kubeconfig tells.
func (s Settings) Destination() (context, server string) {
	raw, _ := s.flags().ToRawKubeConfigLoader().RawConfig()
	context = cmp.Or(s.Context, raw.CurrentContext)
	if entry := raw.Contexts[context]; entry != nil && raw.Clusters[entry.Cluster] != nil {
		server = raw.Clusters[entry.Cluster].Server
	}
	return context, cmp.Or(s.APIServer, server)
}

// Variables returns the settings as the variables from which Helm reads them.
func (s Settings) Variables() []string {
	variables := []string{
		"HELM_KUBECONTEXT=" + s.Context, "HELM_KUBEAPISERVER=" + s.APIServer, "HELM_KUBETOKEN=" + s.Token,
		"HELM_KUBEASUSER=" + s.AsUser, "HELM_KUBEASGROUPS=" + strings.Join(s.AsGroups, ","),
		"HELM_KUBECAFILE=" + s.CAFile, "HELM_KUBETLS_SERVER_NAME=" + s.TLSServerName,
		"HELM_KUBEINSECURE_SKIP_TLS_VERIFY=" + strconv.FormatBool(s.InsecureSkipTLSVerify),
		"HELM_QPS=" + strconv.FormatFloat(float64(s.QPS), 'f', 2, 32), "HELM_BURST_LIMIT=" + strconv.Itoa(s.Burst),
	}
	if s.Kubeconfig != "" {
		variables = append(variables, "KUBECONFIG="+s.Kubeconfig)
	}
	return variables
}
