package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

func policyKinds() []kind {
	return []kind{{admissionGroup, "ValidatingAdmissionPolicy"}, {admissionGroup, "ValidatingAdmissionPolicyBinding"}}
}

// changeOf returns the effect that has brought a rule of admission or changed it, or nil.
func (w *walk) changeOf(k key) *effect {
	if e := w.picture.last(k); e != nil && e.changes() && (differ(e, "spec") || differ(e, "webhooks")) {
		return e
	}
	return nil
}

// admissionRules returns those of a kind that earlier writes have brought or changed, and the live ones too if asked to.
func (w *walk) admissionRules(ctx context.Context, of kind, live bool) (rules []map[string]any) {
	if live {
		rules, _ = w.picture.list(ctx, of, "")
		return rules
	}
	for _, e := range w.picture.current(of) {
		if e.leavesObject() && w.changeOf(keyOf(e.written)) != nil {
			rules = append(rules, e.after.Fields())
		}
	}
	return rules
}

// policyCache keeps the cluster's policies until the operation writes one.
type policyCache struct {
	filled   bool
	writes   int
	policies []*admission.Policy
}

func (w *walk) clusterPolicies(ctx context.Context) []*admission.Policy {
	policyKind, bindingKind := policyKinds()[0], policyKinds()[1]
	writes := len(w.picture.own.byKind[policyKind]) + len(w.picture.own.byKind[bindingKind])
	if !w.policies.filled || w.policies.writes != writes {
		var bindings []map[string]any
		policies := w.admissionRules(ctx, policyKind, true)
		if len(policies) > 0 {
			bindings = w.admissionRules(ctx, bindingKind, true)
		}
		w.policies = policyCache{filled: true, writes: writes, policies: admission.Policies(policies, bindings)}
	}
	return w.policies.policies
}

// refusedByPolicies holds an effect against the cluster's policies. Unless it is unanswered, only those count
// that have changed since its dry-run.
func (w *walk) refusedByPolicies(ctx context.Context, step *Step, e *effect, unanswered bool) (failure *Failure) {
	policyKind, bindingKind := policyKinds()[0], policyKinds()[1]
	if !unanswered && len(w.admissionRules(ctx, policyKind, false))+len(w.admissionRules(ctx, bindingKind, false)) == 0 {
		return nil
	}
	for _, policy := range w.clusterPolicies(ctx) {
		if !e.deletes() && !w.sends(e) {
			break
		}
		for _, verdict := range policy.Judge(ctx, w.request(ctx, step, e), w.params(ctx)) {
			cause := cmp.Or(w.changeOf(key{kind: bindingKind, name: verdict.Binding}), w.changeOf(key{kind: policyKind, name: policy.Name}))
			lead := fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", verdict.Policy, verdict.Binding)
			switch {
			case !unanswered && cause == nil:
			case verdict.Unknown != "":
				w.gap(step, "The ValidatingAdmissionPolicy "+policy.Name+" hangs on "+verdict.Unknown+", so it was not evaluated for")
			case verdict.Warns:
				step.Warnings = append(step.Warnings, "Validation failed for "+lead+": "+verdict.Message)
			default:
				found := w.refusedAfter(cause, lead+" denied request: "+verdict.Message)
				found.Unless = cmp.Or(verdict.Unless, found.Unless, w.paramsThatRace(policy), w.mutatorThatMayMend(ctx, step, e))
				failure = graver(failure, found)
			}
		}
	}
	return failure
}

func (w *walk) params(ctx context.Context) admission.Params {
	return func(of registration.ParamKind, namespace, name string) ([]map[string]any, bool) {
		k := key{kind: kind{schema.FromAPIVersionAndKind(of.APIVersion, of.Kind).Group, of.Kind}, namespace: namespace, name: name}
		if w.api != nil {
			if resource, served := w.api.AnyVersion(k.group, of.Kind); served && !resource.Namespaced {
				k.namespace = ""
			}
		}
		if name == "" {
			return w.picture.list(ctx, k.kind, k.namespace)
		}
		object, known := w.picture.get(ctx, k)
		if object == nil {
			return nil, known
		}
		return []map[string]any{object}, true
	}
}

// paramsThatRace says so where the policy's parameters have only just been written.
func (w *walk) paramsThatRace(policy *admission.Policy) string {
	for _, e := range w.picture.own.inOrder[w.picture.waited:] {
		if policy.MayUse(e.written.Kind, e.written.Name) && e.changes() {
			return "it is written before the API server has taken in " + nameOf(e)
		}
	}
	return ""
}

// judgeByOwnPolicies holds what changes against --policy.
func (w *walk) judgeByOwnPolicies(ctx context.Context, step *Step, e *effect) {
	own := w.around.Policies
	if len(own.Policies) == 0 || step.Part == InHousekeeping || !e.changes() {
		return
	}
	request := w.request(ctx, step, e)
	for _, policy := range own.Policies {
		for _, verdict := range policy.Judge(ctx, request, own.Params(w.params(ctx))) {
			if verdict.Unknown != "" {
				step.Gaps = append(step.Gaps, "The policy "+policy.Name+" hangs on "+verdict.Unknown+", so it was not evaluated for")
			} else if !slices.Contains(step.OwnVerdicts, verdict) {
				step.OwnVerdicts = append(step.OwnVerdicts, verdict)
			}
		}
	}
}
