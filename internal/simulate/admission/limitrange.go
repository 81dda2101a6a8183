package admission

import (
	"fmt"
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
)

// LimitRanges are those of one namespace.
type LimitRanges []core.LimitRangeItem

// ReadLimitRanges takes live objects or manifests.
func ReadLimitRanges(objects []map[string]any) LimitRanges {
	var ranges LimitRanges
	for _, object := range objects {
		spec := typed[core.LimitRange](object).Spec
		defaultLimitRange(&spec)
		ranges = append(ranges, spec.Limits...)
	}
	return ranges
}

// Defaulted returns the pods with the requests and limits that the ranges give them.
func (l LimitRanges) Defaulted(pods *Pods) *Pods {
	if pods == nil {
		return nil
	}
	filled := *pods
	filled.Pod = *pods.Pod.DeepCopy()
	for _, limit := range l.of(core.LimitTypeContainer) {
		eachContainer(&filled.Pod.Spec, func(container *core.Container) {
			resources := &container.Resources
			resources.Limits, resources.Requests = over(limit.Default, resources.Limits), over(limit.DefaultRequest, resources.Requests)
		})
	}
	return &filled
}

func (l LimitRanges) of(subject core.LimitType) LimitRanges {
	return slices.DeleteFunc(slices.Clone(l), func(limit core.LimitRangeItem) bool { return limit.Type != subject })
}

// RefusePods says why the ranges refuse pods that have their defaults. It is empty if they do not.
func (l LimitRanges) RefusePods(pods *Pods) string {
	for _, limit := range l.of(core.LimitTypeContainer) {
		for _, container := range containersOf(&pods.Pod.Spec) {
			requests, limits := container.Resources.Requests, container.Resources.Limits
			if why := outside(limit, requests, limits); why != "" {
				return why
			}
			if name, found := requestOverLimit(requests, limit.Default); found && limits[name].Equal(limit.Default[name]) {
				return fmt.Sprintf("the container %s requests more %s than the limit that a LimitRange gives it", container.Name, name)
			}
		}
	}
	return ""
}

// RefuseClaim is RefusePods for the size of a claim.
func (l LimitRanges) RefuseClaim(claim map[string]any) string {
	for _, limit := range l.of(core.LimitTypePersistentVolumeClaim) {
		if why := outside(limit, typed[core.PersistentVolumeClaim](claim).Spec.Resources.Requests); why != "" {
			return why
		}
	}
	return ""
}

func outside(limit core.LimitRangeItem, lists ...core.ResourceList) string {
	for _, list := range lists {
		for _, name := range slices.Sorted(maps.Keys(list)) {
			amount := list[name]
			if least, found := limit.Min[name]; found && amount.Cmp(least) < 0 {
				return fmt.Sprintf("a LimitRange's minimum %s usage per %s is %s, and it has %s", name, limit.Type, &least, &amount)
			}
			if most, found := limit.Max[name]; found && amount.Cmp(most) > 0 {
				return fmt.Sprintf("a LimitRange's maximum %s usage per %s is %s, and it has %s", name, limit.Type, &most, &amount)
			}
		}
	}
	return ""
}

func requestOverLimit(requests, limits core.ResourceList) (core.ResourceName, bool) {
	for _, name := range slices.Sorted(maps.Keys(limits)) {
		if request := requests[name]; request.Cmp(limits[name]) > 0 {
			return name, true
		}
	}
	return "", false
}
