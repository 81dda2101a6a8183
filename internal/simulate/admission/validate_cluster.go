package admission

import (
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func checkRules(v *validator, rules []rbac.PolicyRule, namespaced bool) {
	for i, rule := range rules {
		at := field.NewPath("rules").Index(i)
		v.require(at.Child("verbs"), len(rule.Verbs) > 0)
		if len(rule.NonResourceURLs) == 0 {
			v.require(at.Child("apiGroups"), len(rule.APIGroups) > 0)
			v.require(at.Child("resources"), len(rule.Resources) > 0)
			continue
		}
		v.forbid(at.Child("nonResourceURLs"), namespaced, "namespaced rules cannot apply to non-resource URLs")
		v.forbid(at.Child("nonResourceURLs"), len(rule.APIGroups)+len(rule.Resources) > 0, "a rule cannot apply to both resources and non-resource URLs")
	}
}

func checkBinding(v *validator, role rbac.RoleRef, subjects []rbac.Subject, namespaced bool) {
	kinds := []string{"ClusterRole"}
	if namespaced {
		kinds = append(kinds, "Role")
	}
	oneOf(v, field.NewPath("roleRef", "apiGroup"), role.APIGroup, rbac.GroupName)
	oneOf(v, field.NewPath("roleRef", "kind"), role.Kind, kinds...)
	v.text(field.NewPath("roleRef", "name"), role.Name, content.IsPathSegmentName)
	for i, subject := range subjects {
		at := field.NewPath("subjects").Index(i)
		oneOf(v, at.Child("kind"), subject.Kind, rbac.ServiceAccountKind, rbac.UserKind, rbac.GroupKind)
		if subject.Kind == rbac.ServiceAccountKind {
			v.text(at.Child("name"), subject.Name, validation.IsDNS1123Subdomain)
			oneOf(v, at.Child("apiGroup"), subject.APIGroup, "")
			v.require(at.Child("namespace"), namespaced || subject.Namespace != "")
		} else {
			v.require(at.Child("name"), subject.Name != "")
			oneOf(v, at.Child("apiGroup"), subject.APIGroup, rbac.GroupName)
		}
	}
}

func checkPriorityClass(v *validator, o *scheduling.PriorityClass) {
	if o.Name == "system-cluster-critical" || o.Name == "system-node-critical" {
		return
	}
	v.forbid(field.NewPath("metadata", "name"), strings.HasPrefix(o.Name, "system-"), "the prefix 'system-' is reserved")
	between(v, field.NewPath("value"), &o.Value, -1<<31, 1_000_000_000)
}

func checkWebhooks(v *validator, webhooks []Webhook) {
	name := v.unique()
	for i, webhook := range webhooks {
		at := field.NewPath("webhooks").Index(i)
		v.add(validation.IsFullyQualifiedName(at.Child("name"), webhook.Name)...)
		name(at.Child("name"), webhook.Name)
		v.require(at.Child("admissionReviewVersions"), len(webhook.AdmissionReviewVersions) > 0)
		v.require(at.Child("sideEffects"), webhook.SideEffects != nil)
		for j, rule := range webhook.Rules {
			checkResourceRule(v, at.Child("rules").Index(j), rule)
		}
		between(v, at.Child("timeoutSeconds"), webhook.TimeoutSeconds, 1, 30)
		if webhook.FailurePolicy != nil {
			oneOf(v, at.Child("failurePolicy"), *webhook.FailurePolicy, registration.Fail, registration.Ignore)
		}
		client := webhook.ClientConfig
		v.forbid(at.Child("clientConfig"), (client.URL == nil) == (client.Service == nil), "exactly one of url or service is required")
	}
}

func checkResourceRule(v *validator, at *field.Path, rule registration.RuleWithOperations) {
	v.require(at.Child("apiGroups"), len(rule.APIGroups) > 0)
	v.require(at.Child("apiVersions"), len(rule.APIVersions) > 0)
	v.require(at.Child("resources"), len(rule.Resources) > 0)
	v.require(at.Child("operations"), len(rule.Operations) > 0)
	for _, operation := range rule.Operations {
		oneOf(v, at.Child("operations"), operation, registration.OperationAll, registration.Create, registration.Update, registration.Delete, registration.Connect)
	}
}

func checkDefinition(v *validator, o *apiextensions.CustomResourceDefinition) {
	s := o.Spec
	if o.Name != s.Names.Plural+"."+s.Group {
		v.add(field.Invalid(field.NewPath("metadata", "name"), o.Name, `must be spec.names.plural+"."+spec.group`))
	}
	v.forbid(spec().Child("group"), !strings.Contains(s.Group, "."), "should be a domain with at least one dot")
	v.require(spec().Child("names", "kind"), s.Names.Kind != "")
	oneOf(v, spec().Child("scope"), s.Scope, apiextensions.ClusterScoped, apiextensions.NamespaceScoped)
	stored, name := 0, v.unique()
	for i, version := range s.Versions {
		at := spec().Child("versions").Index(i)
		v.text(at.Child("name"), version.Name, validation.IsDNS1035Label)
		name(at.Child("name"), version.Name)
		hasSchema := version.Schema != nil && version.Schema.OpenAPIV3Schema != nil
		v.require(at.Child("schema", "openAPIV3Schema"), hasSchema || s.PreserveUnknownFields)
		if version.Storage {
			stored++
		}
	}
	v.forbid(spec().Child("versions"), stored != 1, "must have exactly one version marked as storage version")
}
