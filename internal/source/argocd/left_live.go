package argocd

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// inCluster returns the live Applications and ApplicationSets that were not found in the repository, and that another one owns.
func (r *reading) inCluster(ctx context.Context) (all []deployed, _ error) {
	declared := slices.DeleteFunc(slices.Clone(r.graph.nodes), func(n *node) bool { return n.cluster != "" || n.isSuperseded() })
	if r.Live == nil || len(declared) == 0 {
		return nil, nil
	}
	undeclared, err := r.undeclared(ctx, declared)
	var owners []gitops.Entry
	for _, n := range declared {
		if n.app != nil {
			owners = append(owners, n.entry)
		}
	}
	for _, object := range undeclared {
		if object.Kind == "Application" {
			owners = append(owners, r.absentEntry(ctx, deployed{object: object}))
		}
	}
	for _, object := range undeclared {
		if owner := ownerOf(object, owners); owner != nil {
			all = append(all, deployed{object: object, owner: owner, keepsNulls: true})
		}
	}
	return all, err
}

func ownerOf(live *manifest.Object, applications []gitops.Entry) *plan.Object {
	for _, owner := range fieldpath.Get[[]any](live.Metadata(), "ownerReferences") {
		if kind := fieldpath.Get[string](owner, "kind"); kind == "ApplicationSet" {
			return new(identity(kind, "", live.Namespace, fieldpath.Get[string](owner, "name")))
		}
	}
	for _, entry := range applications {
		if entry.Cluster == "" && entry.Application.Tracking.Tracks(live) {
			return &entry.Object
		}
	}
	return nil
}

func (r *reading) undeclared(ctx context.Context, declared []*node) (all []*manifest.Object, _ error) {
	for _, kind := range []string{"Application", "ApplicationSet"} {
		live, err := r.Live.List(ctx, apiVersion, kind, "", "")
		// Those who may not list all make do with Argo CD's namespace.
		if apierrors.IsForbidden(err) {
			live, err = r.Live.List(ctx, apiVersion, kind, r.settings.home(ctx, r.Live, declared[0].entry.Object.Namespace), "")
		}
		if apierrors.IsForbidden(err) {
			doubtWhatHasLeft(declared, kind)
		} else if err != nil {
			return nil, fmt.Errorf("cannot list the cluster's %ss: %w", kind, err)
		}
		for _, fields := range live {
			object := newObject(kind, fieldpath.Get[string](fields, "metadata", "namespace"), fieldpath.Get[string](fields, "metadata", "name"), fields)
			if r.graph.byObject[deployed{object: object}.id()] == nil {
				all = append(all, object)
			}
		}
	}
	return all, nil
}

// doubtWhatHasLeft adds a note to the first Application that another one, or a set, declares.
func doubtWhatHasLeft(declared []*node, kind string) {
	if at := slices.IndexFunc(declared, func(n *node) bool { return n.app != nil && n.parent != nil }); at >= 0 {
		declared[at].entry.Unchecked = append(declared[at].entry.Unchecked, gitops.Unchecked{
			Message: fmt.Sprintf("You may not list the cluster's %ss, so those that the repository no longer declares are not planned.", kind),
			Fix:     "Allow that, or plan with --base.",
		})
	}
}
