package crd

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
)

// Schema is what one version of a CRD asks of its objects.
type Schema struct {
	structural *schema.Structural
	validator  validation.SchemaValidator
}

// Schema returns that of one served version. The error is for a schema that cannot be used.
func (d *Definition) Schema(apiVersion string) (*Schema, error) {
	written := fieldpath.Get[map[string]any](d.version(apiVersion), "schema", "openAPIV3Schema")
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
	return &Schema{structural: structural, validator: validator}, err
}

// decoded returns a copy of the object as the server decodes it, and what it has dropped.
func (s *Schema) decoded(object map[string]any) (fields map[string]any, unknown []string) {
	fields = runtime.DeepCopyJSON(object)
	for _, path := range pruning.PruneWithOptions(fields, s.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		unknown = append(unknown, fmt.Sprintf("unknown field %q", path))
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(fields, s.structural)
	defaulting.Default(fields, s.structural)
	return fields, unknown
}

// UnknownFields names the object's fields that the schema does not have.
func (s *Schema) UnknownFields(object map[string]any) []string {
	_, unknown := s.decoded(object)
	return unknown
}

// Problems returns what the server would say against a new object, short of CEL rules and webhooks.
func (s *Schema) Problems(object map[string]any) []string {
	fields, problems := s.decoded(object)
	invalid := slices.Concat(validation.ValidateCustomResource(nil, fields, s.validator), listtype.ValidateListSetsAndMaps(nil, s.structural, fields))
	return sorted(problems, invalid)
}

// Refusals returns what the server is sure to say against a write; before is nil for a new object. It lets
// pass what an update leaves as it was, and a missing field, which a mutating webhook often fills in.
func (s *Schema) Refusals(ctx context.Context, after, before map[string]any) []string {
	fields, _ := s.decoded(after)
	var invalid field.ErrorList
	var old any
	var options []cel.Option
	if before == nil {
		invalid = validation.ValidateCustomResource(nil, fields, s.validator)
	} else {
		old, _ = s.decoded(before)
		pair := common.NewCorrelatedObject(fields, old, &model.Structural{Structural: s.structural})
		invalid = validation.ValidateCustomResourceUpdate(nil, fields, old, s.validator, validation.WithRatcheting(pair))
		options = append(options, cel.WithRatcheting(pair))
	}
	// The server runs no rule on an object that does not fit its types.
	if rules := cel.NewValidator(s.structural, true, celconfig.PerCallLimit); rules != nil && len(invalid) == 0 {
		invalid, _ = rules.Validate(ctx, nil, s.structural, fields, old, celconfig.RuntimeCELCostBudget, options...)
	}
	return sorted(nil, invalid.Filter(field.NewErrorTypeMatcher(field.ErrorTypeRequired)))
}

func sorted(problems []string, invalid field.ErrorList) []string {
	for _, problem := range invalid {
		problems = append(problems, problem.Error())
	}
	slices.Sort(problems)
	return problems
}
