package simulate

import (
	"context"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// What a ValidatingAdmissionPolicy says where the server has not said it.
type (
	// PolicyDenies is the Cause for a refusal by one of the cluster's.
	PolicyDenies admission.Verdict
	// PolicyWarns is the fact that its binding lets the request pass with a warning.
	PolicyWarns admission.Verdict
	// OwnVerdict is the fact that one of --policy does either.
	OwnVerdict admission.Verdict
)

func policyKind() kind { return kind{admissionGroup, "ValidatingAdmissionPolicy"} }

func bindingKind() kind { return kind{admissionGroup, "ValidatingAdmissionPolicyBinding"} }

// changeOf returns the effect that has brought a policy, a binding or a webhook's configuration or changed it, or nil.
func changeOf(v view, k key) *effect {
	if e := v.last(k); e.changes() && (e.changesBelow("spec") || e.changesBelow("webhooks")) {
		return e
	}
	return nil
}

// changedOf returns those of such a kind that earlier writes have brought or changed.
func changedOf(v view, of kind) (changed []map[string]any) {
	for _, e := range v.current(of) {
		if e.leavesObject() && changeOf(v, keyOf(e.written)) != nil {
			changed = append(changed, e.after.Fields())
		}
	}
	return changed
}

// clusterPolicies holds a request against the cluster's policies. If the server has answered, only those count that have
// changed since the dry-run.
type clusterPolicies struct {
	// compiled are good until the script has written more than this many policies and bindings.
	compiled []*admission.Policy
	writes   *int
}

func (c *clusterPolicies) inForce(ctx context.Context, v view) []*admission.Policy {
	if writes := len(v.own.byKind[policyKind()]) + len(v.own.byKind[bindingKind()]); c.writes == nil || *c.writes != writes {
		var bindings []map[string]any
		policies, _ := v.list(ctx, policyKind(), "")
		if len(policies) > 0 {
			bindings, _ = v.list(ctx, bindingKind(), "")
		}
		c.compiled, c.writes = admission.Policies(policies, bindings), &writes
	}
	return c.compiled
}

func (c *clusterPolicies) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	if !t.unanswered && len(changedOf(v, policyKind()))+len(changedOf(v, bindingKind())) == 0 {
		return nil
	}
	policies := c.inForce(ctx, v)
	if len(policies) == 0 || !t.sends() {
		return nil
	}
	request := requestOf(ctx, v, t)
	for _, policy := range policies {
		for _, verdict := range policy.Judge(ctx, request, paramsIn(ctx, v)) {
			change := changeOf(v, key{kind: bindingKind(), name: verdict.Binding})
			if change == nil {
				change = changeOf(v, key{kind: policyKind(), name: policy.Name})
			}
			switch {
			case !t.unanswered && change == nil:
			case verdict.Unknown != "":
				facts = append(facts, Gap{Kind: PolicyNotEvaluated, Name: policy.Name, HangsOn: verdict.Unknown})
			case verdict.Warns:
				facts = append(facts, PolicyWarns(verdict))
			default:
				failure := v.refusedAfter(change, PolicyDenies(verdict))
				failure.Deletion = t.effect.deletes()
				failure.Unless = firstOf(conditionOf(verdict.Unless), failure.Unless, paramsThatRace(v, policy), mayBeMended(ctx, v, t))
				facts = append(facts, failure)
			}
		}
	}
	return facts
}

func firstOf(conditions ...Condition) Condition {
	if i := slices.IndexFunc(conditions, func(condition Condition) bool { return condition != nil }); i >= 0 {
		return conditions[i]
	}
	return nil
}

func (*clusterPolicies) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if !refusal.ByAdmission() {
		return nil
	}
	for _, e := range append(v.current(policyKind()), v.current(bindingKind())...) {
		if refusal.Ground == merge.ByPolicy && slices.Contains(refusal.By, e.written.Name) && e.changesBelow("spec") {
			return v.liftedBy(e)
		}
	}
	// Webhooks and policies choose their namespaces by label.
	if namespace := v.last(namespaceKey(t.At.Namespace)); namespace.leavesObject() && relabels(namespace) {
		return &lift{excuse: earlier(namespace)}
	}
	return nil
}

// relabels leaves out the labels that change with each version of a chart.
func relabels(e *effect) bool {
	labels := func(object map[string]any) any { return fieldpath.Get[any](object, "metadata", "labels") }
	return slices.ContainsFunc(fieldpath.Compare(labels(fieldsOf(e.was)), labels(fieldsOf(e.after))), func(d fieldpath.Difference) bool {
		return len(d.Path) == 0 || !slices.Contains([]string{"helm.sh/chart", "app.kubernetes.io/version"}, d.Path[0].Key)
	})
}

func paramsIn(ctx context.Context, v view) admission.Params {
	return func(of registration.ParamKind, namespace, name string) ([]map[string]any, bool) {
		k := key{kind: kind{schema.FromAPIVersionAndKind(of.APIVersion, of.Kind).Group, of.Kind}, namespace: namespace, name: name}
		if resource, versions := v.cluster.served(k.kind); len(versions) > 0 && !resource.Namespaced {
			k.namespace = ""
		}
		if name == "" {
			objects, answer := v.list(ctx, k.kind, k.namespace)
			return objects, answer == answered
		}
		object, answer := v.get(ctx, k)
		if object == nil {
			return nil, answer == answered
		}
		return []map[string]any{object}, true
	}
}

// paramsThatRace says so where the policy's parameters have only just been written.
func paramsThatRace(v view, policy *admission.Policy) Condition {
	for _, e := range v.unsettled() {
		if policy.MayUse(e.written.Kind, e.written.Name) && e.changes() {
			return NotYetSeen{Object: diff.Name(e.written)}
		}
	}
	return nil
}

// ownPolicies holds what changes against --policy.
type ownPolicies struct{}

func (ownPolicies) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	own := v.around.Policies
	if len(own.Policies) == 0 || t.Part == deploy.InHousekeeping || !t.effect.changes() {
		return nil
	}
	request := requestOf(ctx, v, t)
	for _, policy := range own.Policies {
		for _, verdict := range policy.Judge(ctx, request, own.Params(paramsIn(ctx, v))) {
			if verdict.Unknown != "" {
				facts = append(facts, Gap{Kind: OwnPolicyNotEvaluated, Name: policy.Name, HangsOn: verdict.Unknown})
			} else {
				facts = append(facts, OwnVerdict(verdict))
			}
		}
	}
	return facts
}
