package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// misfit is what one schema says of a write.
type misfit struct {
	reason   merge.Reason
	refusals []admission.Refusal
	unknown  []string
}

// holdAgainst is the one validation of a custom resource.
func holdAgainst(ctx context.Context, schema *crd.Schema, v view, t turn) misfit {
	after, before := merge.Placed(t.effect.after), merge.Placed(t.effect.before)
	if t.Write.Method.ServerSide {
		if t.Merged == nil && !t.Write.Method.Migrate {
			after = schema.AppliedOver(after, before)
		}
		schema = schema.ForApply()
	}
	wrong, missing := schema.Refusals(ctx, after, before)
	found := misfit{reason: merge.Rejected, unknown: newToServer(t.Outcome, v.script.Old, schema.UnknownFields)}
	if len(wrong) > 0 && before != nil {
		if asNew, _ := schema.Refusals(ctx, after, nil); len(asNew) == 0 {
			found.reason = merge.Immutable
		}
	}
	for i, message := range slices.Concat(wrong, missing) {
		found.refusals = append(found.refusals, admission.Refusal{Message: message, Omission: i >= len(wrong)})
	}
	if t.Write.Method.ServerSide {
		for _, message := range found.unknown {
			found.refusals = append(found.refusals, admission.Refusal{Message: message, Unmendable: true})
		}
	}
	return found
}

// schemaInForce finds a custom resource that each schema which may be in force refuses.
type schemaInForce struct{}

func (schemaInForce) judge(ctx context.Context, v view, t turn) []Fact {
	unchanged := t.Merged == nil && !t.effect.changes()
	if !t.unanswered || !t.sends() || unchanged {
		return nil
	}
	schemas, gaps := v.schemas.inForce(ctx, v, t.trial)
	if len(schemas) == 0 {
		return gaps
	}
	var found misfit
	for _, schema := range schemas {
		if found = holdAgainst(ctx, schema, v, t); len(found.refusals) == 0 {
			return unknownFields(t, found.unknown)
		}
	}
	return failing(invalid(ctx, v, t, found.reason, found.refusals, Invalid{ByCRD: t.At.GroupResource().String()}))
}

// What a CRD that comes first does to its objects.
type (
	// Misfit is the fact that the object does not fit it. That is a failure only where the CRD is sure to be in force.
	Misfit struct{ Problems []string }
	// CRDChanges is the Excuse for an object that fits it, and not the cluster's.
	CRDChanges struct{ Name string }
)

// comingSchema holds an object against the CRD that comes first, which no dry-run has met.
type comingSchema struct{}

func (comingSchema) judge(ctx context.Context, v view, t turn) []Fact {
	if t.Definition == nil {
		return nil
	}
	schema := v.schemas.of(v, t.Definition, t.Desired.APIVersion)
	if schema == nil {
		return []Fact{Gap{Kind: SchemaUnusable}}
	}
	sureToMeetIt := t.Serving != Late && v.last(keyOf(t.Definition.Object)) != nil && replacedInTime(v, t.trial) && t.sends()
	if found := holdAgainst(ctx, schema, v, t); sureToMeetIt && len(found.refusals) > 0 {
		return failing(invalid(ctx, v, t, found.reason, found.refusals, Invalid{ByCRD: t.Definition.Object.Name, ComesFirst: true}))
	}
	// An update may keep what no new object may have, and the server drops an unknown field in silence.
	if t.Write.Method.ServerSide {
		schema = schema.ForApply()
	}
	wrong, missing := schema.Refusals(ctx, t.Desired.Fields(), nil)
	if problems := slices.Concat(schema.UnknownFields(t.Desired.Fields()), wrong, missing); len(problems) > 0 {
		return []Fact{Misfit{Problems: problems}}
	}
	return nil
}

func (comingSchema) lifts(ctx context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if t.Definition == nil || refusal.Ground != merge.BySchema {
		return nil
	}
	// What is only missing is left to judge, as a webhook may fill it in.
	isWrong := func(refusal admission.Refusal) bool { return !refusal.Omission }
	if schema := v.schemas.of(v, t.Definition, t.Desired.APIVersion); schema != nil && slices.ContainsFunc(holdAgainst(ctx, schema, v, t).refusals, isWrong) {
		return nil
	}
	return &lift{excuse: CRDChanges{Name: t.Definition.Object.Name}}
}

// VersionWithdrawn is the Cause for an object whose CRD stops serving its version first.
type VersionWithdrawn struct{ By Earlier }

type versionWithdrawn struct{}

func (versionWithdrawn) judge(_ context.Context, v view, t turn) []Fact {
	definition := v.last(definitionKey(t.At.Resource))
	if t.Serving != Served || !withdraws(definition, t.Desired) {
		return nil
	}
	return failing(v.refusedAfter(definition, VersionWithdrawn{By: earlier(definition)}))
}

// withdraws reports whether an effect on the object's CRD ends the serving of its version.
func withdraws(e *effect, object *manifest.Object) bool {
	return e.changes() && (e.deletes() || crd.Set{{Object: e.after}}.Serving(object) == nil)
}
