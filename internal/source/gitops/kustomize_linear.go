package gitops

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

// Kustomize compares each object with every other at each step, and takes milliseconds to set up each folder. Most
// kustomizations only gather files, and give them a namespace, labels and patches. These are built here in linear time,
// with kustomize's own transformers. Anything else, and any failure, is left to kustomize itself.

var errNotLinear = errors.New("it takes kustomize itself")

// unreadError says that a file of manifests is missing or malformed.
type unreadError struct {
	name string
	error
}

func (e *unreadError) Error() string { return e.name + ": " + e.error.Error() }

// item is an object on its way. Each step makes a new one, as both sides may hold it.
type item struct {
	*resource.Resource
	// history stands for its file and for all that has been done to it.
	history string
	// firstName is what patches may still call it.
	firstName            string
	transformed, patched bool
}

func (f *kustomizeFiles) buildLinear() ([]map[string]any, error) {
	items, err := f.gather(nil, []string{f.top()}, "")
	if err != nil {
		return nil, err
	}
	isTransformed := slices.ContainsFunc(items, func(i *item) bool { return i.transformed })
	objects := make([]map[string]any, len(items))
	for n, i := range items {
		// Kustomize makes their references follow an object into its new namespace.
		refers := strings.HasSuffix(i.GetKind(), "RoleBinding") || strings.HasSuffix(i.GetKind(), "WebhookConfiguration")
		if refers && isTransformed {
			return nil, errNotLinear
		}
		if objects[n], err = Once(f.Shared, "object", i.history, i.finished); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (i *item) finished() (map[string]any, error) {
	if _, isLocal := i.GetAnnotations()[konfig.IgnoredByKustomizeAnnotation]; isLocal {
		return nil, errNotLinear
	}
	r := i.DeepCopy()
	r.RemoveBuildAnnotations()
	if err := errors.Join(r.SetOrigin(nil), r.ClearTransformations()); err != nil {
		return nil, err
	}
	return decodeNode(&r.RNode, i.patched)
}

func historyOf(before, step string) string {
	digest := sha256.Sum256([]byte(before + "\x00" + step))
	return string(digest[:])
}

// gather adds the objects of the last of the folders, which the others include. A component transforms those it is given too.
func (f *kustomizeFiles) gather(items []*item, folders []string, kind string) ([]*item, error) {
	dir := folders[len(folders)-1]
	k := f.kustomizationIn(dir)
	isCycle := slices.ContainsFunc(folders[:len(folders)-1], func(above string) bool { return strings.HasPrefix(above+"/", dir+"/") })
	if k == nil || !isLinear(*k) || k.Kind != cmp.Or(kind, k.Kind) || isCycle {
		return nil, errNotLinear
	}
	for _, name := range k.Resources {
		added, err := f.resource(folders, name)
		if err != nil {
			return nil, err
		}
		items = append(items, added...)
	}
	for _, name := range k.Components {
		var err error
		if items, err = f.gather(items, append(slices.Clip(folders), path.Join(dir, name)), types.ComponentKind); err != nil || path.IsAbs(name) {
			return nil, cmp.Or(err, errNotLinear)
		}
	}
	return f.transform(items, dir, k)
}

// kustomizationIn returns nil unless the folder has exactly one.
func (f *kustomizeFiles) kustomizationIn(dir string) (k *types.Kustomization) {
	found := 0
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := f.ReadFile(path.Join(dir, name)); err == nil {
			k, found = f.parsed[path.Join(dir, name)], found+1
		}
	}
	if found != 1 {
		return nil
	}
	return k
}

func isLinear(k types.Kustomization) bool {
	reachesFurther := func(l types.Label) bool { return l.IncludeSelectors || l.IncludeTemplates || len(l.FieldSpecs) > 0 }
	if len(k.EnforceFields()) > 0 || slices.ContainsFunc(k.Labels, reachesFurther) {
		return false
	}
	k.TypeMeta, k.MetaData, k.Resources, k.Components, k.Namespace, k.Labels, k.Patches = types.TypeMeta{}, nil, nil, nil, "", nil, nil
	return reflect.ValueOf(k).IsZero()
}

func (f *kustomizeFiles) resource(folders []string, name string) ([]*item, error) {
	dir := folders[len(folders)-1]
	content, err := f.load(dir, name)
	if errors.Is(err, errNoFile) {
		return f.gather(nil, append(slices.Clip(folders), path.Join(dir, name)), types.KustomizationKind)
	}
	var items []*item
	if err == nil {
		file := historyOf("", string(content))
		items, err = Once(f.Shared, "manifests", file, func() (items []*item, _ error) {
			resources, err := resource.NewFactory(nil).SliceFromBytes(content)
			for n, r := range resources {
				items = append(items, &item{Resource: r, history: historyOf(file, strconv.Itoa(n)), firstName: r.GetName()})
			}
			return items, err
		})
	}
	if err != nil && !errors.Is(err, errNotLinear) {
		return nil, &unreadError{name: shown(path.Join(dir, name)), error: err}
	}
	return items, err
}

func (f *kustomizeFiles) load(dir, name string) ([]byte, error) {
	at := path.Join(dir, name)
	isAllowed := f.AnyFile || strings.HasPrefix(at, dir+"/")
	if path.IsAbs(name) || (!isAllowed && !f.IsDir(at)) {
		return nil, errNotLinear
	}
	return f.ReadFile(at)
}

// decodeNode goes by way of the node's text, as kustomize does, where that can change a value.
func decodeNode(node *kyaml.RNode, isPatched bool) (object map[string]any, err error) {
	var encoded []byte
	if isPatched || !readsAsWritten(node.YNode()) {
		encoded, err = node.MarshalJSON()
	} else if err = node.YNode().Decode(&object); err == nil {
		encoded, err = json.Marshal(object)
	}
	if object = nil; err == nil {
		err = utiljson.Unmarshal(encoded, &object)
	}
	return object, err
}

// readsAsWritten is false for what the YAML library does not write back as it was: folded text, and nulls in flow style.
func readsAsWritten(node *kyaml.Node) bool {
	isEmptyNull := func(child *kyaml.Node) bool { return child.Tag == kyaml.NodeTagNull && child.Value == "" }
	if node.Style&kyaml.FoldedStyle != 0 || (node.Style&kyaml.FlowStyle != 0 && slices.ContainsFunc(node.Content, isEmptyNull)) {
		return false
	}
	return !slices.ContainsFunc(node.Content, func(child *kyaml.Node) bool { return !readsAsWritten(child) })
}
