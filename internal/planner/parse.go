package planner

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// parse reads a manifest and its hooks, and learns their secrets. Hooks that the user leaves out are dropped.
func (j *job) parse(manifests, hooks string, valid bool, reuse []*manifest.Object) ([]*manifest.Object, error) {
	options := manifest.Options{Namespace: j.Namespace, NoHooks: true, Valid: valid, Reuse: reuse}
	if j.api != nil {
		options.Scope = func(group, kind string) (bool, bool) {
			resource, served := j.api.AnyVersion(group, kind)
			return resource.Namespaced, served
		}
	}
	objects, err := manifest.Parse(manifests, options)
	if err != nil {
		return nil, err
	}
	options.NoHooks, options.Valid = false, true
	hookObjects, err := manifest.Parse(hooks, options)
	objects = append(objects, hookObjects...)
	j.learn(objects)
	return slices.DeleteFunc(objects, func(object *manifest.Object) bool {
		return object.Hook != nil && (j.NoHooks || object.Hook.IsTest() && !j.IncludeTests)
	}), err
}

func (j *job) parseStored(release *helm.Release) ([]*manifest.Object, error) {
	j.secrets.AddCredentials(release.Values)
	manifests, hooks := release.Manifest, release.Hooks
	if j.Source.Chart != "" && j.facts.Helm.Major() >= 4 {
		// Before 4.3, Helm leaves the second of two separators in a row inside the document. The linked SDK does not.
		stray := regexp.MustCompile(`(# Source: .*\n)---\s*`)
		manifests, hooks = stray.ReplaceAllString(manifests, "$1"), stray.ReplaceAllString(hooks, "$1")
	}
	objects, err := j.parse(manifests, hooks, true, nil)
	if err != nil {
		return nil, fmt.Errorf("cannot read revision %d of the release: %w", release.Chart.Revision, err)
	}
	return objects, nil
}

func (j *job) learn(objects []*manifest.Object) {
	for _, object := range objects {
		if object.Kind == "Secret" {
			j.secrets.AddObject(object.Fields())
		}
	}
}
