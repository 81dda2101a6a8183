package flux

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"testing/fstest"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// instanceSpec is that of a FluxInstance, with which the Flux Operator installs Flux and points it at a repository.
type instanceSpec struct {
	Distribution struct{ Version string }
	Cluster      struct{ Multitenant bool }
	Kustomize    struct{ Patches []patch }
	Sync         struct{ Name, Kind, URL, Ref, Path string }
}

// instanceIn returns the spec of a FluxInstance, or the values of the operator's chart that makes one.
func instanceIn(o *object) (_ instanceSpec, namespace string, found bool) {
	switch {
	case o.cluster != "":
	case o.kind == kindFluxInstance:
		spec, err := specOf[instanceSpec](o)
		return spec, o.namespace, err == nil
	case o.kind == kindHelmRelease && mentionsInstance(o):
		spec, err := specOf[struct {
			TargetNamespace string
			Values          struct{ Instance instanceSpec }
		}](o)
		instance := spec.Values.Instance
		return instance, cmp.Or(spec.TargetNamespace, o.namespace), err == nil && instance.Distribution.Version+instance.Sync.URL != ""
	}
	return instanceSpec{}, "", false
}

func mentionsInstance(o *object) bool {
	return fieldpath.Get[map[string]any](o.fields, "spec", "values", "instance") != nil
}

// madeByInstance returns what the operator makes of a FluxInstance, as far as it bears on a plan: the controllers, and the
// source and the Kustomization of its sync if that is of the cluster's folder.
func (v operator) madeByInstance(ctx context.Context, k *kustomization, o *object) (made []*object) {
	spec, namespace, found := instanceIn(o)
	if !found {
		return nil
	}
	var objects []map[string]any
	for _, name := range []string{kustomizeController, helmController, sourceController} {
		objects = append(objects, spec.deployment(namespace, name))
	}
	if spec.Sync.URL != "" && fromTop(spec.Sync.Path) == v.start {
		objects = append(objects, spec.sync(namespace)...)
	}
	// Most patches only tune a controller, and each takes a build.
	bears := regexp.MustCompile(`--(feature-gates|default-service-account|no-cross-namespace-refs)|image`)
	for _, p := range spec.Kustomize.Patches {
		if p.Target != nil && p.Target.Kind == "Deployment" && !bears.MatchString(p.Patch) {
			continue
		}
		built, err := kustomize.Build(ctx, kustomize.Options{
			Files: fstest.MapFS{"all.yaml": {Data: []byte(kustomize.Built{Objects: objects}.Manifests())}}, Dir: ".",
			Edit: func(k *types.Kustomization) error {
				k.Resources, k.Patches = []string{"all.yaml"}, kustomizePatches([]patch{p})
				return nil
			},
		})
		// One that fails is for an object or a field that these outlines lack.
		if err == nil {
			objects = built.Objects
		}
	}
	for _, fields := range objects {
		one := newObject("", fields, taint{})
		one.parent, one.isOfInstance = k, true
		made = append(made, one)
	}
	return made
}

func (s instanceSpec) sync(namespace string) []map[string]any {
	name, kind, ref := cmp.Or(s.Sync.Name, namespace), cmp.Or(s.Sync.Kind, kindGitRepository), map[string]any{"name": s.Sync.Ref}
	if kind != kindGitRepository {
		ref = map[string]any{"tag": s.Sync.Ref}
	}
	declare := func(kind string, spec map[string]any) map[string]any {
		return map[string]any{"apiVersion": apiVersionOf(kind), "kind": kind, "metadata": map[string]any{"name": name, "namespace": namespace}, "spec": spec}
	}
	return []map[string]any{
		declare(kind, map[string]any{"url": s.Sync.URL, "ref": ref}),
		declare(kindKustomization, map[string]any{"path": s.Sync.Path, "prune": true, "sourceRef": map[string]any{"kind": kind, "name": name}}),
	}
}

// deployment has the fields that patches commonly address.
func (s instanceSpec) deployment(namespace, name string) map[string]any {
	fields, _ := decodeObject(fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment,
  metadata: {name: %[1]q, namespace: %[2]q, labels: {app.kubernetes.io/part-of: flux, app.kubernetes.io/component: %[1]q}},
  spec: {template: {metadata: {annotations: {}}, spec: {volumes: [{name: temp}], containers: [
    {name: manager, image: "%[1]s:%[3]s", args: [--no-cross-namespace-refs=%[4]t], env: [], volumeMounts: [], resources: {limits: {}, requests: {}}}]}}}}`,
		name, namespace, s.versionOf(name), s.Cluster.Multitenant)) // It is YAML whatever the names are.
	return fields
}

// versionOf returns that of a controller in the highest Flux that the range allows, or no version if it allows ones still to come.
func (s instanceSpec) versionOf(controller string) string {
	// From Flux 2.3 on, the minor versions of the controllers keep step with it.
	const oldest, newest, helmLagsBy, highestPatch = 3, 9, 3, 20
	allowed, err := semver.NewConstraint(s.Distribution.Version)
	if err != nil || allowed.Check(semver.New(2, newest+1, 0, "", "")) {
		return "unknown"
	}
	for minor := uint64(newest); minor >= oldest; minor-- {
		for patch := range uint64(highestPatch) {
			if !allowed.Check(semver.New(2, minor, patch, "", "")) {
				continue
			}
			if controller == helmController {
				minor -= helmLagsBy
			}
			return fmt.Sprintf("v1.%d.%d", minor, highestPatch)
		}
	}
	return "unknown"
}
