package side

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// Capabilities returns what templates see as .Capabilities once the pending CRDs are in the cluster.
func (s Spec) Capabilities(env Env, pending crd.Set) helm.Capabilities {
	added := slices.Concat(s.APIVersions, pending.Capabilities())
	if env.API == nil {
		return helm.Capabilities{Helm: env.Helm, Offline: true, KubeVersion: cmp.Or(s.KubeVersion, env.assumedKubeVersion()), APIVersions: added}
	}
	server := env.API.Version
	return helm.Capabilities{
		Helm: env.Helm, KubeVersion: server.GitVersion, KubeMajor: server.Major, KubeMinor: server.Minor,
		APIVersions: slices.Compact(slices.Sorted(slices.Values(slices.Concat(env.API.Capabilities, added)))),
	}
}

// assumedKubeVersion is that of `helm template`.
func (e Env) assumedKubeVersion() string {
	return cmp.Or(e.Helm.KubeClientVersion, helm.BuiltIn(4).KubeClientVersion) + ".0"
}

// serving turns the capabilities of `helm template` into those of a cluster with these built-in APIs.
func serving(offline helm.Capabilities, builtIn []string) helm.Capabilities {
	parsed, err := semver.NewVersion(offline.KubeVersion)
	if err != nil {
		// Helm words the error.
		return offline
	}
	return helm.Capabilities{
		Helm: offline.Helm, KubeVersion: "v" + parsed.String(), KubeMajor: strconv.FormatUint(parsed.Major(), 10), KubeMinor: strconv.FormatUint(parsed.Minor(), 10),
		APIVersions: slices.Compact(slices.Sorted(slices.Values(slices.Concat(builtIn, offline.APIVersions)))),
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
