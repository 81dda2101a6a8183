package side

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// streams is the text of a release.
type streams struct {
	manifest, hooks string
	// valid says that Helm has parsed the manifest as it stands. It always has the hooks.
	valid bool
}

// parse reads the streams. Documents that one of alike has too are not decoded again.
func (e Env) parse(text streams, alike []*manifest.Object) ([]*manifest.Object, error) {
	options := manifest.Options{Namespace: e.Namespace, NoHooks: true, Valid: text.valid, Reuse: alike}
	if e.API != nil {
		options.Scope = func(group, kind string) (bool, bool) {
			resource, served := e.API.AnyVersion(group, kind)
			return resource.Namespaced, served
		}
	}
	objects, err := manifest.Parse(text.manifest, options)
	if err != nil {
		return nil, err
	}
	options.NoHooks, options.Valid = false, true
	hooks, err := manifest.Parse(text.hooks, options)
	return e.counted(append(objects, hooks...)), err
}

// counted learns the Secrets among the objects, and returns those that the user wants compared.
func (e Env) counted(objects []*manifest.Object) []*manifest.Object {
	for _, object := range objects {
		if object.Kind == "Secret" {
			e.Secrets.AddObject(object.Fields())
		}
	}
	return slices.DeleteFunc(objects, e.leavesOut)
}

func (e Env) leavesOut(object *manifest.Object) bool {
	if object.Hook.IsTest() && !e.IncludeTests {
		return true
	}
	return object.Hook != nil && e.NoHooks
}
