package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// rendering is one side of a pair. It is rendered anew only when its chart would see other APIs.
type rendering struct {
	loaded side.Loaded
	side   side.Side
	err    error
	// apis are the custom ones that it was rendered with. done says that it was.
	apis []string
	done bool
}

// load reads the entry's chart and values, the first time.
func (r *rendering) load(ctx context.Context, p *Planner, e *Entry, a attempt) bool {
	if !r.loaded.Ready() && r.err == nil {
		if r.err = e.Err; r.err == nil {
			r.loaded, r.err = deadline.Within(ctx, a.Timeout, func(ctx context.Context) (side.Loaded, error) {
				return p.loadOf(ctx, e.Upgrade, a.secrets)
			})
		}
		if r.err != nil {
			r.loaded = side.Loaded{}
		}
	}
	return r.loaded.Ready()
}

func (r *rendering) render(ctx context.Context, a attempt, release side.Release, env side.Env) {
	release.Pending = mentioned(release.Pending, r.loaded)
	apis := slices.Compact(slices.Sorted(slices.Values(release.Pending.Capabilities())))
	if r.done && slices.Equal(apis, r.apis) {
		return
	}
	loaded := r.loaded
	r.apis, r.done = apis, true
	// Helm refuses a version that does not parse.
	if version, err := admission.ParseVersion(loaded.Capabilities(env, nil).KubeVersion); err == nil {
		release.BuiltInAPIs = version.Capabilities()
	}
	r.side, r.err = deadline.Within(ctx, a.Timeout, func(ctx context.Context) (side.Side, error) { return side.Render(ctx, loaded, release, env) })
	if r.err == nil {
		// No revision holds either side.
		r.side.Chart.Revision = 0
	}
}

// mentioned returns the definitions whose group the chart or its values name. Decoding the others takes long.
func mentioned(definitions crd.Set, loaded side.Loaded) crd.Set {
	named := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(definitions), func(definition crd.Definition) bool {
		group := groupOf(definition)
		if _, known := named[group]; !known {
			named[group] = loaded.Mentions(group)
		}
		return !named[group]
	})
}

// surroundings returns what both sides of a pair are rendered with. The CRDs are those of --crds-from.
func (c *change) surroundings(ctx context.Context, r *pair) (side.Release, side.Env, error) {
	e := r.entry()
	env := connection{}.env(e.Target, r.attempt.secrets)
	env.NoHooks, env.IncludeCRDs = e.Flags.NoHooks, e.Flags.IncludeCRDs
	release := side.Release{Name: e.Name, Pins: c.pins, Lookup: side.Lookup{Cure: "To let it read a cluster, plan the upgrade against that."}}
	var err error
	if env.Helm = deployersHelm(); e.Declared == nil {
		env.Helm, err = c.loader.Caller(ctx)
	}
	if err == nil && r.next != nil {
		release.Pending, err = c.loader.Definitions(e.helm(env.Helm), e.Spec.CRDsFrom, e.Spec.Capabilities(env, nil))
	}
	return release, env, cmp.Or(err, checkNamespace(e.Namespace))
}

// renderOld renders the base's release as a first install, beside the CRDs of the others.
func (c *change) renderOld(ctx context.Context, r *pair, others crd.Set) {
	release, env, err := c.surroundings(ctx, r)
	if err != nil {
		r.from.err = err
	} else if r.from.load(ctx, c.Planner, r.old, r.attempt) {
		// Flux and Argo CD may have deployed it under another name, or in another namespace.
		release.Name, env.Namespace = r.old.Name, r.old.Namespace
		own := side.Side{CRDs: r.from.loaded.EveryCRD(env)}.Definitions()
		release.Pending, release.RenderOnce, release.Settled = slices.Concat(others, release.Pending, own), true, true
		r.from.render(ctx, r.attempt, release, env)
	}
}

// history returns the base's release as the one revision that is deployed.
func (r *pair) history() store.History {
	deployed := &helm.Release{
		Name: r.old.Name, Namespace: r.old.Namespace, Status: "deployed", Values: r.from.side.Values, Defaults: r.from.side.Defaults.Values,
	}
	if r.from.side.Chart != nil {
		deployed.Chart = *r.from.side.Chart
	}
	deployed.Chart.Revision = 1
	return store.History{Last: deployed, Deployed: deployed, Revisions: 1, Resource: "secrets"}
}

// sides renders the head's release as an upgrade of the base's. earlier holds the CRDs that its needs bring.
func (c *change) sides(ctx context.Context, r *pair, earlier crd.Set) (sides, error) {
	release, env, err := c.surroundings(ctx, r)
	if err = cmp.Or(r.next.Err, err); err != nil {
		return sides{}, err
	}
	s := sides{from: r.from.side, deployed: c.deployedIn(r.cluster(), nil), pending: slices.Concat(earlier, release.Pending), source: r.next.Spec.Source}
	deployment := simulate.Deployment{Release: r.next.release(), Helm: env.Helm, Flags: r.next.Flags, Deployer: r.next.rules()}
	if r.wasInstalled() {
		deployment.Previous = r.old.asPrevious()
	}
	if r.next.Absent {
		deployment.History = r.history()
		s.operation = simulate.Uninstall(deployment)
		s.operation.Offline, s.from.Unchecked = true, c.baseLimits(r)
		return s, nil
	}
	if !r.to.load(ctx, c.Planner, r.next, r.attempt) {
		return s, r.to.err
	}
	upgrades := s.from.Chart != nil
	s.operation = simulate.Offline(deployment, upgrades)
	s.operation.ChangesRecord = upgrades && r.next.rules() != nil && r.old.rules().Ciphertext != r.next.rules().Ciphertext
	s.operation.Name, s.source, release.History.Resource = plan.Install, r.to.loaded.Source, "secrets"
	if upgrades {
		s.operation.Name, release.History, release.Lookup.Deployed = plan.Upgrade, r.history(), s.from.Objects
		release.Stored = func() []*manifest.Object { return s.from.Objects }
		r.next.asFluxRenders(&r.to.loaded, &release, deployment.Previous)
	} else if s.operation.AppliesCRDs {
		if release.InstalledCRDs, err = side.CRDsToInstall(r.to.loaded.Chart, r.to.loaded.Merged, env); err != nil {
			return s, fmt.Errorf("cannot read the crds/ of the chart %s: %w", s.source.Chart, err)
		}
		s.pending = slices.Concat(s.pending, s.operation.InstalledDefinitions(release.InstalledCRDs.Objects, nil))
	}
	release.Pending = slices.Concat(s.deployed, s.pending)
	r.to.render(ctx, r.attempt, release, env)
	s.to = r.to.side
	s.to.Unchecked = slices.Concat(c.baseLimits(r), s.to.Unchecked, schemaLimits(env.Helm, r.to.loaded))
	return s, r.to.err
}

// baseLimits says so if the base does not render, which must not stand in the way of its repair.
func (c *change) baseLimits(r *pair) []side.Unchecked {
	if r.from.err == nil {
		return nil
	}
	cause := shortened(c.loader.Base().Plain(r.attempt.secrets.Scrubber()(r.from.err.Error())))
	return []side.Unchecked{{Message: "The base does not render, so nothing is compared with it: " + cause}}
}
