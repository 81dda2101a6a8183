package flux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// kustomization is one of Flux's, or a ResourceSet, with the objects that it applies.
type kustomization struct {
	*object
	// spec is the one that counts for the commit's files. It has Suspend also where that is set by hand, on the source
	// or on a dependency.
	spec kustomizationSpec
	// isSuspendedLate says that the commit suspends it, and that spec is the one before.
	isSuspendedLate bool
	seen            *view
	// declares has those of the objects that Flux reads, as they will be in the cluster.
	objects, declares []*object
	// failure says that the objects are not all, or that Flux would not apply them.
	failure error
}

func (k *kustomization) holdsIn(known catalog) bool { return k.seen.holdsIn(known) }

// applierSpec returns that of a Kustomization, or what a ResourceSet amounts to.
func (o *object) applierSpec() (kustomizationSpec, error) {
	spec, err := specOf[kustomizationSpec](o)
	if o.kind == kindResourceSet {
		spec.Prune, spec.Suspend = true, o.isSuspended()
	}
	return spec, err
}

// apply works out what Flux does with the commit for a Kustomization or a ResourceSet.
func (v *view) apply(ctx context.Context, o *object) *kustomization {
	spec, err := o.applierSpec()
	k := &kustomization{object: o, spec: spec, seen: v, failure: err}
	v.add(o.taint)
	if err != nil {
		return k
	}
	if spec.Suspend {
		if old, races := v.oldSpec(k); races && v.view(v.known).built(ctx, o, old).failure == nil {
			spec = old
		}
	}
	k = v.built(ctx, o, spec)
	k.isSuspendedLate = o.isSuspended() && !spec.Suspend
	if v.suspendedSource != "" && len(spec.PostBuild.SubstituteFrom) == 0 {
		old, found := v.before().specOf(o.key)
		k.spec.Suspend = spec.Suspend || found && old.isSame(spec)
	}
	if dependency := v.suspendedDependency(ctx, k); dependency != nil {
		// One that the commit suspends may yet apply it.
		v.suspendedSource, k.spec.Suspend = dependency.key.String(), k.spec.Suspend || v.wasSuspended(ctx, dependency)
	}
	k.spec.Suspend = k.spec.Suspend || v.isSuspendedByHand(ctx, o)
	if k.spec.Suspend && k.failure != nil {
		v.uncheck("Mend that before it is resumed.", "It is suspended, and cannot be built: %v.", k.failure)
		k.objects, k.failure = nil, nil
	}
	k.declares = v.inForce(ctx, k)
	for _, declared := range k.declares {
		k.declares = append(k.declares, operator{v}.madeByInstance(ctx, k, declared)...)
	}
	v.noteUnknownFields(o)
	return k
}

// built has the objects as kustomize-controller makes them: it builds, decrypts, substitutes, and adds the common metadata.
func (v *view) built(ctx context.Context, o *object, spec kustomizationSpec) *kustomization {
	k := &kustomization{object: o, spec: spec, seen: v}
	v.addInput(k.spec)
	var built kustomize.Built
	var err error
	if o.kind == kindResourceSet {
		if built.Objects, err = (operator{v}).expand(ctx, o); err != nil {
			k.failure = fmt.Errorf("cannot expand %s: %w", o.key, err)
		}
	} else if built, err = v.build(ctx, k); err != nil {
		k.failure = fmt.Errorf("cannot build %s: %w", fromTop(k.spec.Path), err)
		v.inputs = append(v.inputs, built.Read.Digest())
	}
	variables, err := v.variables(ctx, k)
	k.failure = cmp.Or(k.failure, err)
	inherited, cluster := v.taint, k.spec.KubeConfig.cluster(k.key)
	for _, fields := range v.withAppliedNames(ctx, k, built.Objects) {
		t, hasData := inherited, true
		if o.kind == kindResourceSet {
			fields, hasData = operator{v}.withCopiedData(ctx, o.key, fields, &t)
		}
		fields, errDecrypt := v.decrypted(ctx, k, fields, &t)
		fields, err := variables.substitute(fields, &t)
		err = cmp.Or(errDecrypt, err)
		applied := newObject(cluster, withMetadata(fields, k.spec.CommonMetadata), t)
		applied.parent, applied.err, applied.lacksData = k, err, !hasData
		if applied.namespace == "" && applied.isRead() {
			// The Kustomization's entry gets a blocker for it.
			applied.namespace = k.namespace
		}
		k.objects, k.failure = append(k.objects, applied), cmp.Or(k.failure, err, applied.checkKind())
		v.add(applied.taint)
	}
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
	return v.builds.Get(source.id+encoded(spec), func() (kustomize.Built, error) {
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

// kustomization returns the entry of the plain objects. Those of Flux's own kinds are among them.
func (c *commit) kustomization(ctx context.Context, k *kustomization) node {
	entry, rules := k.seen.entry(k.name, k.namespace, k.object, k.failure), new(k.rules())
	entry.Cluster, entry.Kustomization, entry.Ignore, entry.Declaration = k.spec.KubeConfig.cluster(k.key), rules, ignoreRules(k.spec.Ignore), k
	rules.Circumstances = c.circumstances(ctx, k.object, k.seen, k.spec.commonSpec, k.spec.SourceRef)
	rules.HasPlaceholders, rules.SuspendedLate, rules.Interim = k.seen.hasPlaceholders, k.isSuspendedLate, c.interim(ctx, k)
	// The plan outlasts the reading.
	later := context.WithoutCancel(ctx)
	rules.TakerOf = func(o *manifest.Object) *byflux.Taker { return c.taker(later, k.key, entry.Cluster, o) }
	if !c.hasCluster(k.key) {
		rules.Refuses = func(fields map[string]any) []string { return c.refusals(later, fields) }
	}
	if c.Base != nil {
		rules.Inherits = func(o *manifest.Object) map[string]any { return c.inherited(later, k.key, entry.Cluster, o) }
	}
	var applied kustomize.Built
	digests := []string{entry.Inputs, encoded([]any{k.spec.Suspend, rules.Stops, rules.Upset})}
	for _, o := range k.objects {
		digests, applied.Objects = append(digests, o.digest), append(applied.Objects, o.fields)
	}
	if c.listsAll && c.hasCluster(k.key) {
		rules.Inventory = cmp.Or(c.listed(k.key), &object{}).inventory()
		for _, o := range k.objects {
			rules.Inventory = append(rules.Inventory, headOf(fieldpath.Get[string](o.fields, "apiVersion"), o.key))
		}
	}
	entry.Inputs = digestOf(digests)
	if k.failure == nil {
		entry.Arrange = inApplyOrder
		entry.Parts = func(context.Context) ([]gitops.Part, error) {
			return []gitops.Part{{Manifests: applied.Manifests()}}, nil
		}
	}
	return node{Entry: entry, dependsOn: k.spec.DependsOn, stops: rules.Stops}
}
