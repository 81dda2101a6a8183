package deploy

import (
	"context"
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Clusters holds the connections of a run. It is safe for concurrent use.
type Clusters struct {
	// Store says where Helm keeps its records.
	Store store.Settings

	clients memo.Map[string, *cluster.Client]
	heads   liveHeads
}

// Cluster is an API server, and the records of its releases.
type Cluster struct {
	Client  *cluster.Client
	Records *store.Store
	heads   *liveHeads
}

// Connect sends nothing yet. All that have the same settings share a client.
func (c *Clusters) Connect(settings cluster.Settings) (*Cluster, error) {
	client, err := c.clients.Get(fmt.Sprintf("%#v", settings), func() (*cluster.Client, error) { return cluster.Connect(settings) })
	if err != nil {
		return nil, err
	}
	records, err := store.Open(c.Store, client)
	if err != nil {
		return nil, err
	}
	return &Cluster{Client: client, Records: records, heads: &c.heads}, nil
}

// Recorded returns the state that the records of a Helm release tell.
func (c *Cluster) Recorded(ctx context.Context, name store.Name) (State, error) {
	history, err := c.Records.History(ctx, name.Namespace, name.Name)
	state := State{History: history, Client: c.Client}
	if err == nil && history.Revisions > 1 && history.Baseline() != nil && history.Last != history.Deployed {
		state.Unfinished, err = c.Records.Unfinished(ctx, name, state.lastDeployed())
	}
	return state, err
}
