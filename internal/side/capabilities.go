package side

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/crd"
	"github.com/helm-diff2/helm-diff2/internal/helm"
)

// Capabilities returns what templates see as .Capabilities once the pending CRDs are in the cluster.
func (s Spec) Capabilities(env Env, pending crd.Set) helm.Capabilities {
	added := slices.Concat(s.APIVersions, pending.Capabilities())
	if env.API == nil {
		assumed := cmp.Or(env.Helm.KubeClientVersion, helm.BuiltIn(4).KubeClientVersion) + ".0"
		return helm.Capabilities{Helm: env.Helm, Offline: true, KubeVersion: cmp.Or(s.KubeVersion, assumed), APIVersions: added}
	}
	server := env.API.Version
	return helm.Capabilities{
		Helm: env.Helm, KubeVersion: server.GitVersion, KubeMajor: server.Major, KubeMinor: server.Minor,
		APIVersions: slices.Compact(slices.Sorted(slices.Values(slices.Concat(env.API.Capabilities, added)))),
	}
}

// limits says where a render may differ from that of the real Helm.
func (e Env) limits() []Unchecked {
	var limits []Unchecked
	if e.Helm.NewerThanBuiltIn() {
		builtIn := helm.BuiltIn(e.Helm.Major())
		limits = append(limits, Unchecked{
			Message: fmt.Sprintf("Helm %s is newer than the %s that is built in, and may render or apply differently.", e.Helm.Version, builtIn.Version),
			Fix:     "Update helm-diff2.",
		})
	}
	if e.API != nil && len(e.API.Uncertain()) > 0 {
		limits = append(limits, Unchecked{
			Message: "These APIs did not answer, so .Capabilities may lack their kinds: " + strings.Join(e.API.Uncertain(), ", ") + ".",
			Fix:     "Try again.",
		})
	}
	return limits
}
