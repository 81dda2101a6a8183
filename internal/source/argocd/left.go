package argocd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// left returns the cluster's Applications that Argo CD will delete, as the repository no longer declares them.
func (r *reading) left(ctx context.Context) (entries []gitops.Entry, _ error) {
	owners := slices.DeleteFunc(slices.Clone(r.graph.nodes), func(n *node) bool {
		return n.cluster != "" || n.isSuperseded() || n.entry.Unrenderable != nil || n.entry.Suspended()
	})
	if r.Live == nil || len(owners) == 0 {
		return nil, nil
	}
	undeclared, err := r.undeclared(ctx, owners)
	var leaving []*manifest.Object
	for _, owner := range owners {
		leaving = append(leaving, r.droppedBy(ctx, owner, undeclared)...)
	}
	for i := 0; i < len(leaving); i++ {
		takesAlong := func(other *manifest.Object) bool { return isGeneratedBy(other, leaving[i].Namespace, leaving[i].Name) }
		if leaving[i].Kind == "Application" {
			entry := r.leavingEntry(ctx, leaving[i])
			entries, takesAlong = append(entries, entry), func(other *manifest.Object) bool {
				return entry.Cascades() && deploys(entry, other) && entry.Sync.Options(other).KeptOnRemoval == deploy.Kept{}
			}
		}
		for _, other := range undeclared {
			if takesAlong(other) && !slices.Contains(leaving, other) {
				leaving = append(leaving, other)
			}
		}
	}
	return entries, err
}

// undeclared returns the live Applications and ApplicationSets that were not found in the repository.
func (r *reading) undeclared(ctx context.Context, owners []*node) (all []*manifest.Object, _ error) {
	for _, kind := range []string{"Application", "ApplicationSet"} {
		live, err := r.listLive(ctx, kind, owners)
		if apierrors.IsForbidden(err) {
			doubtWhatHasLeft(owners, kind)
		} else if err != nil {
			return nil, fmt.Errorf("cannot list the cluster's %ss: %w", kind, err)
		}
		for _, fields := range live {
			object := &manifest.Object{
				APIVersion: apiVersion, Kind: kind,
				Namespace: fieldpath.Get[string](fields, "metadata", "namespace"), Name: fieldpath.Get[string](fields, "metadata", "name"),
			}
			if r.graph.byObject[identity(kind, "", object.Namespace, object.Name)] == nil {
				all = append(all, object.With(fields, ""))
			}
		}
	}
	return all, nil
}

// listLive makes do with Argo CD's namespace for those who may not list all.
func (r *reading) listLive(ctx context.Context, kind string, owners []*node) ([]map[string]any, error) {
	live, err := r.Live.List(ctx, apiVersion, kind, "", "")
	if apierrors.IsForbidden(err) {
		return r.Live.List(ctx, apiVersion, kind, r.settings.home(ctx, r.Live, owners[0].entry.Object.Namespace), "")
	}
	return live, err
}

// doubtWhatHasLeft adds a note to the first Application that another one, or a set, declares.
func doubtWhatHasLeft(owners []*node, kind string) {
	if at := slices.IndexFunc(owners, func(n *node) bool { return n.app != nil && n.parent != nil }); at >= 0 {
		owners[at].entry.Unchecked = append(owners[at].entry.Unchecked, gitops.Unchecked{
			Message: fmt.Sprintf("You may not list the cluster's %ss, so those that the repository no longer declares are not planned.", kind),
			Fix:     "Allow that, or plan with --base.",
		})
	}
}

// droppedBy returns those that a set has made, or an Application has deployed, and that it will now delete.
func (r *reading) droppedBy(ctx context.Context, owner *node, undeclared []*manifest.Object) []*manifest.Object {
	dropped := slices.DeleteFunc(slices.Clone(undeclared), func(object *manifest.Object) bool {
		if owner.set != nil {
			return owner.set.keepsApplications() || !isGeneratedBy(object, owner.set.Metadata.Namespace, owner.name)
		}
		return !deploys(owner.entry, object) || owner.entry.Sync.Options(object).Kept.Stays()
	})
	if owner.set != nil || len(dropped) == 0 {
		return dropped
	}
	// A chart that was not searched may still declare them. If it does not render, its own entry says so.
	objects, err := r.Render(ctx, owner.entry)
	isEmpty := !slices.ContainsFunc(objects, func(object *manifest.Object) bool {
		return object.Hook == nil && object.Source != byargocd.ManagedNamespaceSource
	})
	if err != nil || (isEmpty && owner.entry.Sync.KeptIfEmpty) {
		return nil
	}
	return slices.DeleteFunc(dropped, func(live *manifest.Object) bool {
		return slices.ContainsFunc(objects, func(object *manifest.Object) bool {
			return object.Kind == live.Kind && object.Name == live.Name && cmp.Or(object.Namespace, owner.entry.Namespace) == live.Namespace
		})
	})
}

func deploys(entry gitops.Entry, live *manifest.Object) bool {
	return entry.Cluster == "" && entry.Sync.Tracks(live)
}

func isGeneratedBy(live *manifest.Object, namespace, set string) bool {
	return live.Namespace == namespace && slices.ContainsFunc(fieldpath.Get[[]any](live.Metadata(), "ownerReferences"), func(owner any) bool {
		return fieldpath.Get[string](owner, "kind") == "ApplicationSet" && fieldpath.Get[string](owner, "name") == set
	})
}

func (r *reading) leavingEntry(ctx context.Context, live *manifest.Object) gitops.Entry {
	app := &application{}
	_ = decode(live.Fields(), app) // The API server has checked it.
	return gitops.Entry{
		Name: live.Name, Namespace: app.namespace(), Object: identity(live.Kind, "", live.Namespace, live.Name), Absent: true,
		Cluster: r.settings.destination(app), Sync: app.rules(r.settings.tracking(ctx, r.Live, app)),
	}
}
