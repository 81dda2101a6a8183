package crd

import (
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// Age says how a written definition stands to the live one.
type Age int

// The answers.
const (
	Same Age = iota
	// Other is newer, or not known to be older.
	Other
	Older
)

// CompareStamps compares the versions that generators and charts leave in the annotations of a CRD's metadata.
func CompareStamps(written, live any) Age {
	age := Same
	stamps := fieldpath.Get[map[string]any](written, "annotations")
	for _, key := range slices.Sorted(maps.Keys(stamps)) {
		ours, theirs := fieldpath.Get[string](stamps, key), fieldpath.Get[string](live, "annotations", key)
		if !strings.HasSuffix(key, "version") || theirs == "" || theirs == ours {
			continue
		}
		age = max(age, Other)
		oursParsed, oursErr := semver.NewVersion(ours)
		theirsParsed, theirsErr := semver.NewVersion(theirs)
		if oursErr == nil && theirsErr == nil && oursParsed.LessThan(theirsParsed) {
			age = Older
		}
	}
	return age
}

// Compare goes by content. A definition is older if it adds no version or field to the live one, and lacks some.
func Compare(written, live map[string]any) (Age, error) {
	differs, err := Differs(written, live)
	if !differs {
		return Same, err
	}
	ours, theirs := fieldsDefined(written), fieldsDefined(live)
	for name := range ours {
		if !theirs[name] {
			return Other, nil
		}
	}
	if len(ours) < len(theirs) {
		return Older, nil
	}
	return Other, nil
}

// fieldsDefined holds each version's name, and below that the path of each of its fields.
func fieldsDefined(definition map[string]any) map[string]bool {
	defined := map[string]bool{}
	var walk func(path string, schema map[string]any)
	walk = func(path string, schema map[string]any) {
		defined[path] = true
		for name, property := range fieldpath.Get[map[string]any](schema, "properties") {
			walk(path+"."+name, fieldpath.Get[map[string]any](property))
		}
		for _, inner := range []string{"items", "additionalProperties"} {
			if nested := fieldpath.Get[map[string]any](schema, inner); nested != nil {
				walk(path+"[]", nested)
			}
		}
	}
	for _, version := range fieldpath.Get[[]any](definition, "spec", "versions") {
		walk(fieldpath.Get[string](version, "name"), fieldpath.Get[map[string]any](version, "schema", "openAPIV3Schema"))
	}
	return defined
}

// Differs reports whether the live definition has other names, another scope or other versions.
func Differs(written, live map[string]any) (bool, error) {
	var sides [2]v1.CustomResourceDefinition
	for i, fields := range []map[string]any{written, live} {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"spec": fields["spec"]}, &sides[i]); err != nil {
			return false, err
		}
		v1.SetObjectDefaults_CustomResourceDefinition(&sides[i])
		// Certificate injectors and operators fill this in.
		sides[i].Spec.Conversion = nil
	}
	return !equality.Semantic.DeepEqual(sides[0].Spec, sides[1].Spec), nil
}
