package crd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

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

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Schema is what one version of a CRD asks of its objects.
type Schema struct {
	structural *schema.Structural
	validator  validation.SchemaValidator
	// rules is nil if there are none. Compiling them takes longer than all else.
	rules func() *cel.Validator
	// ownStatus says that the status is a subresource, which no write of the object changes.
	ownStatus bool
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
	return &Schema{
		structural: structural, validator: validator, ownStatus: fieldpath.Get[any](d.version(apiVersion), "subresources", "status") != nil,
		rules: sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) }),
	}, err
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

// Defaulted returns the object as the server holds it.
func (s *Schema) Defaulted(object map[string]any) map[string]any {
	fields, _ := s.decoded(object)
	return fields
}

// UnknownFields names the object's fields that the schema does not have.
func (s *Schema) UnknownFields(object map[string]any) []string {
	_, unknown := s.decoded(object)
	return unknown
}

// Refusals returns what the server says against a write; before is nil for a new object. It lets pass what an
// update leaves as it was. Missing fields are apart, as a mutating webhook often fills them in.
func (s *Schema) Refusals(ctx context.Context, after, before map[string]any) (wrong, missing []string) {
	if s.ownStatus {
		after = maps.Clone(after)
		after["status"] = before["status"]
	}
	fields := s.Defaulted(after)
	var invalid field.ErrorList
	var old any
	var options []cel.Option
	repeats := listtype.ValidateListSetsAndMaps(nil, s.structural, fields)
	if before == nil {
		invalid = validation.ValidateCustomResource(nil, fields, s.validator)
	} else {
		held := s.Defaulted(before)
		pair := common.NewCorrelatedObject(fields, held, &model.Structural{Structural: s.structural})
		invalid = validation.ValidateCustomResourceUpdate(nil, fields, held, s.validator, validation.WithRatcheting(pair))
		old, options = held, append(options, cel.WithRatcheting(pair))
		if len(listtype.ValidateListSetsAndMaps(nil, s.structural, held)) > 0 {
			repeats = nil
		}
	}
	// The server runs no rule on an object that does not fit its types.
	if len(invalid) == 0 && s.rules() != nil {
		invalid, _ = s.rules().Validate(ctx, nil, s.structural, fields, old, celconfig.RuntimeCELCostBudget, options...)
	}
	isMissing := field.NewErrorTypeMatcher(field.ErrorTypeRequired)
	isWrong := func(err error) bool { return !isMissing(err) }
	return sorted(append(invalid.Filter(isMissing), repeats...)), sorted(invalid.Filter(isWrong))
}

func sorted(invalid field.ErrorList) (problems []string) {
	for _, problem := range invalid {
		problems = append(problems, problem.Error())
	}
	slices.Sort(problems)
	return problems
}
