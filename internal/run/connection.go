package run

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// connection is a cluster and its release records. The zero value is no cluster.
type connection struct {
	*deploy.Cluster
	// api is nil where only the records are read.
	api *cluster.API
	// rehearsed, if it is set, stands for the client in a simulation.
	rehearsed simulate.Server
}

func (p *Planner) connect(settings cluster.Settings) (connection, error) {
	connected, err := p.tools.Clusters.Connect(settings)
	return connection{Cluster: connected}, err
}

func (c connection) context() string {
	if c.Cluster == nil {
		return ""
	}
	return c.Client.Context
}

// asFarAs returns the connection for a command that reads the records whatever its --dry-run.
func (c connection) asFarAs(mode deploy.DryRun) connection {
	if mode == deploy.DryRunClient {
		c.api = nil
	}
	return c
}

// watched returns the cluster for a simulation, or nil if there is none to ask.
func (c connection) watched(known *secrets.Set) simulate.Server {
	if c.api == nil {
		return nil
	}
	if c.rehearsed != nil {
		return watchedCluster{Server: c.rehearsed, known: known}
	}
	return watchedCluster{Server: c.Client, known: known}
}

// watchedCluster learns the value of each Secret that is read.
type watchedCluster struct {
	simulate.Server
	known *secrets.Set
}

func (w watchedCluster) Get(ctx context.Context, at cluster.Address) (map[string]any, error) {
	object, err := w.Server.Get(ctx, at)
	if object["kind"] == "Secret" {
		w.known.AddObject(object)
	}
	return object, err
}
