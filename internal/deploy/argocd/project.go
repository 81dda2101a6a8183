package argocd

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Project is the spec of an AppProject. A nil one, which is not known, permits everything.
type Project struct {
	Name string `json:"-"`
	// Missing says that Argo CD has none of this name.
	Missing bool `json:"-"`

	SourceRepos                []string      `json:"sourceRepos"`
	Destinations               []Destination `json:"destinations"`
	ClusterResourceWhitelist   []kinds       `json:"clusterResourceWhitelist"`
	ClusterResourceBlacklist   []kinds       `json:"clusterResourceBlacklist"`
	NamespaceResourceWhitelist []kinds       `json:"namespaceResourceWhitelist"`
	NamespaceResourceBlacklist []kinds       `json:"namespaceResourceBlacklist"`
	SyncWindows                []window      `json:"syncWindows"`
}

// Destination is that of an Application, or a pattern for it in a project.
type Destination struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	// Written is the name or the server as the Application has it. The other of the two is empty if it is not known.
	Written string `json:"-"`
}

type kinds struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

// refusals returns why the project refuses the Application, whatever its objects are.
func (a Application) refusals() (notes []deploy.Note) {
	p := a.Project
	switch {
	case p == nil:
		return nil
	case p.Missing:
		return []deploy.Note{deploy.NotPermitted{Project: p.Name, Subject: deploy.MissingProject}}
	}
	for _, url := range slices.Compact(slices.Sorted(slices.Values(a.Repositories))) {
		if !p.permitsSource(url) {
			notes = append(notes, deploy.NotPermitted{Project: p.Name, Subject: deploy.SourceRepository, Name: repo.Redacted(url)})
		}
	}
	if !p.permitsDestination(a.Destination) {
		notes = append(notes, deploy.NotPermitted{Project: p.Name, Subject: deploy.DestinationNamespace, Name: a.Destination.Namespace})
	}
	return notes
}

// refusalsOf returns one for each kind and each namespace of the objects that is not permitted.
func (p *Project) refusalsOf(objects []*manifest.Object, to Destination) (notes []deploy.Note) {
	var all []deploy.NotPermitted
	for _, object := range objects {
		subject, name := p.refuses(object, to)
		if name == "" {
			continue
		}
		at := slices.IndexFunc(all, func(known deploy.NotPermitted) bool { return known.Subject == subject && known.Name == name })
		if at < 0 {
			at, all = len(all), append(all, deploy.NotPermitted{Project: p.Name, Subject: subject, Name: name})
		}
		all[at].Objects = append(all[at].Objects, object)
	}
	for _, refusal := range all {
		notes = append(notes, refusal)
	}
	return notes
}

// refuses names the kind or the namespace of an object, if that is not permitted.
func (p *Project) refuses(object *manifest.Object, to Destination) (_ deploy.Subject, name string) {
	if p == nil || p.Missing {
		return 0, ""
	}
	isIn := func(list []kinds) bool { return slices.ContainsFunc(list, func(k kinds) bool { return k.has(object) }) }
	inCluster := isIn(p.ClusterResourceWhitelist) && !isIn(p.ClusterResourceBlacklist)
	inNamespace := (p.NamespaceResourceWhitelist == nil || isIn(p.NamespaceResourceWhitelist)) && !isIn(p.NamespaceResourceBlacklist)
	to.Namespace = object.Namespace
	// A custom kind whose CRD is not known is only taken to have a namespace.
	mayBeInCluster := object.Namespace == "" || !admission.BuiltIn(object.APIVersion, object.Kind) && object.Metadata()["namespace"] == nil
	switch {
	case mayBeInCluster && inCluster:
		return 0, ""
	case object.Namespace == "" || !inNamespace:
		return deploy.ObjectKind, strings.TrimSuffix(object.Kind+"."+object.Group(), ".")
	case !p.permitsDestination(to):
		return deploy.DestinationNamespace, object.Namespace
	}
	return 0, ""
}

func (k kinds) has(object *manifest.Object) bool {
	matches := func(pattern, text string) bool {
		matched, _ := path.Match(pattern, text) // One that does not parse matches nothing.
		return matched
	}
	return matches(k.Group, object.Group()) && matches(k.Kind, object.Kind) && matches(cmp.Or(k.Name, "*"), object.Name)
}

func (p *Project) permitsSource(url string) (permitted bool) {
	for _, pattern := range p.SourceRepos {
		pattern, denies := strings.CutPrefix(pattern, "!")
		matches := pattern == "*" && !denies || Matches(normalURL(pattern), normalURL(url), '/')
		if denies && matches {
			return false
		}
		permitted = permitted || matches || denies
	}
	return permitted
}

// normalURL is the same for the spellings that a project takes for one. Those of ssh and of https are not.
func normalURL(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	if regexp.MustCompile(`^[^/:]*@[^@]+$`).MatchString(url) {
		url = strings.Replace(url, ":", "/", 1)
	}
	return strings.TrimPrefix(strings.TrimSuffix(url, ".git"), "ssh://")
}

// permitsDestination takes a name or a server that is not known to be one that passes.
func (p *Project) permitsDestination(to Destination) (permitted bool) {
	denies := func(pattern string) bool { return strings.HasPrefix(pattern, "!") }
	passes := func(pattern, text string) bool {
		return Matches(strings.TrimPrefix(pattern, "!"), text) != denies(pattern)
	}
	mayPass := func(pattern, text string) bool { return pattern != "" && (text == "" || passes(pattern, text)) }
	for _, item := range p.Destinations {
		byName, byServer, byNamespace := mayPass(item.Name, to.Name), mayPass(item.Server, to.Server), passes(item.Namespace, to.Namespace)
		switch {
		case (byName || byServer) && byNamespace:
			permitted = true
		case !byName && denies(item.Name), !byServer && denies(item.Server) && byNamespace:
			return false
		case !byNamespace && denies(item.Namespace) && byServer && (to.Server != "" || item.Server == "*"):
			return false
		}
	}
	return permitted
}
