package argocd

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"strings"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	settingsName    = "argocd-cm"
	secretTypeLabel = "argocd.argoproj.io/secret-type"
)

// settings is what the repository and the cluster tell of Argo CD itself.
type settings struct {
	// namespace is Argo CD's, as far as the repository shows.
	namespace string
	// clusters are those whose Secrets the repository holds.
	clusters []cluster
	// declared holds the specs of the repository's projects, and the data of its argocd-cm.
	declared     map[setting][]map[string]any
	live         memo.Map[string, map[string]any]
	liveProjects memo.Map[[2]string, map[string]any]
}

// cluster is one that is registered with Argo CD. Its login is never read.
type cluster struct {
	name, server, project string
	labels, annotations   map[string]string
	// home is the cluster of its Argo CD.
	home string
}

// notice learns from an object of the repository. The first Applications lie where Argo CD does.
func (s *settings) notice(object *manifest.Object, home, namespace string, atTop bool) {
	isLikelier := s.namespace == "" || namespace == usualNamespace
	if atTop && (kindMeant(object) != "" || isProject(object)) && isLikelier {
		s.namespace = namespace
	}
	if isClusterSecret(object) {
		c := clusterOf(object.Fields())
		c.home = home
		s.clusters = append(s.clusters, c)
	}
	if isProject(object) || isSettings(object) {
		if s.declared == nil {
			s.declared = map[setting][]map[string]any{}
		}
		which, content := setting{home, object.Kind, object.Name}, map[string]any{}
		maps.Copy(content, fieldpath.Get[map[string]any](object.Fields(), "spec"))
		maps.Copy(content, fieldpath.Get[map[string]any](object.Fields(), "data"))
		s.declared[which] = append(s.declared[which], content)
	}
}

func isProject(object *manifest.Object) bool {
	return object.Kind == "AppProject" && object.Group() == "argoproj.io"
}

func isSettings(object *manifest.Object) bool {
	return object.Kind == "ConfigMap" && object.Name == settingsName
}

func isClusterSecret(object *manifest.Object) bool {
	return object.Kind == "Secret" && fieldpath.Get[string](object.Metadata(), "labels", secretTypeLabel) == "cluster"
}

// textsOf returns the labels or the annotations of an object.
func textsOf(object map[string]any, key string) map[string]string {
	all := map[string]string{}
	for name, value := range fieldpath.Get[map[string]any](object, "metadata", key) {
		all[name], _ = value.(string)
	}
	return all
}

// completed returns a destination with both the name and the server of its cluster, as far as the repository tells them.
func (s *settings) completed(to byargocd.Destination, home string) byargocd.Destination {
	if to.Name == localName {
		to.Server = localServer
	}
	for _, c := range s.clusters {
		server := strings.TrimRight(c.server, "/")
		isIt := to.Name != "" && c.name == to.Name || to.Server != "" && server == to.Server
		if isIt && c.home == home && !strings.HasPrefix(c.name, sopsPrefix) && !strings.HasPrefix(server, sopsPrefix) {
			to.Name, to.Server = cmp.Or(to.Name, c.name), cmp.Or(to.Server, server)
		}
	}
	return to
}

func clusterOf(secret map[string]any) cluster {
	value := func(key string) string {
		decoded, _ := base64.StdEncoding.DecodeString(fieldpath.Get[string](secret, "data", key)) // Ciphertext reads as no value.
		return cmp.Or(fieldpath.Get[string](secret, "stringData", key), string(decoded))
	}
	c := cluster{name: value("name"), server: value("server"), project: value("project"), labels: textsOf(secret, "labels"), annotations: textsOf(secret, "annotations")}
	// It holds a copy of the login.
	delete(c.annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return c
}

// destination returns the cluster that an Application deploys to, and nothing for Argo CD's own.
func (s *settings) destination(app *application) string {
	name, server := app.Spec.Destination.Name, strings.TrimRight(app.Spec.Destination.Server, "/")
	for _, c := range s.clusters {
		if name != "" && c.name == name {
			server = strings.TrimRight(c.server, "/")
		}
	}
	if server == localServer || name == localName {
		return ""
	}
	return repo.Redacted(cmp.Or(name, server))
}

// config returns the live argocd-cm of a namespace, or nil. One that may not be read counts as none.
func (s *settings) config(ctx context.Context, live gitops.Live, namespace string) map[string]any {
	if live == nil {
		return nil
	}
	config, _ := s.live.Get(namespace, func() (map[string]any, error) { return live.Get(ctx, "v1", "ConfigMap", namespace, settingsName) })
	return config
}

// home returns the namespace of the Argo CD that serves those of this one.
func (s *settings) home(ctx context.Context, live gitops.Live, namespace string) string {
	for _, candidate := range []string{namespace, cmp.Or(s.namespace, usualNamespace), usualNamespace} {
		if s.config(ctx, live, candidate) != nil {
			return candidate
		}
	}
	return cmp.Or(s.namespace, namespace)
}

func (s *settings) tracking(ctx context.Context, live gitops.Live, app *application) byargocd.Tracking {
	home := s.home(ctx, live, app.Metadata.Namespace)
	config := s.config(ctx, live, home)
	setting := func(key string) string { return fieldpath.Get[string](config, "data", key) }
	t := byargocd.Tracking{
		Instance: app.Metadata.Name, Destination: app.Spec.Destination.Namespace, Installation: setting("installationID"),
		Method: setting("application.resourceTrackingMethod"), Label: cmp.Or(setting("application.instanceLabelKey"), "app.kubernetes.io/instance"),
	}
	if home != app.Metadata.Namespace {
		t.Instance = app.Metadata.Namespace + "_" + t.Instance
	}
	switch version := fieldpath.Get[string](config, "metadata", "labels", "app.kubernetes.io/version"); {
	case t.Method != "" || config == nil:
	// The default changed with Argo CD 3.
	case strings.HasPrefix(strings.TrimPrefix(version, "v"), "2."):
		t.Method = "label"
	default:
		t.Method = "annotation"
	}
	return t
}
