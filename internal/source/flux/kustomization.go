package flux

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// kustomization is one of Flux's, with the objects that it applies.
type kustomization struct {
	*object
	spec    kustomizationSpec
	seen    *view
	objects []*object
	// failure says that the objects are not all, or that Flux would not apply them.
	failure error
}

func (k *kustomization) holdsIn(known catalog) bool { return k.seen.holdsIn(known) }

func (k *kustomization) isSuspended() bool {
	return k != nil && (k.spec.Suspend || k.seen.suspended || k.parent.isSuspended())
}

// apply works out the objects as kustomize-controller does: it builds, decrypts, substitutes, and adds the common metadata.
func (v *view) apply(ctx context.Context, o *object) *kustomization {
	k := &kustomization{object: o, seen: v}
	v.add(o.taint)
	if k.spec, k.failure = specOf[kustomizationSpec](o); k.failure != nil {
		return k
	}
	v.addInput(k.spec)
	built, err := v.build(ctx, k)
	if err != nil {
		k.failure = fmt.Errorf("cannot build %s: %w", fromTop(k.spec.Path), err)
		v.inputs = append(v.inputs, built.Read.Digest())
	}
	variables, err := v.variables(ctx, k)
	k.failure = cmp.Or(k.failure, err)
	inherited, cluster := v.taint, k.spec.KubeConfig.cluster(k.key)
	for _, fields := range v.withAppliedNames(ctx, k, built.Objects) {
		t := inherited
		fields, errDecrypt := v.decrypted(ctx, k, fields, &t)
		fields, err := variables.substitute(fields, &t)
		err = cmp.Or(errDecrypt, err)
		applied := newObject(cluster, withMetadata(fields, k.spec.CommonMetadata), t)
		applied.parent, applied.err = k, err
		if applied.namespace == "" && applied.isRead() {
			// The Kustomization's entry gets a blocker for it.
			applied.namespace = k.namespace
		}
		k.objects, k.failure = append(k.objects, applied), cmp.Or(k.failure, err, applied.checkKind())
		v.add(applied.taint)
	}
	v.noteUnknownFields(o)
	return k
}

func (v *view) build(ctx context.Context, k *kustomization) (kustomize.Built, error) {
	source, err := v.manifestSource(ctx, k)
	if err != nil {
		return kustomize.Built{}, err
	}
	return v.buildIn(ctx, source, k.spec)
}

func (v *view) buildIn(ctx context.Context, source *artifact, whole kustomizationSpec) (kustomize.Built, error) {
	spec := whole.buildSpec
	spec.Path = fromTop(spec.Path)
	encoded, _ := json.Marshal(spec) // It was decoded from JSON.
	return v.builds.Get(source.id+string(encoded), func() (kustomize.Built, error) {
		info, err := fs.Stat(source.files, spec.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return kustomize.Built{}, fmt.Errorf("%s has no such folder; correct the Kustomization's path", source.name)
		} else if err != nil {
			return kustomize.Built{}, err
		}
		build := kustomize.Options{
			Files: source.files, Dir: spec.Path, Edit: spec.edit(source.files), AnyFile: true, AddsSchema: true,
			Remote: v.Repositories.RemoteBase, Download: v.Repositories.Download,
		}
		if !info.IsDir() && whole.SourceRef.Kind == checkoutKind {
			build.Dir, build.Edit = path.Dir(spec.Path), onlyFile(info.Name())
		}
		return kustomize.Build(ctx, build)
	})
}

// withMetadata returns a copy that shares all but the labels and the annotations.
func withMetadata(fields map[string]any, common commonMetadata) map[string]any {
	for field, added := range map[string]map[string]string{"labels": common.Labels, "annotations": common.Annotations} {
		if len(added) == 0 {
			continue
		}
		metadata, pairs := map[string]any{}, map[string]any{}
		maps.Copy(metadata, fieldpath.Get[map[string]any](fields, "metadata"))
		maps.Copy(pairs, fieldpath.Get[map[string]any](metadata, field))
		for name, value := range added {
			pairs[name] = value
		}
		fields = maps.Clone(fields)
		metadata[field], fields["metadata"] = pairs, metadata
	}
	return fields
}

// node returns the entry of the plain objects. Those of Flux's own kinds are among them.
func (k *kustomization) node() node {
	entry := k.seen.entry(k.name, k.namespace, k.object, k.failure)
	entry.Cluster, entry.Sync, entry.Ignore = k.spec.KubeConfig.cluster(k.key), syncRules(k.object, k.spec), ignoreRules(k.spec.Ignore)
	entry.Sync.Suspended, entry.Sync.HasPlaceholders = k.isSuspended(), k.seen.hasPlaceholders
	var applied kustomize.Built
	digests := []string{entry.Inputs}
	for _, o := range k.objects {
		digests = append(digests, o.digest)
		if !isLeftAlone(o.fields) {
			applied.Objects = append(applied.Objects, o.fields)
		}
	}
	entry.Inputs = digestOf(digests)
	if k.failure == nil {
		entry.Arrange = inApplyOrder
		entry.Parts = func(context.Context) ([]gitops.Part, error) {
			return []gitops.Part{{Manifests: applied.Manifests()}}, nil
		}
	}
	return node{Entry: entry, dependsOn: k.spec.DependsOn}
}
