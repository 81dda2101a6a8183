package argocd

import (
	"cmp"
	"context"
	"slices"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// deployed is an Application or an ApplicationSet that exists: the cluster has it, or the base of the pull request declares it.
type deployed struct {
	object *manifest.Object
	// cluster is where it lives. owner deploys or generates it, and is nil for one that is applied by hand.
	cluster    string
	owner      *plan.Object
	keepsNulls bool
}

func (d deployed) id() plan.Object {
	return identity(d.object.Kind, d.cluster, d.object.Namespace, d.object.Name)
}

func newObject(kind, namespace, name string, fields map[string]any) *manifest.Object {
	return (&manifest.Object{APIVersion: apiVersion, Kind: kind, Namespace: namespace, Name: name}).With(fields, "")
}

// asDeployed returns the node for the other side of a pull request, after the set that generates it.
func (n *node) asDeployed() (all []deployed) {
	if n.invalid != nil || n.fields == nil {
		return nil
	}
	d := deployed{object: newObject(n.entry.Object.Kind, n.namespace, n.name, n.fields), cluster: n.cluster, keepsNulls: n.keepsNulls()}
	if n.parent != nil {
		if d.owner = new(n.parent.entry.Object); n.parent.set != nil {
			all = n.parent.asDeployed()
		}
	}
	return append(all, d)
}

// fate is what becomes of one that the repository no longer declares.
type fate int

const (
	undecided fate = iota
	deleted
	kept
)

// departures works out the fates, from the top down.
type departures struct {
	*reading
	byID  map[plan.Object]deployed
	fates map[plan.Object]fate
	// rendered holds the objects of each owner that has been asked.
	rendered map[*node][]*manifest.Object
}

// left deals with those that exist and are no longer declared. One that is kept goes on syncing the new commit, and so is followed like
// any other. It returns absent entries for those that are deleted, and for those that are kept with nothing to sync.
func (r *reading) left(ctx context.Context) (entries []gitops.Entry, _ error) {
	all, err := r.deployed(ctx)
	if err != nil {
		return nil, err
	}
	d := departures{reading: r, byID: map[plan.Object]deployed{}, fates: map[plan.Object]fate{}, rendered: map[*node][]*manifest.Object{}}
	all = slices.DeleteFunc(all, func(one deployed) bool {
		_, isRepeat := d.byID[one.id()]
		d.byID[one.id()] = one
		return isRepeat
	})
	for goesOn := true; goesOn; {
		goesOn = false
		for _, one := range all {
			if d.fates[one.id()] != undecided || r.graph.find(one.id()) != nil {
				continue
			}
			d.fates[one.id()] = d.fateOf(ctx, one)
			if goesOn = goesOn || d.fates[one.id()] != undecided; d.fates[one.id()] == kept {
				if err := d.followKept(ctx, one); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, one := range all {
		if fate := d.fates[one.id()]; fate != undecided && one.object.Kind == "Application" && r.graph.find(one.id()) == nil {
			entry := r.absentEntry(ctx, one)
			if fate == kept {
				entry = entry.Orphaning()
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (r *reading) deployed(ctx context.Context) (all []deployed, _ error) {
	if r.Base == nil {
		return r.inCluster(ctx)
	}
	for _, entry := range r.Base() {
		declared, _ := entry.Declaration.([]deployed)
		all = append(all, declared...)
	}
	return all, nil
}

func (d departures) fateOf(ctx context.Context, one deployed) fate {
	if one.owner == nil {
		return deleted
	}
	if owner := d.graph.find(*one.owner); owner != nil {
		return d.fateUnder(ctx, owner, one.object)
	}
	owner, ownersFate := d.byID[*one.owner], d.fates[*one.owner]
	if ownersFate == deleted && owner.object.Kind == "Application" && d.absentEntry(ctx, owner).Application.KeptOnRemoval(one.object).Stays() {
		return kept
	}
	return ownersFate
}

// fateUnder is that of an object whose set or Application stays. If that one cannot be read, its own entry says so.
func (d departures) fateUnder(ctx context.Context, owner *node, object *manifest.Object) fate {
	switch {
	case owner.entry.Unrenderable != nil:
		return undecided
	case owner.set != nil && owner.set.keepsApplications(), owner.app != nil && owner.entry.Suspended():
		return kept
	case owner.set != nil:
		return deleted
	}
	objects, isRendered := d.rendered[owner]
	if !isRendered {
		var err error
		if objects, err = d.Render(ctx, owner.entry); err != nil {
			return undecided
		}
		d.rendered[owner] = objects
	}
	// A chart that was not searched may still declare it.
	at := slices.IndexFunc(objects, func(other *manifest.Object) bool {
		return other.Kind == object.Kind && other.Name == object.Name && cmp.Or(other.Namespace, owner.entry.Namespace) == object.Namespace
	})
	switch {
	case at >= 0 && !byargocd.IsSkipped(objects[at]):
		return undecided
	case at >= 0, owner.entry.Application.Kept(object, objects).Stays():
		return kept
	}
	return deleted
}

// followKept takes it into the graph as it was last written. Often its files leave with it; Argo CD then has an error, and changes nothing.
func (d departures) followKept(ctx context.Context, one deployed) error {
	known := len(d.graph.nodes)
	n := &node{parent: d.graph.find(*one.owner), cluster: one.cluster, wave: byargocd.Wave(one.object), isKept: true, sentWithNulls: one.keepsNulls}
	if err := d.add(n, one.object.Kind, one.object.Namespace, one.object.Fields()); err != nil {
		return err
	}
	err := d.followAll(ctx, nil)
	for _, added := range d.graph.nodes[known:] {
		if added.entry.Unrenderable != nil {
			added.superseded, d.fates[added.entry.Object] = true, kept
		}
	}
	return err
}

func (r *reading) absentEntry(ctx context.Context, one deployed) gitops.Entry {
	n := &node{cluster: one.cluster}
	n.declaration, _ = newDeclaration(one.object.Kind, one.object.Namespace, one.object.Fields()) // It has been deployed.
	n.entry = gitops.Entry{
		Name: n.name, Namespace: n.app.namespace(), Object: one.id(), Labels: n.labels, Absent: true,
		Cluster: cmp.Or(r.settings.destination(n.app), one.cluster), Application: n.app.deployer(r.settings.tracking(ctx, r.Live, n.app)),
	}
	r.configure(ctx, n)
	return n.entry
}
