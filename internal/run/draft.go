package run

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// draft is a unit on its way to its sides. Under --base those are made again when more CRDs come to light, so it keeps
// what it has loaded and rendered. It is safe for concurrent use.
type draft struct {
	source.Unit
	planner *Planner
	known   *secrets.Set

	loaded   memo.Map[struct{}, side.Loaded]
	deployed memo.Map[struct{}, start]
	// rendered holds a side for each set of custom APIs that the chart was shown.
	rendered memo.Map[string, side.Side]
}

func (p *Planner) draft(unit source.Unit, known *secrets.Set) *draft {
	return &draft{Unit: unit, planner: p, known: known}
}

func (d *draft) attempt() attempt { return attemptOf(d.Unit, d.known) }

func (d *draft) loader() *load.Loader { return d.planner.tools.Loader }

// helmVersion is that of the Helm which renders for the unit's deployer.
func (d *draft) helmVersion(ctx context.Context) (helm.Version, error) {
	return d.Deployer.Helm(ctx, d.loader().Caller)
}

// job returns what the deployer is asked about, but for the pending CRDs.
func (d *draft) job(ctx context.Context, c connection) (deploy.Job, error) {
	version, err := d.helmVersion(ctx)
	env := side.Env{Namespace: d.Namespace, API: c.api, IncludeTests: d.IncludeTests, Secrets: d.known}
	return deploy.Job{Release: d.Release(), Flags: d.Flags, Helm: version, Env: env}, err
}

// pending returns the earlier CRDs, and then those of --crds-from.
func (d *draft) pending(job deploy.Job, earlier crd.Set) (crd.Set, error) {
	if len(d.Input.CRDsFrom) == 0 {
		return earlier, nil
	}
	named, err := d.loader().Definitions(d.Helm(job.Helm), d.Input.CRDsFrom, d.Input.Capabilities(job.RenderEnv(), earlier))
	return slices.Concat(earlier, named), err
}

// load reads the chart and the values once, as a getter may ask for a passphrase. A timeout is kept like any other error.
func (d *draft) load(ctx context.Context) (side.Loaded, error) {
	if d.Err != nil {
		return side.Loaded{}, d.Err
	}
	return d.loaded.Get(struct{}{}, func() (side.Loaded, error) {
		return deadline.Within(ctx, d.Timeout, func(ctx context.Context) (side.Loaded, error) {
			version, err := d.helmVersion(ctx)
			if err != nil {
				return side.Loaded{}, err
			}
			return d.loader().Load(ctx, d.Helm(version), d.Input, d.known)
		})
	})
}

// render renders anew only where the chart would see other APIs.
func (d *draft) render(ctx context.Context, render deploy.Render) (side.Side, error) {
	apis := slices.Compact(slices.Sorted(slices.Values(render.Release.Pending.Capabilities())))
	return d.rendered.Get(strings.Join(apis, " "), func() (side.Side, error) { return deadline.Within(ctx, d.Timeout, render.Side) })
}

// inCluster is the old side of a plan without --base. With --dry-run=client, nothing is taken to be deployed.
func (d *draft) inCluster(ctx context.Context) (start, error) {
	if d.Flags.DryRun == deploy.DryRunClient {
		return start{}, d.checkRecordsNamespace()
	}
	return d.deployed.Get(struct{}{}, func() (start, error) { return deadline.Within(ctx, d.Timeout, d.readCluster) })
}

// readAhead gets all that does not hang on the units before this one. Its sides tell of a failure.
func (d *draft) readAhead(ctx context.Context) {
	_ = parallel.All(
		func() error { _, err := d.load(ctx); return err },
		func() error { _, err := d.inCluster(ctx); return err })
}

// readCluster asks for what the cluster serves, what is deployed there and the version of Helm, all at once.
func (d *draft) readCluster(ctx context.Context) (from start, err error) {
	if err := d.checkRecordsNamespace(); err != nil {
		return start{}, err
	}
	if from.cluster, err = d.planner.connect(d.Cluster); err == nil {
		err = parallel.All(
			func() (err error) { from.cluster.api, err = from.cluster.Client.API(); return err },
			func() (err error) {
				from.State, err = d.Deployer.Read(ctx, from.cluster.Cluster, d.Release())
				return err
			},
			func() error { _, err := d.helmVersion(ctx); return err })
	}
	if err != nil && d.ClusterHint != "" {
		err = fmt.Errorf("%w\n%s", err, d.ClusterHint)
	}
	return from, err
}

func (d *draft) checkRecordsNamespace() error {
	if name, kept := d.Deployer.Records(d.Release()); kept {
		return checkNamespace(name.Namespace)
	}
	return nil
}

// checkNamespace refuses a name that no namespace can have. The server would only say that it holds nothing.
func checkNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q cannot be a namespace; use up to 63 lower-case letters and digits, with - between them", name)
	}
	return nil
}
