package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-diff2/helm-diff2/internal/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

func rejected(f *Facts, step *Step) *plan.Finding {
	refusal := f.refusal(step)
	if refusal == nil {
		return nil
	}
	cure := advice("Correct the chart or its values, or the rule that refuses the object.")
	switch refusal.Reason {
	case merge.Immutable, merge.Conflict:
		return nil
	case merge.NoNamespace:
		cure = f.kubectl("", "create", "namespace", strings.TrimLeft(step.At.Namespace, "-"))
	case merge.Exists:
		cure = f.kubectlOn(step, "delete")
	}
	return f.blocker(plan.Rejected, step, "It will be refused", cure)
}

// overQuota adds up what is created. A dry-run asks about one object, and so misses that several together
// pass a quota.
func overQuota(f *Facts) []plan.Finding {
	var findings []plan.Finding
	for _, quota := range f.Quotas {
		namespace, name := fieldpath.Get[string](quota, "metadata", "namespace"), fieldpath.Get[string](quota, "metadata", "name")
		if fieldpath.Get[any](quota, "spec", "scopes") != nil || fieldpath.Get[any](quota, "spec", "scopeSelector") != nil {
			continue
		}
		needs, certain := f.needs(namespace, name)
		for _, key := range slices.Sorted(maps.Keys(needs)) {
			hard, hardErr := resource.ParseQuantity(fieldpath.Get[string](quota, "status", "hard", key))
			total, usedErr := resource.ParseQuantity(fieldpath.Get[string](quota, "status", "used", key))
			if total.Add(needs[key]); !certain || hardErr != nil || usedErr != nil || total.Cmp(hard) <= 0 {
				continue
			}
			findings = append(findings, plan.Finding{
				Code: plan.Rejected, Severity: plan.Blocker,
				Object:  &plan.Object{APIVersion: "v1", Kind: "ResourceQuota", Namespace: namespace, Name: name},
				Message: fmt.Sprintf("What Helm creates brings %s to %s, and the quota allows %s.", key, &total, &hard),
				Fix: f.kubectl(namespace, "patch", "resourcequota/"+name, "--type", "merge", "-p",
					fmt.Sprintf(`{"spec":{"hard":{%q:%q}}}`, key, &total)),
			})
		}
	}
	return findings
}

// needs is what the operation adds in a namespace, by the keys of a quota. Helm deletes only afterwards.
// It is not certain if the quota itself is rewritten first.
func (f *Facts) needs(namespace, quota string) (needs map[string]resource.Quantity, certain bool) {
	needs = map[string]resource.Quantity{}
	add := func(key, amount string) {
		if total, err := resource.ParseQuantity(amount); err == nil {
			total.Add(needs[key])
			needs[key] = total
		}
	}
	count := func(groupResource string) {
		add(groupResource, "1")
		add("count/"+groupResource, "1")
	}
	if f.StoreResource != "" && namespace == f.Release.Namespace {
		count(f.StoreResource)
	}
	for _, step := range f.Steps {
		if step.Outcome == nil || step.At.Namespace != namespace || step.Repeat || !step.Managed() {
			continue
		}
		if step.Desired.Kind == "ResourceQuota" && step.At.Name == quota && step.writes() {
			return nil, false
		}
		if step.Live == nil && step.Outcome.Refusal == nil {
			count(step.At.GroupResource().String())
			if step.Desired.Kind == "PersistentVolumeClaim" {
				add("requests.storage", fieldpath.Get[string](step.Outcome.After, "spec", "resources", "requests", "storage"))
			}
		}
	}
	return needs, true
}
