package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// left returns the Kustomizations and HelmReleases of the cluster that Flux will delete with their objects, as the
// repository no longer declares them.
func (r *reading) left(found *tree) (entries []gitops.Entry) {
	byOwner := map[key][]*object{}
	for _, o := range r.deployers {
		label := func(name string) string {
			return fieldpath.Get[string](o.fields, "metadata", "labels", byflux.MarkPrefix+name)
		}
		if owner := (key{kind: kindKustomization, namespace: label("namespace"), name: label("name")}); found.declared[o.key] == nil && o.key != found.top.key {
			byOwner[owner] = append(byOwner[owner], o)
		}
	}
	var leaving []*object
	for _, k := range found.applied {
		if k.spec.Prune && k.failure == nil && !k.isSuspended() {
			leaving = append(leaving, byOwner[k.key]...)
		}
	}
	for ; len(leaving) > 0; leaving = leaving[1:] {
		o := leaving[0]
		if entry := leavingEntry(o); entry.Cascades() {
			entries, leaving = append(entries, entry), append(leaving, byOwner[o.key]...)
		}
	}
	slices.SortFunc(entries, func(a, b gitops.Entry) int { return cmp.Compare(a.Object.String(), b.Object.String()) })
	return entries
}

func leavingEntry(o *object) gitops.Entry {
	entry := gitops.Entry{Name: o.name, Namespace: o.namespace, Object: o.identity(), Absent: true}
	// The API server has checked the specs.
	if o.kind == kindKustomization {
		spec, _ := specOf[kustomizationSpec](o)
		entry.Cluster, entry.Sync = spec.KubeConfig.cluster(o.key), syncRules(o, spec)
		return entry
	}
	spec, _ := specOf[releaseSpec](o)
	entry.Cluster, entry.Release = spec.KubeConfig.cluster(o.key), releaseRules(o, spec)
	entry.Release.Live = deployedBy(o)
	entry.Name, entry.Namespace = entry.Release.Live.Name, entry.Release.Live.Namespace
	return entry
}

// listDeployers leaves those who may not list them to plan their own releases.
func (r *reading) listDeployers(ctx context.Context) error {
	if r.Live == nil {
		return nil
	}
	for _, kind := range []string{kindKustomization, kindHelmRelease} {
		all, err := r.Live.List(ctx, apiVersionOf(kind), kind, "", "")
		if err != nil && !apierrors.IsForbidden(err) {
			return fmt.Errorf("cannot list the cluster's %ss: %w", kind, err)
		}
		for _, fields := range all {
			o := newObject("", fields, taint{})
			o.kind = kind
			r.deployers = append(r.deployers, o)
			// This spares a request for each.
			_, _ = r.live.Get(o.key, func() (*object, error) { return o, nil })
		}
	}
	return nil
}
