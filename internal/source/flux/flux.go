// Package flux reads what Flux would deploy from a cluster's folder: each Kustomization's objects, and each HelmRelease.
// It follows kustomize-controller 1.9, helm-controller 1.6, source-controller 1.9 and source-watcher 2.2.
package flux

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// reading is one side on its way. It is safe for concurrent use.
type reading struct {
	gitops.Reader
	// own is what Flux has as the repository, and start the cluster's folder in it.
	own   *repo.Repository
	start string
	// deployers are the Kustomizations and HelmReleases of the cluster.
	deployers []*object

	live        memo.Map[key, *object]
	artifacts   memo.Map[string, *artifact]
	lastApplied memo.Map[key, applied]
	builds      memo.Map[string, kustomize.Built]
}

// Read returns the entries that are reached from a folder of the reader's own repository, or from one file.
func Read(ctx context.Context, reader gitops.Reader, start string) ([]gitops.Entry, error) {
	r := &reading{Reader: reader, own: reader.Repositories.Own, start: path.Clean(start)}
	if err := r.listDeployers(ctx); err != nil {
		return nil, err
	}
	found, err := r.settle(ctx)
	if err != nil {
		return nil, err
	}
	deployed := slices.DeleteFunc(slices.Clone(found.inOrder), func(o *object) bool { return !o.isDeployer() })
	if !slices.Contains(deployed, found.top.object) {
		deployed = slices.DeleteFunc(deployed, func(o *object) bool { return o.key == found.top.key })
		deployed = slices.Insert(deployed, 0, found.top.object)
	}
	if len(deployed) > maxEntries {
		return nil, errTooMany()
	}
	left := r.left(found)
	nodes, err := parallel.Map(ctx, deployed, func(ctx context.Context, o *object) (node, error) {
		return r.node(ctx, found, o), context.Cause(ctx)
	})
	if err != nil {
		return nil, err
	}
	noteRivals(nodes)
	entries, err := ordered(nodes)
	return append(entries, left...), err
}

// node is an entry before it knows its place.
type node struct {
	gitops.Entry
	*object
	dependsOn []reference
}

func (r *reading) node(ctx context.Context, found *tree, o *object) node {
	var n node
	switch o.kind {
	case kindKustomization:
		n = found.applied[o.key].node()
	case kindHelmRelease:
		n = r.view(found.declared).release(ctx, o)
	default:
		n.Entry = gitops.Entry{Name: o.name, Namespace: o.namespace, Sync: syncRules(o, kustomizationSpec{}), Inputs: o.digest}
		n.Unrenderable = blame.OnAccess(fmt.Errorf("%s is expanded by the Flux Operator, so what it deploys is not planned", o.key))
	}
	n.object, n.Object = o, o.identity()
	if o.parent != nil {
		n.Parent = new(o.parent.identity())
	}
	n.Cluster = cmp.Or(n.Cluster, o.cluster)
	if twins := found.declared[o.key]; len(twins) > 1 && twins[0].digest != twins[1].digest && o != found.top.object {
		n.Unchecked = append(slices.Clone(n.Unchecked), gitops.Unchecked{
			Message: fmt.Sprintf("%s and %s both declare %s, and will overwrite each other. The first is planned.", twins[0].parent.key, twins[1].parent.key, o.key),
			Fix:     "Declare it in one of them.",
		})
	}
	if n.Inputs != "" {
		n.Inputs = digestOf(n.Inputs, n.Suspended(), n.Cascades(), n.Unchecked)
	}
	return n
}

// noteRivals tells of the HelmReleases that make one Helm release.
func noteRivals(nodes []node) {
	makers := map[key]*node{}
	for i := range nodes {
		n := &nodes[i]
		if n.Release == nil {
			continue
		}
		release := key{cluster: n.Cluster, namespace: n.Release.StorageNamespace, name: n.Name}
		if other := makers[release]; other != nil {
			note := gitops.Unchecked{
				Message: fmt.Sprintf("%s and %s both make the Helm release %s, and will overwrite each other. Each is planned as if it were alone.", other.key, n.key, n.Name),
				Fix:     "Give one another releaseName.",
			}
			n.Unchecked, other.Unchecked = append(slices.Clip(n.Unchecked), note), append(slices.Clip(other.Unchecked), note)
		}
		makers[release] = n
	}
}
