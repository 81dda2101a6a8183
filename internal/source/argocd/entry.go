package argocd

import (
	"cmp"
	"context"
	"slices"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// follow completes an Application's entry, and returns its objects if they may declare more.
func (r *reading) follow(ctx context.Context, n *node) []*manifest.Object {
	app, entry := n.app, &n.entry
	tracking := r.settings.tracking(ctx, r.Live, app)
	entry.Name, entry.Namespace = app.Metadata.Name, app.namespace()
	entry.Cluster = cmp.Or(r.settings.destination(app), n.cluster)
	entry.Application, entry.Arrange = app.deployer(tracking), byargocd.Arrange
	entry.Unrenderable = cmp.Or(n.invalid, app.validate())

	all := app.managedNamespace()
	inputs := []any{n.digest, n.invalid != nil, entry.Cluster, tracking, n.standsFor}
	for _, s := range app.sources() {
		one := sourceOf{reading: r, app: app, instance: tracking.Instance, cluster: entry.Cluster, source: s}.resolve(ctx)
		all, inputs = append(all, one), append(inputs, one.inputs)
		n.folders, n.declares = append(n.folders, one.folders...), n.declares || one.declares
		entry.Unchecked = append(entry.Unchecked, one.unchecked...)
		if one.refusal != nil {
			n.builds = append(n.builds, one.refusal)
		}
		entry.Notes, entry.Application.HasPlaceholders = append(entry.Notes, one.notes...), entry.Application.HasPlaceholders || one.hasPlaceholders
		entry.Unrenderable = cmp.Or(entry.Unrenderable, one.err)
	}
	entry.Inputs = digest(inputs...)
	declared, err := r.declaredBy(ctx, *entry, all)
	if entry.Unrenderable = cmp.Or(entry.Unrenderable, err); entry.Unrenderable == nil {
		entry.Parts = partsOf(all)
	}
	n.nameUnsearched(all, declared)
	return declared
}

func partsOf(sources []resolved) func(context.Context) ([]gitops.Part, error) {
	return func(ctx context.Context) ([]gitops.Part, error) {
		var parts []gitops.Part
		for _, s := range sources {
			if s.part == nil {
				continue
			}
			part, err := s.part(ctx)
			if err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return parts, nil
	}
}

// declaredBy renders those sources alone that may declare more. An error comes with the objects that could be had.
func (r *reading) declaredBy(ctx context.Context, entry gitops.Entry, sources []resolved) (objects []*manifest.Object, failure error) {
	whole := entry.Inputs
	for i, s := range sources {
		if !s.declares || s.part == nil {
			continue
		}
		part, err := s.part(ctx)
		failure = cmp.Or(failure, err)
		var more []*manifest.Object
		if part.Chart != nil && err == nil {
			entry.Unrenderable, entry.Parts = nil, func(context.Context) ([]gitops.Part, error) { return []gitops.Part{part}, nil }
			entry.Inputs = digest(whole, i)
			more, err = r.Render(ctx, entry)
		} else {
			more, err = manifest.Parse(part.Manifests, manifest.Options{Namespace: entry.Namespace, NoHooks: true})
		}
		objects, failure = slices.Concat(objects, more), cmp.Or(failure, err)
	}
	return slices.DeleteFunc(byargocd.Arrange(objects), byargocd.IsSkipped), failure
}
