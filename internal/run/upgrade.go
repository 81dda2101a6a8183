package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Upgrade is one `helm upgrade`: from the deployed revision to a chart.
type Upgrade struct {
	Target
	Spec   side.Spec
	Flags  simulate.Flags
	Origin Origin
	// AsHelmDiff says that the plan stands in for helm-diff's.
	AsHelmDiff bool

	// Declared is set if Flux or Argo CD deploys it. It then has the word on all that Spec and Flags would say of Helm.
	Declared *gitops.Entry

	// earlier holds the CRDs that the releases before it in a batch bring.
	earlier crd.Set
}

func (u Upgrade) attempt() attempt { return newAttempt(u.Target, plan.Upgrade, u.Spec.Source.Password) }

func (u Upgrade) sides(ctx context.Context, p *Planner, known *secrets.Set) (sides, error) {
	if u.Declared != nil && u.Declared.Rules.Release == nil {
		return u.syncSides(ctx, p, known)
	}
	var s sides
	var env side.Env
	var loaded side.Loaded
	// The chart is loaded while the cluster is asked.
	err := parallel.All(
		func() (err error) { loaded, err = p.loadOf(ctx, u, known); return err },
		func() (err error) { s, env, err = u.operation(ctx, p, known); return err })
	if err != nil {
		return sides{}, err
	}
	release := side.Release{Name: u.Name, History: s.operation.History, Lookup: u.lookup(s)}
	u.asFluxRenders(&loaded, &release, u.deployedAs())
	if s.operation.AppliesCRDs && env.API != nil {
		if release.InstalledCRDs, err = side.CRDsToInstall(loaded.Chart, loaded.Merged, env); err != nil {
			return sides{}, fmt.Errorf("cannot read the crds/ of the chart %s: %w", loaded.Source.Chart, err)
		}
	}
	named, err := p.loader.Definitions(u.helm(env.Helm), u.Spec.CRDsFrom, u.Spec.Capabilities(env, u.earlier))
	if err != nil {
		return sides{}, err
	}
	s.source = loaded.Source
	s.pending = slices.Concat(u.earlier, named, s.operation.InstalledDefinitions(release.InstalledCRDs.Objects, env.API))
	release.Pending = s.pending
	// The stored objects are read while the chart renders.
	stored := sync.OnceValues(func() (side.Side, error) { return side.Stored(s.operation.History.Baseline(), u.deployedIn(env)) })
	release.Stored = func() []*manifest.Object { from, _ := stored(); return from.Objects }
	err = parallel.All(
		func() (err error) {
			s.from, s.lastDeployed, err = u.oldSides(stored, s.operation.History, env)
			return err
		},
		func() (err error) { s.to, err = side.Render(ctx, loaded, release, env); return err },
		func() error {
			if s.operation.Name == plan.Upgrade {
				s.cluster.prefetch(ctx, loaded.EveryCRD(env))
			}
			return nil
		})
	s.to.Unchecked = append(s.to.Unchecked, schemaLimits(env.Helm, loaded)...)
	return s, err
}

// schemaLimits says so where the calling Helm may judge the values otherwise than the SDK has.
func schemaLimits(version helm.Version, loaded side.Loaded) []side.Unchecked {
	if !version.OlderThanFollowed() || loaded.Options.SkipSchemaValidation || !loaded.Chart.HasSchema() {
		return nil
	}
	return []side.Unchecked{{
		Message: fmt.Sprintf("Helm %s checks values against the chart's schema with another library, and may refuse these.", version.Version),
		Fix:     "Use Helm " + helm.OldestFollowed + " or later.",
	}}
}

// operation is an install if the release has nothing to upgrade.
func (u Upgrade) operation(ctx context.Context, p *Planner, known *secrets.Set) (s sides, env side.Env, err error) {
	deployment := simulate.Deployment{Release: u.release(), Flags: u.Flags}
	if u.Flags.DryRun == simulate.DryRunClient {
		deployment.Helm, err = p.loader.Caller(ctx)
		err = cmp.Or(err, checkNamespace(u.Namespace))
	} else {
		s.cluster, deployment, err = p.open(ctx, u.recorded(), u.Flags)
	}
	if u.Declared != nil {
		deployment.Release, deployment.Deployer, deployment.Previous = u.release(), u.rules(), u.deployedAs()
	}
	if err == nil {
		s.operation, err = simulate.Upgrade(deployment)
	}
	if err != nil {
		return s, env, u.inItsCluster(err)
	}
	env = s.cluster.env(u.Target, known)
	env.Helm, env.NoHooks, env.IncludeCRDs = s.operation.Helm, s.operation.Flags.NoHooks, u.Flags.IncludeCRDs
	return s, env, nil
}

// oldSides returns the side that Helm starts from, and the one that was last deployed if that is another.
func (u Upgrade) oldSides(stored func() (side.Side, error), history store.History, env side.Env) (from, lastDeployed side.Side, err error) {
	from, err = stored()
	comparesCRDs := u.Flags.IncludeCRDs && history.Baseline() != nil && history.Deployed != nil
	if err == nil && comparesCRDs {
		from, err = from.WithStoredCRDs(history.Deployed, env)
	}
	if err == nil {
		lastDeployed, err = side.Stored(history.Superseded, env)
	}
	return from, lastDeployed, err
}

// lookup says what a template's lookup reads. It is real, as in the upgrade; but it lets a chart read Secrets,
// so under Helm 3 the jobs that were written for helm-diff keep what they had.
func (u Upgrade) lookup(s sides) side.Lookup {
	underHelm3 := s.operation.Helm.Major() == 3
	asInHelmDiff := underHelm3 && u.AsHelmDiff
	switch {
	case u.Flags.DryRun == simulate.DryRunServer:
		return side.Lookup{Cluster: s.cluster.client}
	case u.Flags.DryRun != simulate.DryRunDefault || asInHelmDiff:
		return side.Lookup{Cure: "To let it read the cluster, pass --dry-run=server"}
	}
	return side.Lookup{Cluster: s.cluster.client, ForbiddenIsEmpty: underHelm3 && !u.Flags.CheckPermissions}
}
