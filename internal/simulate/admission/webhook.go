package admission

import (
	"context"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
)

// Webhook has the fields that mutating and validating webhooks share.
type Webhook registration.ValidatingWebhook

// Webhooks returns those of a configuration of either kind, which may be nil.
func Webhooks(configuration map[string]any) []Webhook {
	var webhooks []Webhook
	for _, webhook := range typed[registration.ValidatingWebhookConfiguration](configuration).Webhooks {
		webhooks = append(webhooks, Webhook(webhook))
	}
	return webhooks
}

// Ignored reports whether a write passes when the webhook does not answer.
func (w Webhook) Ignored() bool {
	return w.FailurePolicy != nil && *w.FailurePolicy == registration.Ignore
}

func (w Webhook) match(ctx context.Context, request Request) match {
	if len(w.Rules) == 0 || rules.IsExemptAdmissionConfigurationResource(request.attributes()) {
		return misses
	}
	resources := &registration.MatchResources{NamespaceSelector: w.NamespaceSelector, ObjectSelector: w.ObjectSelector, MatchPolicy: w.MatchPolicy}
	for _, rule := range w.Rules {
		resources.ResourceRules = append(resources.ResourceRules, registration.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	found := request.match(resources)
	if found == misses || len(w.MatchConditions) == 0 {
		return found
	}
	conditions, err := compile(registration.ValidatingAdmissionPolicySpec{MatchConditions: w.MatchConditions})
	if err != nil || found != matches {
		return mayMatch
	}
	switch met, doubt := conditions.applies(ctx, newActivation(request, nil)); {
	case !met.holds && met.err == nil:
		return misses
	case doubt != "" || met.err != nil:
		return mayMatch
	}
	return matches
}

// MayBeCalled reports whether the server asks the webhook about the request, or may.
func (w Webhook) MayBeCalled(ctx context.Context, request Request) bool {
	return w.match(ctx, request) != misses
}

// MustAnswer reports whether the write is sure to fail if the webhook does not answer.
func (w Webhook) MustAnswer(ctx context.Context, request Request) bool {
	if w.Ignored() {
		return false
	}
	found := w.match(ctx, request)
	return found == matches || found == matchesConverted
}

// MayMutate reports whether a MutatingAdmissionPolicy, which is matched as a validating one is, may change the request's object.
func (p *Policy) MayMutate(request Request, bindingsKnown bool) bool {
	binds := func(binding registration.ValidatingAdmissionPolicyBinding) bool {
		return request.match(binding.Spec.MatchResources) != misses
	}
	return request.match(p.spec.MatchConstraints) != misses && (!bindingsKnown || slices.ContainsFunc(p.Bindings, binds))
}
