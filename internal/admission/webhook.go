package admission

import (
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Request is a write as admission sees it.
type Request struct {
	Resource            schema.GroupVersionResource
	Namespaced, Creates bool
	Object              map[string]any
	// Namespace returns that of a namespaced object, or nil if it is not known. It is called only if that matters.
	Namespace func() map[string]any
}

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

// MustAnswer reports whether the write is sure to fail if the webhook does not answer.
func (w Webhook) MustAnswer(request Request) bool {
	if w.Ignored() || len(w.MatchConditions) > 0 || !slices.ContainsFunc(w.Rules, request.matches) {
		return false
	}
	if !selectsObject(w.ObjectSelector, request.Object) {
		return false
	}
	switch {
	case request.Resource.GroupResource().String() == "namespaces":
		return selectsObject(w.NamespaceSelector, request.Object)
	case !request.Namespaced || selectsObject(w.NamespaceSelector, nil):
		return true
	}
	return selectsObject(w.NamespaceSelector, request.Namespace())
}

func (r Request) matches(rule registration.RuleWithOperations) bool {
	operation, scope := registration.Update, registration.ClusterScope
	if r.Creates {
		operation = registration.Create
	}
	if r.Namespaced {
		scope = registration.NamespacedScope
	}
	inScope := rule.Scope == nil || *rule.Scope == registration.AllScopes || *rule.Scope == scope
	ofResource := lists(rule.Resources, r.Resource.Resource) || slices.Contains(rule.Resources, "*/*")
	return inScope && ofResource && lists(rule.Operations, operation) && lists(rule.APIGroups, r.Resource.Group) && lists(rule.APIVersions, r.Resource.Version)
}

func lists[T ~string](list []T, item T) bool {
	return slices.Contains(list, item) || slices.Contains(list, "*")
}

// selectsObject is false for an object that is not known, unless the selector takes all.
func selectsObject(written *metav1.LabelSelector, object map[string]any) bool {
	if written == nil {
		return true
	}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil || object == nil {
		return err == nil && selector.Empty()
	}
	return selector.Matches(labels.Set((&unstructured.Unstructured{Object: object}).GetLabels()))
}
