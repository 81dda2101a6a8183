package admission

import (
	"errors"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// OwnPolicies are a team's rules, from files. The zero value has none.
type OwnPolicies struct {
	Policies []*Policy
	// others are the remaining objects of the files, which bindings may name as parameters.
	others []*manifest.Object
}

// ReadPolicies reads files, and the YAML and JSON files below folders.
func ReadPolicies(paths []string) (OwnPolicies, error) {
	var objects []*manifest.Object
	for _, path := range paths {
		found, err := objectsIn(path)
		if err != nil {
			return OwnPolicies{}, fmt.Errorf("cannot read the policies: %w", err)
		}
		objects = append(objects, found...)
	}
	return ownPolicies(objects)
}

func objectsIn(path string) ([]*manifest.Object, error) {
	files, err := textfile.Manifests(path)
	if err != nil {
		return nil, err
	}
	var objects []*manifest.Object
	for _, file := range files {
		text, err := textfile.Read(file)
		if err != nil {
			return nil, err
		}
		parsed, err := manifest.ParseFile(text, manifest.Options{NoHooks: true})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, object := range parsed {
			object.Source = file
		}
		objects = append(objects, parsed...)
	}
	return objects, nil
}

func ownPolicies(objects []*manifest.Object) (own OwnPolicies, err error) {
	var policies, bindings []*manifest.Object
	for _, object := range objects {
		switch object.Kind {
		case "ValidatingAdmissionPolicy":
			policies, err = append(policies, object), errors.Join(err, wellFormed(object))
		case "ValidatingAdmissionPolicyBinding":
			bindings, err = append(bindings, object), errors.Join(err, wellFormed(object))
		default:
			own.others = append(own.others, object)
		}
	}
	if err != nil {
		return own, err
	}
	if len(policies) == 0 {
		return own, errors.New("--policy names no ValidatingAdmissionPolicy; check the path, and the kind of its documents")
	}
	own.Policies = Policies(fieldsOf(policies), fieldsOf(bindings))
	for i, policy := range own.Policies {
		if _, err := policy.program(); err != nil {
			return own, fmt.Errorf("the policy %s in %s does not compile: %w", policy.Name, policies[i].Source, err)
		}
		if len(policy.Bindings) == 0 {
			everywhere := registration.ValidatingAdmissionPolicyBindingSpec{ValidationActions: []registration.ValidationAction{registration.Deny}}
			policy.Bindings = []registration.ValidatingAdmissionPolicyBinding{{Spec: everywhere}}
		}
	}
	for _, binding := range bindings {
		name := fieldpath.Get[string](binding.Fields(), "spec", "policyName")
		if !slices.ContainsFunc(own.Policies, func(policy *Policy) bool { return policy.Name == name }) {
			return own, fmt.Errorf("the binding %s in %s names the policy %q, which is in none of the files", binding.Name, binding.Source, name)
		}
	}
	return own, nil
}

func fieldsOf(objects []*manifest.Object) []map[string]any {
	fields := make([]map[string]any, len(objects))
	for i, object := range objects {
		fields[i] = object.Fields()
	}
	return fields
}

// wellFormed refuses what a cluster would, where that would otherwise let every write pass in silence.
func wellFormed(object *manifest.Object) error {
	decoded, unknown, err := decode(with(object.Fields(), "apiVersion", registration.SchemeGroupVersion.String()))
	v := &validator{}
	switch o := decoded.(type) {
	case *registration.ValidatingAdmissionPolicy:
		v.require(spec().Child("validations"), len(o.Spec.Validations)+len(o.Spec.AuditAnnotations) > 0)
		v.require(spec().Child("matchConstraints", "resourceRules"), o.Spec.MatchConstraints != nil && len(o.Spec.MatchConstraints.ResourceRules) > 0)
		checkMatchResources(v, spec().Child("matchConstraints"), o.Spec.MatchConstraints)
	case *registration.ValidatingAdmissionPolicyBinding:
		v.require(spec().Child("validationActions"), len(o.Spec.ValidationActions) > 0)
		for _, action := range o.Spec.ValidationActions {
			oneOf(v, spec().Child("validationActions"), action, registration.Deny, registration.Warn, registration.Audit)
		}
		checkMatchResources(v, spec().Child("matchResources"), o.Spec.MatchResources)
	}
	for _, refusal := range v.refusals {
		unknown = append(unknown, errors.New(refusal.Message))
	}
	if err = errors.Join(append(unknown, err)...); err != nil {
		return fmt.Errorf("the %s %s in %s is invalid: %w", object.Kind, object.Name, object.Source, err)
	}
	return nil
}

func checkMatchResources(v *validator, at *field.Path, resources *registration.MatchResources) {
	if resources == nil {
		return
	}
	v.selector(at.Child("namespaceSelector"), resources.NamespaceSelector)
	v.selector(at.Child("objectSelector"), resources.ObjectSelector)
	for i, rule := range resources.ResourceRules {
		checkResourceRule(v, at.Child("resourceRules").Index(i), rule.RuleWithOperations)
	}
}

// Params looks among the files' objects first. One that names no namespace is in every one.
func (o OwnPolicies) Params(otherwise Params) Params {
	return func(kind registration.ParamKind, namespace, name string) ([]map[string]any, bool) {
		found := slices.DeleteFunc(slices.Clone(o.others), func(object *manifest.Object) bool {
			elsewhere := object.Namespace != "" && object.Namespace != namespace
			another := name != "" && object.Name != name
			return object.Kind != kind.Kind || object.APIVersion != kind.APIVersion || elsewhere || another
		})
		if len(found) == 0 {
			return otherwise(kind, namespace, name)
		}
		return fieldsOf(found), true
	}
}
