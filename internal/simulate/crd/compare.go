package crd

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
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

// Compare goes by content. A definition is older if the live one has a higher version; or the same highest, and
// all the fields that this one has and more.
func Compare(written, live map[string]any) (Age, error) {
	ours, theirs := fieldsDefined(written), fieldsDefined(live)
	if maps.EqualFunc(ours, theirs, slices.Equal) {
		if differs, err := Differs(written, live); !differs {
			return Same, err
		}
	}
	highest, liveHighest := highestVersion(ours), highestVersion(theirs)
	addsField := slices.ContainsFunc(ours[highest], func(field string) bool {
		_, found := slices.BinarySearch(theirs[highest], field)
		return !found
	})
	lacksFields := !addsField && len(ours[highest]) < len(theirs[highest])
	order := version.CompareKubeAwareVersionStrings(highest, liveHighest)
	onlyLacksFields := order == 0 && lacksFields
	if order < 0 || onlyLacksFields {
		return Older, nil
	}
	return Other, nil
}

func highestVersion(defined map[string][]string) string {
	if len(defined) == 0 {
		return ""
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(defined)), version.CompareKubeAwareVersionStrings)
}

// fieldsDefined holds the sorted paths of each version's fields.
func fieldsDefined(definition map[string]any) map[string][]string {
	defined := map[string][]string{}
	for _, served := range fieldpath.Get[[]any](definition, "spec", "versions") {
		paths := fieldsBelow("", fieldpath.Get[map[string]any](served, "schema", "openAPIV3Schema"))
		defined[fieldpath.Get[string](served, "name")] = slices.Sorted(slices.Values(paths))
	}
	return defined
}

func fieldsBelow(path string, schema map[string]any) []string {
	paths := []string{path}
	for name, property := range fieldpath.Get[map[string]any](schema, "properties") {
		paths = append(paths, fieldsBelow(path+"."+name, fieldpath.Get[map[string]any](property))...)
	}
	for _, inner := range []string{"items", "additionalProperties"} {
		if nested := fieldpath.Get[map[string]any](schema, inner); nested != nil {
			paths = append(paths, fieldsBelow(path+"[]", nested)...)
		}
	}
	return paths
}

// Differs reports whether the live definition has other names, another scope or other versions.
func Differs(written, live map[string]any) (bool, error) {
	var sides [2]v1.CustomResourceDefinition
	sameVersions := reflect.DeepEqual(fieldpath.Get[any](written, "spec", "versions"), fieldpath.Get[any](live, "spec", "versions"))
	for i, fields := range []map[string]any{written, live} {
		spec := maps.Clone(fieldpath.Get[map[string]any](fields, "spec"))
		if sameVersions {
			// Converting them takes longer than decoding them did.
			delete(spec, "versions")
		}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(map[string]any{"spec": spec}, &sides[i]); err != nil {
			return false, err
		}
		v1.SetObjectDefaults_CustomResourceDefinition(&sides[i])
		// Certificate injectors and operators fill this in.
		sides[i].Spec.Conversion = nil
	}
	return !equality.Semantic.DeepEqual(sides[0].Spec, sides[1].Spec), nil
}
