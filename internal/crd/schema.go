package crd

import (
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Validate returns what the server would say against the object, short of CEL rules and webhooks.
// The error is for a schema that cannot be used.
func (d *Definition) Validate(object *manifest.Object) ([]string, error) {
	written := fieldpath.Get[map[string]any](d.version(object.APIVersion), "schema", "openAPIV3Schema")
	var external v1.JSONSchemaProps
	var properties apiextensions.JSONSchemaProps
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(written, &external); err != nil {
		return nil, err
	}
	if err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &properties, nil); err != nil {
		return nil, err
	}
	structural, err := schema.NewStructural(&properties)
	if err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(&properties)
	if err != nil {
		return nil, err
	}
	fields := runtime.DeepCopyJSON(object.Fields())
	var problems []string
	for _, path := range pruning.PruneWithOptions(fields, structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		problems = append(problems, fmt.Sprintf("unknown field %q", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, structural)
	defaulting.Default(fields, structural)
	for _, problem := range append(validation.ValidateCustomResource(nil, fields, validator), listtype.ValidateListSetsAndMaps(nil, structural, fields)...) {
		problems = append(problems, problem.Error())
	}
	slices.Sort(problems)
	return problems, nil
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
