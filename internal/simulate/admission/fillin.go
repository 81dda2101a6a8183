package admission

import (
	"cmp"
	"slices"

	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Defaults lists the objects from which the server fills in a new one: the LimitRanges of its namespace, and the classes
// of the cluster. known says that there are no others.
type Defaults func(group, kind string) (objects []map[string]any, known bool)

// Filled is an object as policies and quotas see it.
type Filled struct {
	Object map[string]any
	// Unknown names the fields that it lacks and may get. Guessed names those that it gets, but with another value.
	Unknown, Guessed []string
}

// FillIn gives an object, which may be nil, what the server adds before policies and quotas see it. Most of that is
// added only on creation, and so a live object has it already.
func (list Defaults) FillIn(fields map[string]any, isNew bool) Filled {
	if fields == nil || kindOf(fields).Kind == "CustomResourceDefinition" {
		return Filled{Object: fields}
	}
	object, _, err := decode(fields)
	if object == nil || err != nil {
		return Filled{Object: fields}
	}
	if list == nil {
		list = func(string, string) ([]map[string]any, bool) { return nil, false }
	}
	var filled Filled
	if service, isService := object.(*core.Service); isService {
		filled.Guessed = allocateNodePorts(&service.Spec)
		filled.Unknown = lacking(fields, "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy")
	}
	if isNew || fieldpath.Get[string](fields, "metadata", "uid") == "" {
		switch o := object.(type) {
		case *core.Pod:
			// Clusters switch off the plugin that gives a pod its account, and add others that give it tolerations.
			filled.Unknown = append(list.fillPod(o), lacking(fields, "serviceAccountName", "serviceAccount", "imagePullSecrets", "volumes", "tolerations")...)
		case *core.PersistentVolumeClaim:
			filled.Unknown = list.fillClaim(o)
		case *networking.Ingress:
			filled.Unknown = list.fillIngress(o)
		case *batch.Job:
			filled.Unknown = lacking(fields, "selector")
		}
	}
	filled.Object = cluster.Untyped(object)
	return filled
}

// FillInPods is FillIn for the pods of a workload, which may be nil.
func (list Defaults) FillInPods(pods *Pods) *Pods {
	if pods == nil {
		return nil
	}
	filled := *pods
	filled.Pod = *pods.Pod.DeepCopy()
	list.fillPod(&filled.Pod)
	return &filled
}

func lacking(object map[string]any, fields ...string) []string {
	return slices.DeleteFunc(fields, func(field string) bool { return fieldpath.Get[any](object, "spec", field) != nil })
}

// allocateNodePorts gives a Service some port wherever the server picks one, and names those fields.
func allocateNodePorts(spec *core.ServiceSpec) (guessed []string) {
	const somePort = 30000
	balanced := spec.Type == core.ServiceTypeLoadBalancer
	allocates := spec.Type == core.ServiceTypeNodePort || balanced && *spec.AllocateLoadBalancerNodePorts
	for i, port := range spec.Ports {
		if allocates && port.NodePort == 0 {
			spec.Ports[i].NodePort, guessed = somePort, []string{"nodePort"}
		}
	}
	if balanced && spec.ExternalTrafficPolicy == core.ServiceExternalTrafficPolicyLocal && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort, guessed = somePort, append(guessed, "healthCheckNodePort")
	}
	return guessed
}

func (list Defaults) fillPod(pod *core.Pod) (unknown []string) {
	ranges, known := list("", "LimitRange")
	*pod = ReadLimitRanges(ranges).Defaulted(&Pods{Pod: *pod}).Pod
	if !known {
		unknown = unsetResources(&pod.Spec)
	}
	return append(unknown, list.fillPriority(&pod.Spec)...)
}

// unsetResources names what a LimitRange could give some container.
func unsetResources(spec *core.PodSpec) (unset []string) {
	for _, container := range containersOf(spec) {
		if len(container.Resources.Limits) == 0 {
			unset = append(unset, "limits")
		}
		if len(container.Resources.Requests) == 0 {
			unset = append(unset, "requests")
		}
		for _, name := range []core.ResourceName{core.ResourceCPU, core.ResourceMemory} {
			if _, limited := container.Resources.Limits[name]; !limited {
				unset = append(unset, string(name))
			}
		}
	}
	return unset
}

func (list Defaults) fillPriority(spec *core.PodSpec) (unknown []string) {
	objects, known := list(scheduling.GroupName, "PriorityClass")
	var chosen *scheduling.PriorityClass
	for _, object := range objects {
		class := typed[scheduling.PriorityClass](object)
		// Of several defaults, the lowest counts.
		isDefault := spec.PriorityClassName == "" && class.GlobalDefault && (chosen == nil || class.Value < chosen.Value)
		if isDefault || class.Name == spec.PriorityClassName {
			chosen = class
		}
	}
	switch {
	case chosen == nil && spec.PriorityClassName != "":
		return []string{"priority", "preemptionPolicy"}
	case chosen == nil && !known:
		return []string{"priorityClassName", "priority", "preemptionPolicy"}
	case chosen == nil:
		chosen = &scheduling.PriorityClass{}
	}
	setDefaults(chosen)
	spec.PriorityClassName, spec.Priority, spec.PreemptionPolicy = chosen.Name, &chosen.Value, chosen.PreemptionPolicy
	return nil
}

func (list Defaults) fillClaim(claim *core.PersistentVolumeClaim) (unknown []string) {
	if claim.Spec.StorageClassName != nil || metav1.HasAnnotation(claim.ObjectMeta, core.BetaStorageClassAnnotation) {
		return nil
	}
	classes, known := list(storage.GroupName, "StorageClass")
	claim.Spec.StorageClassName = defaultClass(classes, "storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
	if claim.Spec.StorageClassName == nil && !known {
		return []string{"storageClassName"}
	}
	return nil
}

func (list Defaults) fillIngress(ingress *networking.Ingress) (unknown []string) {
	if ingress.Spec.IngressClassName != nil || metav1.HasAnnotation(ingress.ObjectMeta, "kubernetes.io/ingress.class") {
		return nil
	}
	classes, known := list(networking.GroupName, "IngressClass")
	ingress.Spec.IngressClassName = defaultClass(classes, networking.AnnotationIsDefaultIngressClass)
	if ingress.Spec.IngressClassName == nil && !known {
		return []string{"ingressClassName"}
	}
	return nil
}

// defaultClass names the newest class that has one of the annotations, or is nil.
func defaultClass(classes []map[string]any, annotations ...string) *string {
	marked := slices.DeleteFunc(slices.Clone(classes), func(class map[string]any) bool {
		return !slices.ContainsFunc(annotations, func(key string) bool { return fieldpath.Get[string](class, "metadata", "annotations", key) == "true" })
	})
	if len(marked) == 0 {
		return nil
	}
	name := func(class map[string]any) string { return fieldpath.Get[string](class, "metadata", "name") }
	created := func(class map[string]any) string {
		const notYet = "9999"
		return cmp.Or(fieldpath.Get[string](class, "metadata", "creationTimestamp"), notYet)
	}
	return new(name(slices.MinFunc(marked, func(a, b map[string]any) int {
		return cmp.Or(cmp.Compare(created(b), created(a)), cmp.Compare(name(a), name(b)))
	})))
}
