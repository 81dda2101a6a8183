package admission

import (
	"cmp"
	"context"
	"slices"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Policy is a ValidatingAdmissionPolicy with its bindings. It is safe for concurrent use.
type Policy struct {
	Name     string
	Bindings []registration.ValidatingAdmissionPolicyBinding

	spec registration.ValidatingAdmissionPolicySpec
	// Compiling takes milliseconds, so it waits until the policy matches something.
	program func() (*program, error)
}

// Policies gives each policy the bindings that name it.
func Policies(policies, bindings []map[string]any) []*Policy {
	all := make([]*Policy, len(policies))
	for i, fields := range policies {
		written := typed[registration.ValidatingAdmissionPolicy](fields)
		all[i] = &Policy{Name: written.Name, spec: written.Spec, program: sync.OnceValues(func() (*program, error) { return compile(written.Spec) })}
	}
	for _, fields := range bindings {
		binding := typed[registration.ValidatingAdmissionPolicyBinding](fields)
		for _, policy := range all {
			if policy.Name == binding.Spec.PolicyName {
				policy.Bindings = append(policy.Bindings, *binding)
			}
		}
	}
	return all
}

// Params returns the objects of a kind in a namespace, or those of a cluster-scoped kind, and whether they are known.
// The name, if it is given, is the only one that matters.
type Params func(kind registration.ParamKind, namespace, name string) (objects []map[string]any, known bool)

// Verdict is a policy's objection to a request, or its silence for want of something.
type Verdict struct {
	Policy, Binding string
	// Refusal is empty if the policy could not be evaluated, and Unknown then says what that hangs on.
	Refusal
	Unknown string
	// Warns says that the binding lets the request pass.
	Warns bool
}

// Judge returns nothing for a request that the policy admits.
func (p *Policy) Judge(ctx context.Context, request Request, params Params) []Verdict {
	own := request.match(p.spec.MatchConstraints)
	if own == misses {
		return nil
	}
	var verdicts []Verdict
	for _, binding := range p.Bindings {
		denies := slices.Contains(binding.Spec.ValidationActions, registration.Deny)
		bound := request.match(binding.Spec.MatchResources)
		onlyAudits := !denies && !slices.Contains(binding.Spec.ValidationActions, registration.Warn)
		if bound == misses || onlyAudits {
			continue
		}
		found := []Verdict{{Unknown: "another version of the object, which only the server can convert it to"}}
		if own != matchesConverted {
			found = p.judgeBound(ctx, request, binding.Spec.ParamRef, params)
		}
		for _, verdict := range found {
			verdict.Policy, verdict.Binding, verdict.Warns = p.Name, binding.Name, !denies
			if own == mayMatch || bound == mayMatch {
				verdict.Unless = Doubt{Kind: NamespaceNotSelected}
			}
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts
}

// broken is the verdict on a request for which the policy cannot be applied.
func (p *Policy) broken(message string) []Verdict {
	if p.spec.FailurePolicy != nil && *p.spec.FailurePolicy == registration.Ignore {
		return nil
	}
	return []Verdict{{Refusal: Refusal{Message: message}}}
}

func (p *Policy) judgeBound(ctx context.Context, request Request, reference *registration.ParamRef, params Params) []Verdict {
	compiled, err := p.program()
	if err != nil {
		return []Verdict{{Unknown: "CEL that is newer than the one built in"}}
	}
	if p.spec.ParamKind == nil || reference == nil {
		return p.run(ctx, compiled, newActivation(request, nil))
	}
	candidates, known := params(*p.spec.ParamKind, cmp.Or(reference.Namespace, request.subject().GetNamespace()), reference.Name)
	if !known {
		return []Verdict{{Unknown: "parameters that cannot be read"}}
	}
	chosen := slices.DeleteFunc(slices.Clone(candidates), func(object map[string]any) bool { return !refersTo(reference, object) })
	mayLack := reference.ParameterNotFoundAction != nil && *reference.ParameterNotFoundAction == registration.AllowAction
	if len(chosen) == 0 && !mayLack {
		return p.broken("no params found for policy binding with `Deny` parameterNotFoundAction")
	}
	var verdicts []Verdict
	for _, object := range chosen {
		verdicts = append(verdicts, p.run(ctx, compiled, newActivation(request, object))...)
	}
	return verdicts
}

func refersTo(reference *registration.ParamRef, object map[string]any) bool {
	metadata := typed[metav1.PartialObjectMetadata](object)
	if reference.Name != "" {
		return metadata.Name == reference.Name
	}
	selector, err := metav1.LabelSelectorAsSelector(reference.Selector)
	return err == nil && selector.Matches(labels.Set(metadata.Labels))
}

func (p *Policy) run(ctx context.Context, compiled *program, a activation) []Verdict {
	met, doubt := compiled.applies(ctx, a)
	if met.err != nil {
		return p.broken(met.err.Error())
	}
	if !met.holds {
		return nil
	}
	var verdicts []Verdict
	for i, validation := range compiled.validations {
		if unknown := a.unknown(validation); unknown != "" {
			verdicts = append(verdicts, Verdict{Unknown: unknown})
			continue
		}
		var failed []Verdict
		if r := a.evaluate(ctx, validation); r.err != nil {
			failed = p.broken(r.err.Error())
		} else if !r.holds {
			failed = []Verdict{{Refusal: Refusal{Message: compiled.message(ctx, a, i)}}}
		} else if field := a.guessedIn(validation); field != "" {
			verdicts = append(verdicts, Verdict{Unknown: "the " + field + " that the cluster picks"})
		}
		for _, verdict := range failed {
			if field := a.filledIn(validation); field != "" {
				verdict.Unless = Doubt{Kind: DefaultMeetsRule, About: field}
			}
			if doubt != "" {
				verdict.Unless = Doubt{Kind: ConditionsNotMet, About: doubt}
			}
			verdicts = append(verdicts, verdict)
		}
	}
	return verdicts
}

// MayUse reports whether an object of this kind and name may be one of the policy's parameters.
func (p *Policy) MayUse(kind, name string) bool {
	if p.spec.ParamKind == nil || p.spec.ParamKind.Kind != kind {
		return false
	}
	return slices.ContainsFunc(p.Bindings, func(binding registration.ValidatingAdmissionPolicyBinding) bool {
		reference := binding.Spec.ParamRef
		return reference != nil && slices.Contains([]string{"", name}, reference.Name)
	})
}
