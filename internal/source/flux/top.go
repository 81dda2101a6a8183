package flux

import (
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// bootstrapName is that of the Kustomization, the GitRepository and the namespace that `flux bootstrap` and the Flux Operator make.
const bootstrapName = "flux-system"

// checkoutKind is the source of a Kustomization that is only assumed, and means the side that is read.
const checkoutKind = "Checkout"

// assumedTop returns the Kustomization of the cluster's folder, for as long as the repository shows none.
func (r *reading) assumedTop() (*object, error) {
	if _, err := r.own.Stat(r.start); err != nil {
		return nil, err
	}
	name := bootstrapName
	for _, live := range r.deployers {
		if r.isTop(live, catalog{}) {
			fields, spec := maps.Clone(live.fields), maps.Clone(fieldpath.Get[map[string]any](live.fields, "spec"))
			fields["kind"], fields["spec"], spec["sourceRef"] = kindKustomization, spec, map[string]any{"kind": checkoutKind}
			return newObject("", fields, taint{}), nil
		}
		if live.kind == kindKustomization && live.name == bootstrapName {
			name = r.nameOfStart()
		}
	}
	return r.topNamed(name), nil
}

func (r *reading) nameOfStart() string {
	return strings.Trim(strings.NewReplacer("/", "-", ".", "-").Replace(strings.ToLower("folder-"+r.start)), "-")
}

func (r *reading) topNamed(name string) *object {
	return newObject("", map[string]any{
		"apiVersion": apiVersionOf(kindKustomization), "kind": kindKustomization,
		"metadata": map[string]any{"name": name, "namespace": bootstrapName},
		// Whoever made it may have turned on decryption.
		"spec": map[string]any{"path": r.start, "prune": true, "sourceRef": map[string]any{"kind": checkoutKind}, "decryption": map[string]any{"provider": "sops"}},
	}, taint{})
}

// declaredTop returns what is to take the place of an assumed top, if anything.
func (r *reading) declaredTop(found *tree) *object {
	if found.top.spec.SourceRef.Kind != checkoutKind {
		return nil
	}
	for _, o := range found.inOrder {
		if r.isTop(o, found.declared) {
			return newObject("", o.fields, taint{})
		}
	}
	if len(found.declared[found.top.key]) > 0 && found.top.name != r.nameOfStart() {
		return r.topNamed(r.nameOfStart())
	}
	return nil
}

// innerStart is for a repository that lies in a folder of the checkout, as a copy or an example does. It returns the
// cluster's folder as the bootstrap Kustomization has it, or nothing.
func (r *reading) innerStart(found *tree) string {
	declared := found.declared[key{kind: kindKustomization, namespace: bootstrapName, name: bootstrapName}]
	if len(declared) == 0 || r.own != r.Repositories.Own {
		return ""
	}
	inner := fromTop(fieldpath.Get[string](declared[0].fields, "spec", "path"))
	if _, missing := r.own.Stat(inner); missing == nil || !strings.HasSuffix(r.start, "/"+inner) {
		return ""
	}
	return inner
}

// isTop reports whether an object is the Kustomization that applies the cluster's folder.
func (r *reading) isTop(o *object, declared catalog) bool {
	if o.kind != kindKustomization || o.cluster != "" || fromTop(fieldpath.Get[string](o.fields, "spec", "path")) != r.start {
		return false
	}
	spec, _ := specOf[kustomizationSpec](o) // Its entry will say what is wrong with it.
	source := spec.SourceRef.from(o.key)
	if declared[source] != nil && r.Repositories.IsOwn(fieldpath.Get[string](declared[source][0].fields, "spec", "url")) {
		return true
	}
	return isBootstrap(source) || o.isOfInstance
}

func isBootstrap(source key) bool {
	return source.cluster == "" && source.name == bootstrapName && (source.kind == kindGitRepository || source.kind == kindOCIRepository)
}

// checkTop fails the whole side if the cluster's folder gives nothing, as no entry could be told from one that has left.
func (k *kustomization) checkTop(start string) error {
	switch {
	case len(k.objects) > 0:
		return nil
	case k.failure != nil:
		return k.failure
	}
	return fmt.Errorf("%s holds no manifests; name the folder that Flux applies to the cluster, such as clusters/prod", start)
}

// fromTop returns a path of a source as Flux takes it: none leads above the top.
func fromTop(name string) string { return path.Join(".", path.Join("/", name)) }
