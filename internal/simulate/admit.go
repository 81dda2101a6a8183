package simulate

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// admit takes a write through admission. Unless it is unanswered, the server has spoken, and only the rules
// count that its dry-run cannot have met.
func (w *walk) admit(ctx context.Context, step *Step, write *effect, unanswered bool) *Failure {
	w.judgeByOwnPolicies(ctx, step, write)
	if step.Outcome != nil {
		step.UnknownFields = step.Outcome.UnknownFields()
	}
	var failure *Failure
	if unanswered {
		step.UnknownFields = step.alone.unknownFields
		failure = w.failsValidation(ctx, step, write)
	}
	if w.Normalizes(step.Desired) && !step.sameText() {
		step.UnknownFields = append(w.droppedByDeployer(step.Desired), step.UnknownFields...)
	}
	if !w.looksAround() || failure.Certain() {
		return failure
	}
	failure = graver(failure, w.refusedByPolicies(ctx, step, write, unanswered))
	if !unanswered || !w.sends(write) {
		return failure
	}
	for _, rule := range []rule{(*walk).failsSchema, (*walk).podRefused, (*walk).claimRefused} {
		failure = graver(failure, rule(w, ctx, step, write))
	}
	if failure == nil {
		w.noteWebhooks(ctx, step, write)
	}
	return failure
}

// admitDeletion is admit for a deletion, which is never sent to the server.
func (w *walk) admitDeletion(ctx context.Context, step *Step, deletion *effect) *Failure {
	w.judgeByOwnPolicies(ctx, step, deletion)
	if !w.looksAround() {
		return nil
	}
	failure := w.refusedByPolicies(ctx, step, deletion, true)
	if failure == nil {
		w.noteWebhooks(ctx, step, deletion)
		return nil
	}
	failure.Deletion = true
	return failure
}

// looksAround reports whether the rules that stand around the release are read, or known to be only its own.
func (w *walk) looksAround() bool { return w.picture.reader != nil || w.cluster == nil }

func (w *walk) failsValidation(ctx context.Context, step *Step, write *effect) *Failure {
	if len(step.alone.invalid) > 0 {
		return w.failureOf(ctx, step, write, merge.Rejected, step.alone.invalid)
	}
	// A hook is made anew. One that is not deleted first is in its own way, unless it is applied on the server.
	updates := step.Managed() || w.Method.ServerSide
	meetsOriginal := write.before != nil && w.picture.own.last[keyOf(step.Desired)] == nil
	if !updates || !meetsOriginal || len(step.alone.immutable) == 0 {
		return nil
	}
	failure := w.failureOf(ctx, step, write, merge.Immutable, step.alone.immutable)
	failure.Assumed = w.cluster != nil && !step.Live.Exists()
	return failure
}

// failureOf joins refusals, the certain ones if there are any.
func (w *walk) failureOf(ctx context.Context, step *Step, write *effect, reason merge.Reason, refusals []admission.Refusal) *Failure {
	var certain, doubtful []string
	var unless string
	for _, refusal := range refusals {
		if refusal.Omission && refusal.Unless == "" {
			refusal.Unless = w.mutatorThatMayMend(ctx, step, write)
		}
		if refusal.Unless == "" {
			certain = append(certain, refusal.Message)
		} else {
			doubtful, unless = append(doubtful, refusal.Message), refusal.Unless
		}
	}
	if len(certain) > 0 {
		doubtful, unless = certain, ""
	}
	const most = 5
	if doubtful = slices.Compact(doubtful); len(doubtful) > most {
		doubtful = append(doubtful[:most], "and more")
	}
	return &Failure{Refusal: merge.Refusal{Reason: reason, Message: strings.Join(doubtful, "; ")}, Unless: unless}
}

