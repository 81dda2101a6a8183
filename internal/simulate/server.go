package simulate

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Server is what a simulation asks of an API server.
type Server interface {
	merge.APIServer
	API() (*cluster.API, error)
	GetMetadata(ctx context.Context, at cluster.Address) (map[string]any, error)
	List(ctx context.Context, resource cluster.Resource, namespace string, query cluster.Query) ([]map[string]any, error)
	Allows(ctx context.Context, access cluster.Access) (bool, error)
	User(ctx context.Context) string
}

// server is a cluster that can be asked.
type server struct {
	setting
	client Server
	api    *cluster.API
	reader *reader
}

func newServer(client Server, given setting) (server, error) {
	api, err := client.API()
	return server{setting: given, client: client, api: api, reader: &reader{client: client, api: api}}, err
}

func (s server) kubernetes() admission.Version { return versionOrNewest(s.api.Version.GitVersion) }

func (s server) readError() error { return s.reader.err }

// A plan that only compares manifests reads nothing but the release's own objects.
func (s server) depth() depth {
	if s.checks.Merges() {
		return rulesRead
	}
	return rulesUnknown
}

func (s server) neighbours() neighbours {
	if s.checks.Merges() {
		return s.reader
	}
	return newOldSide(s.script, s.script.From.Definitions(), notAsked)
}

func (s server) served(of kind) (cluster.Resource, []string) {
	resource, _ := s.api.AnyVersion(of.group, of.name)
	return resource, s.api.Versions(schema.GroupKind{Group: of.group, Kind: of.name})
}

func (s server) claims(ctx context.Context, namespace string) (names []string, _ answer) {
	live, err := s.client.List(ctx, cluster.Core("persistentvolumeclaims"), namespace, cluster.Query{MetadataOnly: true})
	for _, claim := range live {
		names = append(names, fieldpath.Get[string](claim, "metadata", "name"))
	}
	return names, s.reader.answer(claimKind(), err)
}
