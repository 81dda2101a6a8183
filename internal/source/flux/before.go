package flux

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// before is what Flux has when the commit arrives: what the base of the pull request declares, or the deployers of the cluster.
type before struct {
	// isKnown is false for the base itself, and where there is neither a base nor a cluster that tells.
	isKnown bool
	inOrder []*object
	objects map[key]*object
	// entries are those of the base, and applied all objects of its Kustomizations.
	entries map[key]gitops.Entry
	applied []*object
}

func (b *before) add(objects ...*object) {
	for _, o := range objects {
		if b.objects[o.key] == nil {
			b.inOrder, b.objects[o.key] = append(b.inOrder, o), o
		}
	}
}

// readBefore waits for the base, so it is called only where the answer hangs on that.
func (r *reading) readBefore() *before {
	b := &before{isKnown: r.Base != nil || r.listsAll, objects: map[key]*object{}, entries: map[key]gitops.Entry{}}
	b.add(r.deployers...)
	if r.Base == nil {
		return b
	}
	for _, entry := range r.Base() {
		switch declaration := entry.Declaration.(type) {
		case *object:
			b.entries[declaration.key] = entry
		case *kustomization:
			b.entries[declaration.key] = entry
			b.add(declaration.object)
			b.add(declaration.declares...)
			b.applied = append(b.applied, declaration.objects...)
		}
	}
	return b
}

// listDeployers leaves those who may not list them to plan their own releases.
func (r *reading) listDeployers(ctx context.Context) error {
	if r.Live == nil {
		return nil
	}
	isForbidden := false
	for _, kind := range []string{kindKustomization, kindHelmRelease, kindResourceSet} {
		all, err := r.Live.List(ctx, apiVersionOf(kind), kind, "", "")
		if err != nil && !apierrors.IsForbidden(err) {
			return fmt.Errorf("cannot list the cluster's %ss: %w", kind, err)
		}
		isForbidden = isForbidden || err != nil && kind != kindResourceSet
		for _, fields := range all {
			o := newObject("", fields, taint{})
			o.kind, o.isLive = kind, true
			r.deployers = append(r.deployers, o)
			// This spares a request for each.
			_, _ = r.live.Get(o.key, func() (*object, error) { return o, nil })
		}
	}
	r.listsAll = !isForbidden && slices.ContainsFunc(r.deployers, func(o *object) bool { return o.kind == kindKustomization })
	return nil
}

// deployedTwin returns an object as Flux has it before the commit, or nil.
func (r *reading) deployedTwin(ctx context.Context, k key) *object {
	if r.Base != nil {
		return r.before().objects[k]
	}
	live, _ := r.inCluster(ctx, k) // What cannot be read is taken to be as it is declared.
	return live
}

// owner returns what has applied the object. For a live one, its labels tell.
func (o *object) owner() key {
	if o.parent != nil {
		return o.parent.key
	}
	label := func(name string) string { return fieldpath.Get[string](o.fields, "metadata", "labels", name) }
	if name := label(byflux.ResourceSetPrefix + "name"); name != "" {
		return key{kind: kindResourceSet, namespace: label(byflux.ResourceSetPrefix + "namespace"), name: name}
	}
	return key{kind: kindKustomization, namespace: label(byflux.MarkPrefix + "namespace"), name: label(byflux.MarkPrefix + "name")}
}

// inventory names the objects of a live Kustomization or ResourceSet. Its entries read NAMESPACE_NAME_GROUP_KIND.
func (o *object) inventory() []*manifest.Object {
	named := []*manifest.Object{}
	for _, entry := range fieldpath.Get[[]any](o.fields, "status", "inventory", "entries") {
		parts := strings.Split(fieldpath.Get[string](entry, "id"), "_")
		if last := len(parts) - 1; last >= 3 {
			// The name of a role may have a colon, which is written as two underscores.
			name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
			apiVersion := strings.TrimPrefix(parts[last-1]+"/"+fieldpath.Get[string](entry, "v"), "/")
			named = append(named, headOf(apiVersion, key{kind: parts[last], namespace: parts[0], name: name}))
		}
	}
	return named
}

func headOf(apiVersion string, k key) *manifest.Object {
	head := manifest.Object{APIVersion: apiVersion, Kind: k.kind, Namespace: k.namespace, Name: k.name}
	return head.With(map[string]any{"apiVersion": apiVersion, "kind": k.kind, "metadata": map[string]any{"namespace": k.namespace, "name": k.name}}, "")
}
