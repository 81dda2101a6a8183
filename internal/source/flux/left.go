package flux

import (
	"cmp"
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// left returns the Kustomizations and HelmReleases of the cluster that Flux will delete with their objects, as the
// repository no longer declares them.
func (r *reading) left(ctx context.Context, found *tree) (entries []gitops.Entry) {
	byOwner := map[key][]*object{}
	for _, o := range slices.Concat(r.allInCluster(ctx, kindKustomization), r.allInCluster(ctx, kindHelmRelease)) {
		label := func(name string) string {
			return fieldpath.Get[string](o.fields, "metadata", "labels", markPrefix+name)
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
		if entry := leavingEntry(o); entry.Rules.Cascades {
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
		entry.Cluster, entry.Rules = spec.KubeConfig.cluster(o.key), syncRules(o, spec)
		return entry
	}
	spec, _ := specOf[releaseSpec](o)
	entry.Cluster, entry.Rules, entry.Deployed = spec.KubeConfig.cluster(o.key), releaseRules(o, spec), deployedBy(o)
	entry.Name, entry.Namespace = entry.Deployed.Name, entry.Deployed.Namespace
	return entry
}

// allInCluster returns none to those who may not list the kind, who can still plan their own releases.
func (r *reading) allInCluster(ctx context.Context, kind string) []*object {
	if r.Live == nil {
		return nil
	}
	objects, _ := r.listed.Get(kind, func() (objects []*object, _ error) {
		all, err := r.Live.List(ctx, apiVersionOf(kind), kind, "", "")
		for _, fields := range all {
			o := newObject("", fields, taint{})
			o.kind = kind
			objects = append(objects, o)
			// This spares a request for each.
			_, _ = r.live.Get(o.key, func() (*object, error) { return o, nil })
		}
		return objects, err
	})
	return objects
}
