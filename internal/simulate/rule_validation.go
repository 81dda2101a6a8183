package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// ownValidation gives the server's validation of a write that the server has not answered.
type ownValidation struct{}

func (ownValidation) judge(ctx context.Context, v view, t turn) []Fact {
	if !t.unanswered {
		return nil
	}
	refusals := t.validation.invalid
	if t.Write.Method.ServerSide {
		refusals = slices.Concat(refusals, refusedByApply(newerFields(v, t)))
	}
	if len(refusals) > 0 {
		return failing(invalid(ctx, v, t, merge.Rejected, refusals, Invalid{}))
	}
	// A plain create changes no field. The object that is there is in its way whatever it holds.
	updates := t.Write.Verb != deploy.Create || t.Write.Method.ServerSide
	meetsOriginal := t.effect.before != nil && v.own.last[keyOf(t.Desired)] == nil
	if !updates || !meetsOriginal || len(t.validation.immutable) == 0 {
		return nil
	}
	byStored := t.Live.State != Assumed && !t.Live.Exists()
	failure := invalid(ctx, v, t, merge.Immutable, t.validation.immutable, Invalid{ByStored: byStored})
	if failure.Certain() && !t.Live.Exists() && deploy.Expires(t.effect.before) {
		failure.Unless = JobExpired{}
	}
	return failing(failure)
}

// newerFields returns those that the server is too old to know. A version that is only assumed refuses none.
func newerFields(v view, t turn) []string {
	if v.script.To.KubeVersionAssumed {
		return nil
	}
	return t.validation.newerFields
}

// JobExpired is the Condition that a Job has finished, and that the cluster has deleted it for its ttlSecondsAfterFinished.
type JobExpired struct{}

// droppedFields finds those of a built-in object, and those that the server has warned of.
type droppedFields struct{}

func (droppedFields) judge(_ context.Context, v view, t turn) []Fact {
	var fields []string
	if !t.SameText() {
		fields = t.Dropped(t.Desired)
	}
	switch {
	case t.unanswered:
		fields = slices.Concat(fields, t.validation.unknownFields, newerFields(v, t))
	case t.Merged != nil:
		fields = append(fields, t.Merged.UnknownFields()...)
	}
	return unknownFields(t, fields)
}

// RefusedByClient is the Cause for unknown fields that the deployer's own validation refuses.
type RefusedByClient UnknownFields

func unknownFields(t turn, fields []string) []Fact {
	switch {
	case len(fields) == 0:
		return nil
	case t.Write.Reading.ValidatesFields:
		return failing(refused(RefusedByClient{Fields: fields}))
	}
	return []Fact{UnknownFields{Fields: fields}}
}

// VariablesSetByHand is the fact that these have one of value and valueFrom in the cluster, and get the other from the
// manifest: a merge keeps both. It is also the Cause of that failure.
type VariablesSetByHand struct{ Variables []admission.Variable }

// variableSetTwice finds those also where no dry-run was made.
type variableSetTwice struct{}

func (variableSetTwice) judge(_ context.Context, _ view, t turn) []Fact {
	if t.Merged == nil || len(admission.VariablesSetTwice(t.Desired.Fields())) > 0 {
		return nil
	}
	twice := VariablesSetByHand{Variables: admission.VariablesSetTwice(t.Merged.After)}
	if len(twice.Variables) == 0 {
		return nil
	}
	return []Fact{twice, &Failure{Reason: merge.Immutable, Cause: twice}}
}

// Unreadable is the Cause for an object that the server can neither give, nor update, nor delete.
type Unreadable struct{ Err error }

type unreadable struct{}

func (unreadable) judge(_ context.Context, _ view, t turn) []Fact {
	if t.Live.State != Unconvertible {
		return nil
	}
	return failing(refused(Unreadable{Err: t.Live.Err}))
}
