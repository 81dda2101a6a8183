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
	"k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/common"
	"k8s.io/kube-openapi/pkg/validation/spec"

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
	// ratchets says that an update may keep a value that the schema no longer allows.
	ratchets bool
	// keepsNulls is set by ForApply.
	keepsNulls bool
}

// The first releases of Kubernetes, by the number after "1.", that do these things by default.
const (
	firstToRatchet          = 30
	firstWithNumericFormats = 36
)

// Schema returns that of one served version, as Kubernetes 1.MINOR reads it. The error is for a schema that cannot be used.
func (d *Definition) Schema(apiVersion string, minor int) (*Schema, error) {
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
	var openAPI spec.Schema
	if err := validation.ConvertJSONSchemaPropsWithPostProcess(&properties, &openAPI, dropFormatsUnknownTo(minor)); err != nil {
		return nil, err
	}
	return &Schema{
		structural: structural,
		validator:  validation.NewSchemaValidatorFromOpenAPI(&openAPI),
		rules:      sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) }),
		ownStatus:  fieldpath.Get[any](d.version(apiVersion), "subresources", "status") != nil,
		ratchets:   minor >= firstToRatchet,
	}, nil
}

func dropFormatsUnknownTo(minor int) validation.PostProcessFunc {
	// A server checks only the formats of the release before its own, so that it can be rolled back.
	dropUnknown := validation.StripUnsupportedFormatsPostProcessorForVersion(version.MajorMinor(1, uint(max(minor-1, 0))))
	return func(s *spec.Schema) error {
		if minor < firstWithNumericFormats && (s.Type.Contains("integer") || s.Type.Contains("number")) {
			s.Format = ""
		}
		return dropUnknown(s)
	}
}

// ForApply returns the schema as a server-side apply meets it. Every other write has its nulls dropped before it is validated.
func (s *Schema) ForApply() *Schema {
	applied := *s
	applied.keepsNulls = true
	return &applied
}

// decoded returns a copy of the object as the server decodes it, and what it has dropped.
func (s *Schema) decoded(object map[string]any, keepNulls bool) (fields map[string]any, unknown []string) {
	fields = runtime.DeepCopyJSON(object)
	for _, path := range pruning.PruneWithOptions(fields, s.structural, true, schema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		unknown = append(unknown, fmt.Sprintf("unknown field %q", path))
	}
	if !keepNulls {
		defaulting.PruneNonNullableNullsWithoutDefaults(fields, s.structural)
	}
	defaulting.Default(fields, s.structural)
	return fields, unknown
}

// Defaulted returns the object as the server holds it.
func (s *Schema) Defaulted(object map[string]any) map[string]any {
	fields, _ := s.decoded(object, false)
	return fields
}

// UnknownFields names the object's fields that the schema does not have.
func (s *Schema) UnknownFields(object map[string]any) []string {
	_, unknown := s.decoded(object, false)
	return unknown
}

// Refusals returns what the server says against a write; before is nil for a new object. Missing fields are apart,
// as a mutating webhook often fills them in.
func (s *Schema) Refusals(ctx context.Context, after, before map[string]any) (wrong, missing []string) {
	if s.ownStatus {
		after = maps.Clone(after)
		if after["status"] = before["status"]; before["status"] == nil {
			delete(after, "status")
		}
	}
	fields, _ := s.decoded(after, s.keepsNulls)
	var invalid field.ErrorList
	var old any
	var options []cel.Option
	repeats := listtype.ValidateListSetsAndMaps(nil, s.structural, fields)
	if before != nil {
		held := s.Defaulted(before)
		if old = held; len(listtype.ValidateListSetsAndMaps(nil, s.structural, held)) > 0 {
			repeats = nil
		}
	}
	if before != nil && s.ratchets {
		pair := common.NewCorrelatedObject(fields, old, &model.Structural{Structural: s.structural})
		invalid = validation.ValidateCustomResourceUpdate(nil, fields, old, s.validator, validation.WithRatcheting(pair))
		options = append(options, cel.WithRatcheting(pair))
	} else {
		invalid = validation.ValidateCustomResource(nil, fields, s.validator)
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
