package simulate

import (
	"context"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// withdraws reports whether an effect on the object's CRD ends the serving of its version.
func withdraws(e *effect, object *manifest.Object) bool {
	if !e.changes() {
		return false
	}
	return e.deletes() || crd.Set{{Object: e.after}}.Serving(object) == nil
}

func (w *walk) versionWithdrawn(_ context.Context, step *Step, _ *effect) *Failure {
	definition := w.picture.last(definitionKey(step.At.Resource))
	if step.Serving != Served || !withdraws(definition, step.Desired) {
		return nil
	}
	return w.refusedAfter(definition, writtenFirst(definition)+", and then the cluster no longer serves "+step.Desired.APIVersion)
}

// schemaNarrowed finds an object that the CRD which comes first will refuse, where that CRD is sure to be in
// force. Otherwise the check of the schema warns of it.
func (w *walk) schemaNarrowed(ctx context.Context, step *Step, write *effect) *Failure {
	definition := step.Definition
	if definition == nil || step.Serving == Late || !w.sends(write) {
		return nil
	}
	written := w.picture.last(keyOf(definition.Object))
	// A kind that is new has no older schema to be held against.
	inForce := step.Serving == Pending || w.picture.settled(written)
	if written == nil || !inForce {
		return nil
	}
	if problems := w.refusedBySchema(ctx, step, write); len(problems) > 0 {
		return refused("it does not fit the CRD " + definition.Object.Name + " that comes first: " + strings.Join(problems, ", "))
	}
	return nil
}

func (w *walk) refusedBySchema(ctx context.Context, step *Step, write *effect) []string {
	schema := w.schemaOf(step.Definition, step.Desired.APIVersion)
	if schema == nil {
		return nil // The check of the schema tells of that.
	}
	problems, _ := schema.Refusals(ctx, write.after.Fields(), fieldsOf(write.before))
	if w.Method.ServerSide {
		problems = append(problems, schema.UnknownFields(step.Desired.Fields())...)
	}
	return problems
}

// sends reports whether the write reaches the server. Client-side, Helm sends no empty patch.
func (w *walk) sends(write *effect) bool {
	return !w.Method.PatchesClientSide() || write.changes()
}

// bySchema reports whether a refusal of a custom resource can come from its CRD.
func bySchema(refusal *merge.Refusal) bool {
	if refusal.ByAdmission() || refusal.Mentions("is invalid: metadata.") {
		return false
	}
	return refusal.Mentions(" is invalid", "unknown field", "typed patch object")
}

func (w *walk) schemaChanges(ctx context.Context, step *Step, write *effect, refusal *merge.Refusal) *doubt {
	if step.Definition == nil || !bySchema(refusal) || len(w.refusedBySchema(ctx, step, write)) > 0 {
		return nil
	}
	return &doubt{because: "the CRD " + step.Definition.Object.Name + " changes first"}
}
