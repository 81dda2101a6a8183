package crd

import (
	"maps"
	"reflect"
	"slices"

	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd/crdschema"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Age says how a written definition stands to the live one.
type Age int

// The answers.
const (
	Same Age = iota
	// Other is newer, or not known to be older.
	Other
	// Older would take a version or fields away from the cluster.
	Older
)

// Compare goes by content. A definition is older if the live one serves all its versions and has a higher one; or if the
// live one has more fields, and this one brings no version, field or value that a chart could need.
func Compare(written, live map[string]any) (Age, error) {
	ours, theirs := crdschema.Served(written), crdschema.Served(live)
	var lacksField, bringsMore bool
	for name := range ours {
		if _, served := theirs[name]; !served {
			return Other, nil
		}
		if reflect.DeepEqual(ours[name], theirs[name]) {
			continue
		}
		crdschema.Walk(ours[name], theirs[name], func(f crdschema.Field) bool {
			lacksField = lacksField || f.Before == nil
			bringsMore = bringsMore || f.After == nil || f.InBoth() && takesOtherValues(f)
			return f.InBoth()
		})
	}
	// Differs takes far longer, and has nothing to add to a field that only one of them has.
	if !lacksField && !bringsMore {
		if differs, err := Differs(written, live); !differs {
			return Same, err
		}
	}
	lacksHigherVersion := version.CompareKubeAwareVersionStrings(highestVersion(written), highestVersion(live)) < 0
	if lacksHigherVersion || lacksField && !bringsMore {
		return Older, nil
	}
	return Other, nil
}

// takesOtherValues reports whether the first schema of a field has another type than the second, lists a value that
// the second does not, or alone keeps unknown fields. Bounds and patterns tell nothing: new editions move them both ways.
func takesOtherValues(f crdschema.Field) bool {
	const keepsUnknown = "x-kubernetes-preserve-unknown-fields"
	listsMore := f.After["enum"] != nil && len(onlyIn(f.Before["enum"], f.After["enum"])) > 0
	keepsMore := fieldpath.Get[bool](f.Before, keepsUnknown) && !fieldpath.Get[bool](f.After, keepsUnknown)
	return slices.Contains(f.ChangedKeywords(), "type") || listsMore || keepsMore
}

func highestVersion(definition map[string]any) (highest string) {
	for _, one := range fieldpath.Get[[]any](definition, "spec", "versions") {
		if name := fieldpath.Get[string](one, "name"); highest == "" || version.CompareKubeAwareVersionStrings(name, highest) > 0 {
			highest = name
		}
	}
	return highest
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
