package flux

import (
	"cmp"
	"context"
	"slices"
	"sync"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// commit is a side that has been read, beside what Flux had before it. It tells what Flux deletes on the way from one to the
// other. It is safe for concurrent use.
type commit struct {
	*reading
	*tree
	interims memo.Map[key, *byflux.Interim]
	// holders has all objects that the Kustomizations apply, and oldHolders those of the base.
	holders, oldHolders func() objectIndex
}

func (r *reading) commit(found *tree) *commit {
	c := &commit{reading: r, tree: found}
	c.holders = sync.OnceValue(func() objectIndex { return indexOf(found.objects) })
	c.oldHolders = sync.OnceValue(func() objectIndex { return indexOf(r.before().applied) })
	return c
}

// objectIndex finds objects by their kind and name.
type objectIndex map[[2]string][]*object

func indexOf(objects []*object) objectIndex {
	index := objectIndex{}
	for _, o := range objects {
		index[[2]string{o.kind, o.name}] = append(index[[2]string{o.kind, o.name}], o)
	}
	return index
}

// find lets an object without a namespace match any, as only one of the two may know that its kind has none.
func (index objectIndex) find(wanted *manifest.Object) []*object {
	return slices.DeleteFunc(slices.Clone(index[[2]string{wanted.Kind, wanted.Name}]), func(o *object) bool {
		return o.group() != groupOf(wanted.APIVersion) || wanted.Namespace != "" && o.namespace != "" && o.namespace != wanted.Namespace
	})
}

// interim returns what a Kustomization's old spec makes of the commit's files, or nil if the two do not meet or do not build.
func (c *commit) interim(ctx context.Context, k *kustomization) *byflux.Interim {
	interim, _ := c.interims.Get(k.key, func() (*byflux.Interim, error) {
		old, races := c.oldSpec(k)
		if !races || k.spec.Suspend {
			return nil, nil
		}
		built := c.view(c.declared).built(ctx, k.object, old)
		if built.failure != nil {
			return nil, built.failure
		}
		return built.asInterim(), nil
	})
	return interim
}

// asInterim is for a Kustomization that was built with its old spec.
func (k *kustomization) asInterim() *byflux.Interim {
	index := indexOf(k.objects)
	return &byflux.Interim{Prune: k.spec.Prune, Force: k.spec.Force, Has: func(o *manifest.Object) bool { return len(index.find(o)) > 0 }}
}

// taker returns the Kustomization that has an object from now on in the place of this one, or nil.
func (c *commit) taker(ctx context.Context, from key, cluster string, object *manifest.Object) *byflux.Taker {
	for _, o := range c.holders().find(object) {
		to := o.parent
		if to.key == from || o.cluster != cluster || to.spec.Suspend || to.failure != nil || to.rules().LeavesAlone(o.fields) {
			continue
		}
		taker := &byflux.Taker{Object: to.identity()}
		if old, found := c.before().specOf(from); found && c.applied[from] != nil {
			taker.InTime = waitsFor(from, old, to.key, c.before().specOf) && waitsFor(from, c.applied[from].spec, to.key, c.specOf)
		} else if found {
			// A Kustomization applies its objects before it prunes the one that had them.
			taker.InTime = c.before().objects[from].owner() == to.key
		}
		// Its old spec may be done with the commit first, and leave the object to the other's pruning.
		if interim := c.interim(ctx, to); interim != nil && !interim.Has(object) {
			taker.InTime = false
		}
		return taker
	}
	return nil
}

// inherited returns the fields of an object that another Kustomization has at the base and does not delete, or nil.
func (c *commit) inherited(ctx context.Context, to key, cluster string, object *manifest.Object) map[string]any {
	for _, old := range c.oldHolders().find(object) {
		if old.cluster == cluster && old.owner() != to && !c.fateOf(ctx, old).isDeleted {
			return old.fields
		}
	}
	return nil
}

// fate is what Flux does to an object that it has deployed. The upset is set where that is not what the commit asks for.
type fate struct {
	isDeleted bool
	upset     *byflux.Upset
	// isHidden says that what declares it cannot be built, so that nothing can be told.
	isHidden bool
}

func (c *commit) fateOf(ctx context.Context, old *object) fate { return c.fateAt(ctx, old, 0) }

func (c *commit) fateAt(ctx context.Context, old *object, depth int) fate {
	ownerKey := old.owner()
	owner, oldOwner := c.applied[ownerKey], c.before().objects[ownerKey]
	switch {
	case owner == nil && oldOwner == nil, ownerKey == old.key, depth > maxDepth:
		return fate{}
	case owner != nil && owner.failure != nil:
		return fate{isHidden: true}
	}
	head := headOf(cmp.Or(fieldpath.Get[string](old.fields, "apiVersion"), apiVersionOf(old.kind)), old.key)
	// An object is lost with its owner.
	var result fate
	if oldOwner != nil {
		result = c.fateAt(ctx, oldOwner, depth+1)
		ownerGoes := result.isDeleted && owner == nil
		result.isDeleted = result.isDeleted && !oldOwner.rules().KeptOnRemoval().Stays()
		result.isHidden = result.isHidden && owner == nil
		if last := c.lastRound(ctx, oldOwner, ownerGoes); last != nil && last.Prune && !last.Has(head) {
			result = fate{isDeleted: true, upset: &byflux.Upset{Why: byflux.OldSpecDeletes, Object: old.identity(), By: ownerKey.identity()}}
		}
	}
	if owner != nil && !result.isDeleted {
		result = c.fateUnder(ctx, owner, old, head)
	}
	isUnlisted := oldOwner != nil && oldOwner.isLive && len(indexOfNames(oldOwner.inventory()).find(head)) == 0
	isMarked := byflux.Kustomization{IsResourceSet: ownerKey.kind == kindResourceSet}.KeptByMark(old.fields, old.isLive).Stays()
	if isForced := result.upset != nil && result.upset.Why == byflux.ForcedOut; !result.isDeleted || (isUnlisted || isMarked) && !isForced {
		return fate{isHidden: result.isHidden}
	}
	if taker := c.taker(ctx, ownerKey, old.cluster, head); taker != nil && taker.InTime {
		return fate{}
	} else if taker != nil && result.upset == nil {
		result.upset = &byflux.Upset{Why: byflux.Moves, Object: old.identity(), By: ownerKey.identity(), To: taker.Object}
	}
	return result
}

func indexOfNames(heads []*manifest.Object) objectIndex {
	objects := make([]*object, len(heads))
	for i, head := range heads {
		objects[i] = &object{key: keyOf("", head.Fields()), fields: head.Fields()}
	}
	return indexOf(objects)
}

// fateUnder is for an object whose owner stays.
func (c *commit) fateUnder(ctx context.Context, owner *kustomization, old *object, head *manifest.Object) fate {
	if owner.spec.Suspend {
		return fate{}
	}
	upset := func(why byflux.UpsetReason) fate {
		return fate{isDeleted: true, upset: &byflux.Upset{Why: why, Object: old.identity(), By: owner.identity()}}
	}
	i := slices.IndexFunc(owner.objects, func(o *object) bool { return o.key == old.key })
	isPruned, interim := i < 0 && owner.spec.Prune, c.interim(ctx, owner)
	leavesInterim := interim != nil && !interim.Has(head)
	switch {
	case leavesInterim && interim.Prune && !isPruned:
		return upset(byflux.OldSpecDeletes)
	case leavesInterim && !interim.Prune && isPruned:
		return upset(byflux.OldSpecKeeps)
	case i >= 0 && (owner.spec.Force || owner.rules().HasMark(owner.objects[i].fields, "force", "enabled")):
		if len(invalidIn(owner.objects[i].fields)) > 0 && len(invalidIn(old.fields)) == 0 {
			return upset(byflux.ForcedOut)
		}
	}
	return fate{isDeleted: isPruned}
}

// upsetOf returns what may delete a HelmRelease or a Kustomization that stays, with all that it deploys.
func (c *commit) upsetOf(ctx context.Context, k key) *byflux.Upset {
	old := c.before().objects[k]
	if old == nil || !old.cascades() {
		return nil
	}
	return c.fateOf(ctx, old).upset
}

// cascades reports whether what the object has deployed is deleted with it.
func (o *object) cascades() bool {
	if o.kind == kindHelmRelease {
		return !o.isSuspended()
	}
	return !o.rules().KeptOnRemoval().Stays()
}

// keptOn returns the Kustomizations that have left the repository and stay in the cluster, where they go on applying its files.
func (c *commit) keptOn(ctx context.Context) (kept []*object) {
	for _, old := range c.before().inOrder {
		owner := c.applied[old.owner()]
		if old.kind != kindKustomization || owner == nil || c.declared[old.key] != nil || old.key == c.top.key || old.isSuspended() {
			continue
		}
		if its := c.fateOf(ctx, old); !its.isDeleted && !its.isHidden {
			held := *old
			held.parent, kept = owner, append(kept, &held)
		}
	}
	return kept
}

// left returns the entries that the repository no longer declares. Against a cluster, these are only those that Flux deletes
// with their objects.
func (c *commit) left(ctx context.Context) (entries []gitops.Entry) {
	for _, old := range c.before().inOrder {
		if !old.isDeployer() || c.declared[old.key] != nil || c.applied[old.key] != nil {
			continue
		}
		its := c.fateOf(ctx, old)
		entry, isAtBase := c.before().entries[old.key]
		last := c.lastRound(ctx, old, its.isDeleted)
		touchesObjects := its.isDeleted && old.cascades() || last != nil
		if old.isLive && touchesObjects {
			entry = liveEntry(old)
		} else if !isAtBase || its.isHidden || old.parent == nil {
			continue
		}
		entry.Absent, entry.Needs = true, nil
		if entry.Release != nil {
			entry.Release = new(*entry.Release)
			entry.Release.Circumstances, entry.Release.Leaving = byflux.Circumstances{Upset: its.upset}, true
		} else {
			entry.Kustomization = new(*entry.Kustomization)
			entry.Kustomization.Circumstances = byflux.Circumstances{Upset: its.upset}
			entry.Kustomization.Suspended, entry.Kustomization.Interim = old.isSuspended(), last
			entry.Kustomization.TakerOf = func(o *manifest.Object) *byflux.Taker {
				return c.taker(context.WithoutCancel(ctx), old.key, entry.Cluster, o)
			}
		}
		if !its.isDeleted {
			entry = entry.Orphaning()
		}
		entries = append(entries, entry)
	}
	return entries
}

func liveEntry(o *object) gitops.Entry {
	entry := gitops.Entry{Name: o.name, Namespace: o.namespace, Object: o.identity(), Labels: o.labels()}
	// The API server has checked the specs.
	if o.kind != kindHelmRelease {
		spec, _ := o.applierSpec()
		entry.Cluster, entry.Kustomization = spec.KubeConfig.cluster(o.key), new(o.rules())
		entry.Kustomization.Inventory = o.inventory()
		return entry
	}
	spec, _ := specOf[releaseSpec](o)
	entry.Cluster, entry.Release = spec.KubeConfig.cluster(o.key), releaseRules(o, spec, controller{})
	entry.Release.Live = deployedBy(o)
	entry.Name, entry.Namespace = entry.Release.Live.Name, entry.Release.Live.Namespace
	return entry
}

// handOver tells of each Helm release that one HelmRelease uninstalls and a new one installs.
func handOver(nodes []node, left []gitops.Entry) {
	for _, old := range left {
		for _, n := range nodes {
			if old.Release == nil || !old.Release.Cascades || n.Release == nil {
				continue
			}
			if n.Cluster == old.Cluster && n.Name == old.Name && n.Release.StorageNamespace == old.Release.StorageNamespace && n.Release.Live == nil {
				old.Release.Upset, n.Release.Succeeds = &byflux.Upset{Why: byflux.HandsOver, Object: old.Object, To: n.Object}, true
			}
		}
	}
}
