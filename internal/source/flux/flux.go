// Package flux reads what Flux would deploy from a cluster's folder: each Kustomization's objects, and each HelmRelease.
// It follows kustomize-controller 1.9, helm-controller 1.6, source-controller 1.9, source-watcher 2.2 and the Flux Operator.
// controllers.go lists what older versions do otherwise.
package flux

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// reading is one side on its way. It is safe for concurrent use.
type reading struct {
	gitops.Reader
	// own is what Flux has as the repository, and start the cluster's folder in it.
	own   *repo.Repository
	start string
	// deployers are the Kustomizations, HelmReleases and ResourceSets of the cluster. listsAll says that it has no others.
	deployers []*object
	listsAll  bool
	before    func() *before

	live            memo.Map[key, *object]
	liveControllers memo.Map[string, map[string]any]
	artifacts       memo.Map[string, *artifact]
	lastApplied     memo.Map[key, applied]
	builds          memo.Map[string, kustomize.Built]
	schemas         memo.Map[string, *crd.Schema]
	revisions       memo.Map[string, string]
}

// Read returns the entries that are reached from a folder of the reader's own repository, or from one file.
func Read(ctx context.Context, reader gitops.Reader, start string) ([]gitops.Entry, error) {
	r := &reading{Reader: reader, own: reader.Repositories.Own, start: path.Clean(start)}
	r.before = sync.OnceValue(r.readBefore)
	if err := r.listDeployers(ctx); err != nil {
		return nil, err
	}
	found, err := r.settle(ctx)
	if err == nil {
		err = r.followKept(ctx, found)
	}
	if err != nil {
		return nil, err
	}
	deployed := slices.DeleteFunc(slices.Clone(found.inOrder), func(o *object) bool { return !o.isDeployer() || o.isOfInstance || o.key == found.top.key })
	if deployed = slices.Insert(deployed, 0, found.top.object); len(deployed) > maxEntries {
		return nil, errTooMany()
	}
	c := r.commit(found)
	nodes, err := parallel.Map(ctx, deployed, func(ctx context.Context, o *object) (node, error) {
		return c.node(ctx, o), context.Cause(ctx)
	})
	if err != nil {
		return nil, err
	}
	nodes = withoutEchoes(nodes)
	left := c.left(ctx)
	handOver(nodes, left)
	noteRivals(nodes)
	c.noteHeldUp(nodes)
	entries, err := ordered(nodes)
	return append(entries, left...), err
}

// node is an entry before it knows its place.
type node struct {
	gitops.Entry
	*object
	dependsOn []dependency
	stops     []byflux.Stop
}

func (c *commit) node(ctx context.Context, o *object) node {
	var n node
	if o.kind == kindHelmRelease {
		n = c.release(ctx, o)
	} else {
		n = c.kustomization(ctx, c.applied[o.key])
	}
	n.object, n.Object, n.Labels = o, o.identity(), o.labels()
	if o.parent != nil {
		n.Parent = new(o.parent.identity())
	}
	n.Cluster = cmp.Or(n.Cluster, o.cluster)
	if twins := c.declared[o.key]; len(twins) > 1 && twins[0].digest != twins[1].digest && o != c.top.object {
		n.Unchecked = append(slices.Clone(n.Unchecked), gitops.Unchecked{
			Message: fmt.Sprintf("%s and %s both declare %s, and will overwrite each other. The first is planned.", twins[0].parent.key, twins[1].parent.key, o.key),
			Fix:     "Declare it in one of them.",
		})
	}
	n.Inputs = digestOf(n.Inputs, n.Unchecked)
	return n
}

// withoutEchoes drops the nodes whose own object could not be substituted. The error of their Kustomization stands for
// them, and so its inputs stand for theirs.
func withoutEchoes(nodes []node) []node {
	positions := map[key]int{}
	for i, n := range nodes {
		positions[n.key] = i
	}
	for _, n := range nodes {
		if n.err != nil {
			parent := &nodes[positions[n.parent.key]]
			parent.Inputs = digestOf(parent.Inputs, n.Inputs)
		}
	}
	return slices.DeleteFunc(nodes, func(n node) bool { return n.err != nil })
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
