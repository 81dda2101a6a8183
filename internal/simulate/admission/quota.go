package admission

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime/schema"
	podresource "k8s.io/component-helpers/resource"
)

// Quota is a ResourceQuota.
type Quota struct {
	Hard, Used core.ResourceList
	scopes     []core.ScopedResourceSelectorRequirement
}

// ReadQuota returns a live quota as admission enforces it, which is by its status.
func ReadQuota(fields map[string]any) Quota {
	live := typed[core.ResourceQuota](fields)
	return Quota{Hard: live.Status.Hard, Used: live.Status.Used, scopes: scopesOf(live.Spec)}
}

// WrittenQuota returns a quota as it will be enforced once its controller has seen it.
func WrittenQuota(fields map[string]any) Quota {
	written := typed[core.ResourceQuota](fields)
	return Quota{Hard: written.Spec.Hard, scopes: scopesOf(written.Spec)}
}

// Scoped reports whether the quota counts only some pods or claims.
func (q Quota) Scoped() bool { return len(q.scopes) > 0 }

// Exceeds reports whether the quota limits this resource to less than the amount.
func (q Quota) Exceeds(name core.ResourceName, amount resource.Quantity) bool {
	hard, limited := q.Hard[name]
	return limited && amount.Cmp(hard) > 0
}

// Unspecified returns the resources that the quota limits, and that some container of the pod does not set.
func (q Quota) Unspecified(pod map[string]any) []string {
	if !q.covers(core.Resource("pods"), pod) {
		return nil
	}
	spec := typed[core.Pod](pod).Spec
	var unspecified []string
	for name := range q.Hard {
		bare, isLimit := strings.CutPrefix(strings.TrimPrefix(string(name), core.DefaultResourceRequestsPrefix), "limits.")
		lacks := func(container core.Container) bool {
			_, requested := container.Resources.Requests[core.ResourceName(bare)]
			_, limited := container.Resources.Limits[core.ResourceName(bare)]
			if isLimit {
				return !limited
			}
			return !requested
		}
		mandatory := bare == "cpu" || bare == "memory"
		if mandatory && spec.Resources == nil && slices.ContainsFunc(containersOf(&spec), lacks) {
			unspecified = append(unspecified, string(name))
		}
	}
	slices.Sort(unspecified)
	return unspecified
}

// Usage returns what an object, which may be nil, counts for in a quota with these scopes.
func (q Quota) Usage(of schema.GroupResource, object map[string]any) core.ResourceList {
	if object == nil || !q.covers(of, object) {
		return nil
	}
	usage := core.ResourceList{core.ResourceName("count/" + of.String()): count(1)}
	if of.Group != "" {
		return usage
	}
	// These can also be counted by their bare name.
	if slices.Contains([]string{"configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets", "services"}, of.Resource) {
		usage[core.ResourceName(of.Resource)] = count(1)
	}
	switch of.Resource {
	case "services":
		addService(usage, typed[core.Service](object))
	case "persistentvolumeclaims":
		addClaim(usage, typed[core.PersistentVolumeClaim](object))
	case "pods":
		addPod(usage, typed[core.Pod](object))
	}
	return usage
}

// PodUsage returns what all the pods, which may be nil, count for.
func (q Quota) PodUsage(pods *Pods) core.ResourceList {
	if pods == nil {
		return nil
	}
	usage := q.Usage(core.Resource("pods"), pods.Fields())
	for name, amount := range usage {
		amount = amount.DeepCopy()
		amount.Mul(int64(pods.Count))
		usage[name] = amount
	}
	return usage
}

func count(number int) resource.Quantity {
	return *resource.NewQuantity(int64(number), resource.DecimalSI)
}

func addService(usage core.ResourceList, service *core.Service) {
	spec := service.Spec
	ports := len(spec.Ports)
	switch spec.Type {
	case core.ServiceTypeLoadBalancer:
		usage[core.ResourceServicesLoadBalancers] = count(1)
		if allocates := spec.AllocateLoadBalancerNodePorts; allocates != nil && !*allocates {
			ports = len(slices.DeleteFunc(spec.Ports, func(port core.ServicePort) bool { return port.NodePort == 0 }))
		}
		usage[core.ResourceServicesNodePorts] = count(ports)
	case core.ServiceTypeNodePort:
		usage[core.ResourceServicesNodePorts] = count(ports)
	}
}

func addClaim(usage core.ResourceList, claim *core.PersistentVolumeClaim) {
	size := claim.Spec.Resources.Requests[core.ResourceStorage]
	usage[core.ResourceRequestsStorage] = size
	class, annotated := claim.Annotations[core.BetaStorageClassAnnotation]
	if !annotated && claim.Spec.StorageClassName != nil {
		class = *claim.Spec.StorageClassName
	}
	if class != "" {
		prefix := core.ResourceName(class + ".storageclass.storage.k8s.io/")
		usage[prefix+core.ResourcePersistentVolumeClaims], usage[prefix+core.ResourceRequestsStorage] = count(1), size
	}
}

func addPod(usage core.ResourceList, pod *core.Pod) {
	// A pod that has ended is only an object.
	if pod.Status.Phase == core.PodSucceeded || pod.Status.Phase == core.PodFailed {
		delete(usage, core.ResourcePods)
		return
	}
	for name, amount := range podresource.PodRequests(pod, podresource.PodResourcesOptions{}) {
		usage[core.DefaultResourceRequestsPrefix+name] = amount
		if extended := strings.Contains(string(name), "/"); !extended {
			usage[name] = amount
		}
	}
	for name, amount := range podresource.PodLimits(pod, podresource.PodResourcesOptions{}) {
		usage["limits."+name] = amount
	}
}
