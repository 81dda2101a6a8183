package flux

import (
	"context"
	"slices"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
)

// lastRound returns what a Kustomization may make of the commit's files before the commit deletes it. It is nil where that
// cannot matter: the objects go with it, or the files give what it has already.
func (c *commit) lastRound(ctx context.Context, old *object, isDeleted bool) *byflux.Interim {
	if !isDeleted || old.kind != kindKustomization || old.cascades() || old.isSuspended() {
		return nil
	}
	last, _ := c.interims.Get(old.key, func() (*byflux.Interim, error) {
		spec, err := old.applierSpec()
		if err != nil || waitsFor(old.key, spec, old.owner(), c.before().specOf) {
			return nil, err
		}
		built := c.view(c.declared).built(ctx, old, spec)
		if built.failure != nil || c.isAsApplied(ctx, built) {
			return nil, built.failure
		}
		return built.asInterim(), nil
	})
	return last
}

// isAsApplied reports whether a Kustomization is known to have these very objects at the base, or in the cluster.
func (c *commit) isAsApplied(ctx context.Context, k *kustomization) bool {
	if k.isLive {
		built, err := k.seen.build(ctx, k)
		return err == nil && k.seen.appliedBy(ctx, k).digest == digestOf(built.Objects)
	}
	had := slices.DeleteFunc(slices.Clone(c.before().applied), func(o *object) bool { return o.owner() != k.key })
	return slices.EqualFunc(had, k.objects, func(a, b *object) bool { return a.digest == b.digest })
}
