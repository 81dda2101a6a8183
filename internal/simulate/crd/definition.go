// Package crd knows the custom kinds that a cluster does not serve yet: their scope, versions and schema.
package crd

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Origin says where a definition comes from.
type Origin int

// The origins.
const (
	// CRDsFolder is the crds/ of the chart or of a subchart.
	CRDsFolder Origin = iota
	// Templates is the release's own manifest or hooks.
	Templates
	// Elsewhere is --crds-from.
	Elsewhere
	// OtherRelease is a release of the same batch.
	OtherRelease
)

// Definition is a CustomResourceDefinition that is not, or not in this form, in the cluster yet.
type Definition struct {
	Object *manifest.Object
	Origin Origin
	// From names the release or the path that brings it.
	From string
}

// Is reports whether the object is a CustomResourceDefinition.
func Is(object *manifest.Object) bool {
	return object.Kind == "CustomResourceDefinition" && object.Group() == "apiextensions.k8s.io"
}

// Set is a list of definitions. Where two define one kind, the later one counts.
type Set []Definition

// Among returns the definitions among the objects.
func Among(objects []*manifest.Object, origin Origin, from string) Set {
	var set Set
	for _, object := range objects {
		if Is(object) {
			set = append(set, Definition{Object: object, Origin: origin, From: from})
		}
	}
	return set
}

// Kind returns the definition of a kind, or nil.
func (s Set) Kind(group, kind string) *Definition {
	for i, definition := range slices.Backward(s) {
		if definition.inGroup(group) && definition.Kind() == kind {
			return &s[i]
		}
	}
	return nil
}

// inGroup goes by the name, which is PLURAL.GROUP. That spares decoding the large definitions of other groups.
func (d *Definition) inGroup(group string) bool {
	_, named, _ := strings.Cut(d.Object.Name, ".")
	return named == group
}

// ClusterScoped reports whether one of the definitions makes the kind so.
func (s Set) ClusterScoped(group, kind string) bool {
	definition := s.Kind(group, kind)
	return definition != nil && definition.spec("scope") == "Cluster"
}

// Serving returns the definition that serves the object's kind in the object's version, or nil.
func (s Set) Serving(object *manifest.Object) *Definition {
	if definition := s.Kind(object.Group(), object.Kind); definition != nil && definition.version(object.APIVersion) != nil {
		return definition
	}
	return nil
}

// APIVersions lists each served group/version.
func (s Set) APIVersions() []string {
	var apiVersions []string
	for _, definition := range s {
		apiVersions = append(apiVersions, definition.APIVersions()...)
	}
	return apiVersions
}

// Capabilities lists what the definitions add to .Capabilities.APIVersions.
func (s Set) Capabilities() []string {
	var capabilities []string
	for _, definition := range s {
		for _, apiVersion := range definition.APIVersions() {
			capabilities = append(capabilities, apiVersion, apiVersion+"/"+definition.Kind())
		}
	}
	return capabilities
}

func (d *Definition) spec(keys ...string) string {
	return fieldpath.Get[string](d.Object.Fields()["spec"], keys...)
}

// Group returns the API group of the defined kind.
func (d *Definition) Group() string { return d.spec("group") }

// Kind returns the defined kind.
func (d *Definition) Kind() string { return d.spec("names", "kind") }

// Plural returns the name of the defined resource.
func (d *Definition) Plural() string { return d.spec("names", "plural") }

// APIVersions lists each group/version that the definition serves.
func (d *Definition) APIVersions() []string {
	var apiVersions []string
	for _, version := range fieldpath.Get[[]any](d.Object.Fields(), "spec", "versions") {
		if fieldpath.Get[bool](version, "served") {
			apiVersions = append(apiVersions, d.Group()+"/"+fieldpath.Get[string](version, "name"))
		}
	}
	return apiVersions
}

func (d *Definition) version(apiVersion string) any {
	for _, version := range fieldpath.Get[[]any](d.Object.Fields(), "spec", "versions") {
		if fieldpath.Get[bool](version, "served") && d.Group()+"/"+fieldpath.Get[string](version, "name") == apiVersion {
			return version
		}
	}
	return nil
}