// request returns an effect as admission sees it.
func (w *walk) request(ctx context.Context, step *Step, e *effect) admission.Request {
	request := admission.Request{Resource: step.At.GroupVersionResource, Object: w.asHeld(step, e.after), Old: w.asHeld(step, e.before)}
	if e.deletes() && !step.Live.Whole && w.picture.last(keyOf(e.written)) == nil {
		if live, _ := w.picture.reader.get(ctx, keyOf(e.written)); live != nil && live["apiVersion"] == e.written.APIVersion {
			request.Old = live
		}
	}
	if w.api != nil {
		request.Versions = w.api.Versions(schema.GroupKind{Group: e.written.Group(), Kind: e.written.Kind})
	}
	request.Namespace = func() map[string]any { return w.namespaceOf(ctx, e.written) }
	request.Defaulted = func(fields map[string]any) map[string]any {
		if schemas, _ := w.schemasInForce(ctx, step); len(schemas) > 0 {
			return schemas[len(schemas)-1].Defaulted(fields)
		}
		return fields
	}
	return request
}

// asHeld gives a manifest the namespace and the marks that Helm gives it.
func (w *walk) asHeld(step *Step, object *manifest.Object) map[string]any {
	switch {
	case object == nil:
		return nil
	case object.Text != "":
		return w.marked(object, step.Part)
	}
	return merge.Placed(object)
}

// namespaceOf returns nil if the object's namespace is not known.
func (w *walk) namespaceOf(ctx context.Context, object *manifest.Object) map[string]any {
	name := object.Namespace
	if keyOf(object) == namespaceKey(object.Name) {
		name = object.Name
	}
	namespace, known := w.picture.get(ctx, namespaceKey(name))
	if known && namespace == nil {
		// Whoever creates it at the last moment gives it no labels.
		return map[string]any{"metadata": map[string]any{"name": name}}
	}
	return namespace
}

// mutatorThatMayMend names what may change the object before it is validated.
func (w *walk) mutatorThatMayMend(ctx context.Context, step *Step, write *effect) string {
	if write.deletes() {
		return ""
	}
	for _, name := range w.mutators(ctx, step, write) {
		return name + " changes it to fit"
	}
	_, listed := w.picture.reader.list(ctx, webhookKinds()[0], "")
	// Operators' webhooks commonly fill in their own kinds.
	custom := !admission.BuiltIn(step.Desired.APIVersion, step.Desired.Kind)
	if custom && !listed && w.cluster != nil {
		return "a mutating webhook, of which these credentials may list none, changes it to fit"
	}
	return ""
}

func (w *walk) mutators(ctx context.Context, step *Step, write *effect) (names []string) {
	for _, webhook := range w.webhooks(ctx, true) {
		if webhook.mutates && webhook.MayBeCalled(ctx, w.request(ctx, step, write)) {
			names = append(names, "the webhook "+webhook.Name)
		}
	}
	for _, policy := range w.admissionRules(ctx, kind{admissionGroup, "MutatingAdmissionPolicy"}, true) {
		if admission.Mutates(policy, w.request(ctx, step, write)) {
			names = append(names, "the MutatingAdmissionPolicy "+fieldpath.Get[string](policy, "metadata", "name"))
		}
	}
	return names
}

// noteWebhooks names those that the server will ask, and that nobody has asked yet.
func (w *walk) noteWebhooks(ctx context.Context, step *Step, e *effect) {
	if w.picture.reader == nil {
		return
	}
	for _, webhook := range w.webhooks(ctx, true) {
		switch {
		case !webhook.MayBeCalled(ctx, w.request(ctx, step, e)):
		case e.deletes():
			w.gap(step, "No deletion is ever sent, so the webhook "+webhook.Name+" was not asked about that of")
		default:
			w.gap(step, "With no dry-run, the webhook "+webhook.Name+" was not asked about")
		}
	}
	for _, name := range w.mutators(ctx, step, e) {
		if !strings.HasPrefix(name, "the webhook ") {
			w.gap(step, "With no dry-run, "+name+" was not applied to")
		}
	}
	for _, of := range append(webhookKinds(), policyKinds()...) {
		if _, listed := w.picture.reader.list(ctx, of, ""); !listed {
			w.gap(step, "These credentials may not list the cluster's webhooks or policies, which may refuse what is done with")
		}
	}
}

// gap notes, once, what is left to the server. The reason is to be followed by the names of objects.
func (w *walk) gap(step *Step, reason string) {
	// The step is told of already, or it is Helm's own.
	toldOf := step.Unchecked != "" || w.Flags.CheckPermissions && w.lacksRight(*step)
	if !toldOf && step.Part != InHousekeeping && !slices.Contains(step.Gaps, reason) {
		step.Gaps = append(step.Gaps, reason)
	}
}
