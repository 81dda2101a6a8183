package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// schemaKey tells a schema that is coming or deployed by its manifest, and a live one by its name.
type schemaKey struct {
	written          *manifest.Object
	name, apiVersion string
}

// schemaOf returns nil for a schema that cannot be used.
func (w *walk) schemaOf(definition *crd.Definition, apiVersion string) *crd.Schema {
	k := schemaKey{name: definition.Object.Name, apiVersion: apiVersion}
	if definition.Object.Text != "" {
		k.written = definition.Object
	}
	schema, found := w.schemas[k]
	if !found {
		var err error
		if schema, err = definition.Schema(apiVersion); err != nil {
			schema = nil
		}
		w.schemas[k] = schema
	}
	return schema
}

// schemasInForce returns those of which one will judge the step's object: the cluster's, the one that comes first,
// or both while they race. gap says why there is none for a custom kind.
func (w *walk) schemasInForce(ctx context.Context, step *Step) (schemas []*crd.Schema, gap string) {
	object := step.Object()
	if admission.BuiltIn(object.APIVersion, object.Kind) || step.Serving == Late || step.Serving == Unknown {
		return nil, ""
	}
	var definitions []*crd.Definition
	if !w.replacesInTime(step) {
		var held *crd.Definition
		if held, gap = w.heldDefinition(ctx, step); held == nil {
			return nil, gap
		}
		definitions = append(definitions, held)
	}
	if step.Definition != nil {
		definitions = append(definitions, step.Definition)
	}
	for _, definition := range definitions {
		schemas = append(schemas, w.schemaOf(definition, object.APIVersion))
	}
	if slices.Contains(schemas, nil) {
		return nil, "The schema of the CRD cannot be used, so it has not checked"
	}
	return schemas, ""
}

// replacesInTime reports whether the CRD that comes first is the only one that the object can meet.
func (w *walk) replacesInTime(step *Step) bool {
	if step.Definition == nil {
		return false
	}
	written := w.picture.last(keyOf(step.Definition.Object))
	// With no cluster, the user's word is all that there is to go by.
	noOtherKnown := w.cluster == nil && (written == nil || w.around.Deployed.Serving(step.Desired) == nil)
	return step.Serving == Pending || noOtherKnown || written != nil && w.picture.settled(written)
}

// heldDefinition returns the cluster's, or the one that stands for it.
func (w *walk) heldDefinition(ctx context.Context, step *Step) (_ *crd.Definition, gap string) {
	if w.picture.reader == nil {
		return w.around.Deployed.Serving(step.Object()), ""
	}
	k := definitionKey(step.At.Resource)
	live, known := w.picture.reader.get(ctx, k)
	switch {
	case !known:
		return nil, "These credentials may not read CRDs, so no schema has checked"
	case live == nil:
		return nil, "With no dry-run, the extension server that has its own rules was not asked about"
	}
	return &crd.Definition{Object: (&manifest.Object{Name: k.name}).With(live, "")}, ""
}

// failsSchema finds a custom resource that each schema which may be in force refuses.
func (w *walk) failsSchema(ctx context.Context, step *Step, write *effect) (failure *Failure) {
	if step.Outcome == nil && !write.changes() {
		return nil
	}
	schemas, gap := w.schemasInForce(ctx, step)
	if gap != "" {
		w.gap(step, gap)
	}
	for _, schema := range schemas {
		if failure = w.failureBy(ctx, schema, step, write); failure == nil {
			return nil
		}
	}
	return failure
}

func (w *walk) failureBy(ctx context.Context, schema *crd.Schema, step *Step, write *effect) *Failure {
	after, before := merge.Placed(write.after), merge.Placed(write.before)
	wrong, missing := schema.Refusals(ctx, after, before)
	reason := merge.Rejected
	if len(wrong) > 0 && before != nil {
		if asNew, _ := schema.Refusals(ctx, after, nil); len(asNew) == 0 {
			reason = merge.Immutable
		}
	}
	if step.UnknownFields = w.newToServer(*step, schema.UnknownFields); w.Method.ServerSide {
		wrong = append(wrong, step.UnknownFields...)
	}
	var refusals []admission.Refusal
	for i, message := range slices.Concat(wrong, missing) {
		refusals = append(refusals, admission.Refusal{Message: message, Omission: i >= len(wrong)})
	}
	if len(refusals) == 0 {
		return nil
	}
	failure := w.failureOf(ctx, step, write, reason, refusals)
	failure.Message = "by its CRD it is invalid: " + failure.Message
	return failure
}
