package admission

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	podresource "k8s.io/component-helpers/resource"
)

func scopesOf(spec core.ResourceQuotaSpec) []core.ScopedResourceSelectorRequirement {
	var scopes []core.ScopedResourceSelectorRequirement
	for _, name := range spec.Scopes {
		scopes = append(scopes, core.ScopedResourceSelectorRequirement{ScopeName: name, Operator: core.ScopeSelectorOpExists})
	}
	if spec.ScopeSelector != nil {
		scopes = append(scopes, spec.ScopeSelector.MatchExpressions...)
	}
	return scopes
}

// covers reports whether the object is within all the quota's scopes. Only pods and claims can be within any.
func (q Quota) covers(of schema.GroupResource, object map[string]any) bool {
	return !slices.ContainsFunc(q.scopes, func(scope core.ScopedResourceSelectorRequirement) bool {
		switch of.String() {
		case "pods":
			return !podWithin(scope, typed[core.Pod](object))
		case "persistentvolumeclaims":
			return !claimWithin(scope, typed[core.PersistentVolumeClaim](object))
		}
		return true
	})
}

func podWithin(scope core.ScopedResourceSelectorRequirement, pod *core.Pod) bool {
	switch scope.ScopeName {
	case core.ResourceQuotaScopeTerminating:
		return pod.Spec.ActiveDeadlineSeconds != nil
	case core.ResourceQuotaScopeNotTerminating:
		return pod.Spec.ActiveDeadlineSeconds == nil
	case core.ResourceQuotaScopeBestEffort:
		return bestEffort(pod)
	case core.ResourceQuotaScopeNotBestEffort:
		return !bestEffort(pod)
	case core.ResourceQuotaScopePriorityClass:
		return selects(scope, pod.Spec.PriorityClassName)
	case core.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(affinityTerms(pod.Spec.Affinity), func(term core.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		})
	}
	return false
}

func claimWithin(scope core.ScopedResourceSelectorRequirement, claim *core.PersistentVolumeClaim) bool {
	class := ""
	if claim.Spec.VolumeAttributesClassName != nil {
		class = *claim.Spec.VolumeAttributesClassName
	}
	return scope.ScopeName == core.ResourceQuotaScopeVolumeAttributesClass && selects(scope, class)
}

func selects(scope core.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case core.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, class)
	case core.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	case core.ScopeSelectorOpDoesNotExist:
		return class == ""
	}
	return class != ""
}

func bestEffort(pod *core.Pod) bool {
	options := podresource.PodResourcesOptions{ExcludeOverhead: true}
	return !slices.ContainsFunc([]core.ResourceList{podresource.PodRequests(pod, options), podresource.PodLimits(pod, options)}, func(list core.ResourceList) bool {
		return !list.Cpu().IsZero() || !list.Memory().IsZero()
	})
}

func affinityTerms(affinity *core.Affinity) (terms []core.PodAffinityTerm) {
	add := func(required []core.PodAffinityTerm, preferred []core.WeightedPodAffinityTerm) {
		terms = append(terms, required...)
		for _, weighted := range preferred {
			terms = append(terms, weighted.PodAffinityTerm)
		}
	}
	if affinity != nil && affinity.PodAffinity != nil {
		add(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if affinity != nil && affinity.PodAntiAffinity != nil {
		add(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}
