// Package argocd reads the Applications of a repository, and follows them as Argo CD 3.5 would.
package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	maxApplications = 2000
	// A chart can declare an Application of a new name that renders the same chart.
	maxDepth = 16
)

var errTooMany = fmt.Errorf("there are more Applications than the limit of %d; narrow the generators, or plan a smaller folder", maxApplications)

// Options are the user's word on what the repository does not tell.
type Options struct {
	// ValueFiles, Set and SetString are Helm's flags, for the charts that no Application deploys.
	ValueFiles, Set, SetString []string
	// Plugins says, as NAME=TOOL, what each plugin amounts to.
	Plugins []string
}

func (o *Options) hasValues() bool { return len(o.ValueFiles)+len(o.Set)+len(o.SetString) > 0 }

// reading is one side being read.
type reading struct {
	gitops.Reader
	options Options
	// path is that of the command line.
	path     string
	graph    graph
	settings settings
	// sets wait until no Application is left that might bring the Secret of a cluster.
	pending, sets []*node

	kustomizations memo.Map[location, chartlessBuild]
	// searched says, by the inputs of a chart, whether it may declare Applications.
	searched     memo.Map[string, bool]
	listings     memo.Map[*repo.Repository, []string]
	liveClusters memo.Map[string, []map[string]any]
}

// location is a file or a folder of a repository.
type location struct {
	repository *repo.Repository
	name       string
}

// Read returns an entry for each Application that a file or a folder of the side's own repository leads to.
func (o *Options) Read(ctx context.Context, reader gitops.Reader, path string) ([]gitops.Entry, error) {
	r := &reading{Reader: reader, options: *o, path: path, graph: graph{byObject: map[plan.Object][]*node{}}}
	top, err := r.start(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.followAll(ctx, top.plain); err != nil {
		return nil, err
	}
	if err := r.followLiveRoots(ctx); err != nil {
		return nil, err
	}
	if err := r.followUnused(ctx, top.folders); err != nil {
		return nil, err
	}
	left, err := r.left(ctx)
	if err != nil {
		return nil, err
	}
	for _, n := range r.graph.nodes {
		if n.app != nil && !n.app.byHand {
			r.configure(ctx, n)
		}
	}
	entries, err := r.graph.entries()
	return append(entries, left...), err
}

// followAll takes in objects that no Application is known to deploy, and all that they lead to.
func (r *reading) followAll(ctx context.Context, objects []*manifest.Object) error {
	err := r.declare(nil, objects)
	for err == nil && len(r.pending)+len(r.sets) > 0 {
		if len(r.pending) > 0 {
			err = r.followPending(ctx)
		} else {
			err = r.expandSets(ctx)
		}
	}
	return cmp.Or(err, ctx.Err())
}

func (r *reading) followPending(ctx context.Context) error {
	nodes := r.pending
	r.pending = nil
	// A few at a time, so that charts which multiply are stopped at the limit.
	const atOnce = 64
	for some := range slices.Chunk(nodes, atOnce) {
		declared, err := parallel.Map(ctx, some, func(ctx context.Context, n *node) ([]*manifest.Object, error) { return r.follow(ctx, n), ctx.Err() })
		for i := 0; err == nil && i < len(some); i++ {
			err = r.declare(some[i], declared[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// declare takes in the objects that an Application deploys.
func (r *reading) declare(parent *node, objects []*manifest.Object) error {
	for _, object := range objects {
		cluster, namespace := "", cmp.Or(object.Namespace, usualNamespace)
		if parent != nil {
			cluster = parent.entry.Cluster
		}
		r.settings.notice(object, cluster, namespace, parent == nil)
		kind := kindMeant(object)
		if kind == "" {
			continue
		}
		n := &node{parent: parent, cluster: cluster, file: object.Source, wave: byargocd.Wave(object)}
		n.sentWithNulls = parent != nil && parent.entry.Application.SendsNulls(object)
		if kind != object.Kind {
			n.invalid = fmt.Errorf("its kind is %q; write %s", object.Kind, kind)
		} else if object.APIVersion != apiVersion {
			n.invalid = fmt.Errorf("its apiVersion is %q; write %s", object.APIVersion, apiVersion)
		}
		if err := r.add(n, kind, namespace, object.Fields()); err != nil {
			return err
		}
	}
	return nil
}

// declares reports whether an object leads to more entries, or bears on them.
func declares(object *manifest.Object) bool {
	return kindMeant(object) != "" || isProject(object) || isSettings(object) || isClusterSecret(object)
}

// kindMeant returns Application or ApplicationSet, also for one whose kind is misspelled, or else nothing.
func kindMeant(object *manifest.Object) string {
	switch {
	case object.Group() != "argoproj.io":
		return ""
	case object.Kind == "Application", object.Kind == "ApplicationSet":
		return object.Kind
	case fieldpath.Get[any](object.Fields(), "spec", "generators") != nil:
		return "ApplicationSet"
	case fieldpath.Get[any](object.Fields(), "spec", "destination") != nil:
		return "Application"
	}
	return ""
}

// add completes a node with the fields of its Application or ApplicationSet, and queues it if it is new.
func (r *reading) add(n *node, kind, namespace string, fields map[string]any) error {
	d, err := newDeclaration(kind, namespace, fields)
	n.declaration, n.invalid = d, cmp.Or(n.invalid, err)
	n.entry.Name, n.entry.Namespace, n.entry.Cluster, n.entry.Object = d.name, namespace, n.cluster, identity(kind, n.cluster, namespace, d.name)
	if n.entry.Labels = d.labels; n.app != nil {
		n.app.keepsNulls = n.keepsNulls
	}
	if n.invalid != nil {
		n.digest += " invalid"
	}
	if n.depth() > maxDepth {
		return fmt.Errorf("%s lies more than %d Applications deep; look for one that declares ever new ones, in a cycle", n, maxDepth)
	}
	if !r.graph.add(n) {
		return nil
	}
	if len(r.graph.nodes) > 2*maxApplications || r.graph.applications > maxApplications {
		return errTooMany
	}
	if n.set != nil {
		r.sets = append(r.sets, n)
	} else {
		r.pending = append(r.pending, n)
	}
	return nil
}
