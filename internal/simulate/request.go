package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// requestOf returns a write or a deletion as admission sees it.
func requestOf(ctx context.Context, v view, t turn) admission.Request {
	e, k := t.effect, keyOf(t.effect.written)
	request := admission.Request{Resource: t.At.GroupVersionResource, Object: t.asHeld(e.after), Old: t.asHeld(e.before)}
	if e.deletes() && !t.Live.Whole && v.last(k) == nil {
		if live, answer := v.neighbours.get(ctx, k); answer == answered && live["apiVersion"] == e.written.APIVersion {
			request.Old = live
		}
	}
	_, request.Versions = v.cluster.served(k.kind)
	request.Namespace = func() map[string]any {
		namespace, _ := v.namespaceOf(ctx, e.written)
		return namespace
	}
	request.Defaulted = func(fields map[string]any) map[string]any {
		if schemas, _ := v.schemas.inForce(ctx, v, t.trial); len(schemas) > 0 {
			return schemas[len(schemas)-1].Defaulted(fields)
		}
		return fields
	}
	request.Defaults = defaultsIn(ctx, v, e.written.Namespace)
	return request
}

// defaultsIn returns what the server fills in the new objects of a namespace from.
func defaultsIn(ctx context.Context, v view, namespace string) admission.Defaults {
	return func(group, name string) ([]map[string]any, bool) {
		within := ""
		if name == "LimitRange" {
			within = namespace
		}
		objects, answer := v.list(ctx, kind{group, name}, within)
		return objects, answer == answered
	}
}

// asHeld gives a manifest the namespace and the marks that the deployer gives it. A live object, which has no text, has them.
func (t turn) asHeld(object *manifest.Object) map[string]any {
	if object != nil && object.Text != "" {
		return t.Sent(object)
	}
	return merge.Placed(object)
}

// Mutator is the Condition that a webhook or a MutatingAdmissionPolicy changes the object to fit. It has no name if it is one
// that these credentials may not list.
type Mutator struct {
	Name     string
	IsPolicy bool
}

func mutatorsOf(ctx context.Context, v view, t turn) (mutators []Mutator) {
	for _, webhook := range webhooksIn(ctx, v, true) {
		if webhook.mutates && webhook.MayBeCalled(ctx, requestOf(ctx, v, t)) {
			mutators = append(mutators, Mutator{Name: webhook.Name})
		}
	}
	policies, _ := v.list(ctx, kind{admissionGroup, "MutatingAdmissionPolicy"}, "")
	if len(policies) == 0 {
		return mutators
	}
	bindings, answer := v.list(ctx, kind{admissionGroup, "MutatingAdmissionPolicyBinding"}, "")
	for _, policy := range admission.Policies(policies, bindings) {
		if policy.MayMutate(requestOf(ctx, v, t), answer != denied) {
			mutators = append(mutators, Mutator{Name: policy.Name, IsPolicy: true})
		}
	}
	return mutators
}

// knownMutator returns the first that matches a write, or nil.
func knownMutator(ctx context.Context, v view, t turn) Condition {
	if mutators := mutatorsOf(ctx, v, t); len(mutators) > 0 {
		return mutators[0]
	}
	return nil
}

// mayBeMended returns what may change the object before it is validated, or nil.
func mayBeMended(ctx context.Context, v view, t turn) Condition {
	if t.effect.deletes() {
		return nil
	}
	if mutator := knownMutator(ctx, v, t); mutator != nil {
		return mutator
	}
	// Operators' webhooks commonly fill in their own kinds.
	_, answer := v.neighbours.list(ctx, webhookKinds()[0], "")
	unlisted := answer == denied || answer == notAsked
	if unlisted && !admission.BuiltIn(t.Desired.APIVersion, t.Desired.Kind) {
		return Mutator{}
	}
	return nil
}

// Invalid is the Cause for a write that validation will refuse. Its problems are in the server's words.
type Invalid struct {
	Problems []string
	// ByCRD names the CRD whose schema it does not fit. ComesFirst says that this is not the one that the cluster has now.
	ByCRD      string
	ComesFirst bool
	// ByStored says that the cluster was not asked for the object, and that the stored one has stood for it.
	ByStored bool
}

// invalid makes one failure of the refusals: of the certain ones, if there are any.
func invalid(ctx context.Context, v view, t turn, reason merge.Reason, refusals []admission.Refusal, cause Invalid) *Failure {
	var certain, doubtful []string
	var unless Condition
	for _, refusal := range refusals {
		condition := conditionOf(refusal.Unless)
		if condition == nil && refusal.Omission {
			condition = mayBeMended(ctx, v, t)
		} else if condition == nil && !refusal.Unmendable {
			condition = knownMutator(ctx, v, t)
		}
		if condition == nil {
			certain = append(certain, refusal.Message)
		} else {
			doubtful, unless = append(doubtful, refusal.Message), condition
		}
	}
	if len(certain) > 0 {
		doubtful, unless = certain, nil
	}
	cause.Problems = slices.Compact(doubtful)
	return &Failure{Reason: reason, Cause: cause, Unless: unless}
}

func conditionOf(doubt admission.Doubt) Condition {
	if doubt.Kind == admission.NoDoubt {
		return nil
	}
	return doubt
}
