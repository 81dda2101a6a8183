package argocd

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// Filter is resource.exclusions and resource.inclusions of argocd-cm.
type Filter struct {
	Exclusions, Inclusions []FilteredKinds
	// Known says that the settings were read.
	Known bool
}

// FilteredKinds is an item of either list. A field that is empty matches all.
type FilteredKinds struct {
	APIGroups []string `json:"apiGroups"`
	Kinds     []string `json:"kinds"`
	Clusters  []string `json:"clusters"`
}

// excludes reports whether Argo CD neither writes nor sees the object.
func (a Application) excludes(object *manifest.Object) bool {
	always := []FilteredKinds{
		{APIGroups: []string{"events.k8s.io", "metrics.k8s.io"}},
		{APIGroups: []string{""}, Kinds: []string{"Event"}},
		{APIGroups: []string{"coordination.k8s.io"}, Kinds: []string{"Lease"}},
	}
	// A rule for some clusters is passed over where the server's URL is not known.
	isForCluster := func(f FilteredKinds) bool {
		return len(f.Clusters) == 0 || a.Destination.Server != "" && matchesAny(f.Clusters, a.Destination.Server)
	}
	selects := func(f FilteredKinds) bool { return isForCluster(f) && f.has(object) }
	if slices.ContainsFunc(always, selects) || slices.ContainsFunc(a.Filter.Exclusions, selects) {
		return true
	}
	return slices.ContainsFunc(a.Filter.Inclusions, isForCluster) && !slices.ContainsFunc(a.Filter.Inclusions, selects)
}

// mayExclude is true of the kinds in the shipped argocd-cm that people write, if the real one is not known.
func (f Filter) mayExclude(object *manifest.Object) bool {
	shipped := FilteredKinds{
		APIGroups: []string{"", "discovery.k8s.io", "certificates.k8s.io", "cert-manager.io"},
		Kinds:     []string{"Endpoints", "EndpointSlice", "CertificateSigningRequest", "CertificateRequest"},
	}
	return !f.Known && shipped.has(object)
}

func (f FilteredKinds) has(object *manifest.Object) bool {
	isKind := len(f.Kinds) == 0 || slices.Contains(f.Kinds, "*") || slices.Contains(f.Kinds, object.Kind)
	return isKind && (len(f.APIGroups) == 0 || matchesAny(f.APIGroups, object.Group()))
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Matches(pattern, text) })
}
