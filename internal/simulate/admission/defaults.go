package admission

import (
	"cmp"
	"maps"
	"math"

	registration "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

func orSet[T comparable](field *T, value T) { *field = cmp.Or(*field, value) }

func orPoint[T any](field **T, value T) {
	if *field == nil {
		*field = &value
	}
}

// setDefaults fills in what the server does. Its own code for that is in no library.
func setDefaults(object runtime.Object) {
	if template := podTemplateOf(object); template != nil {
		defaultPodSpec(&template.Spec)
	}
	switch o := object.(type) {
	case *apps.Deployment:
		defaultDeployment(&o.Spec)
	case *apps.StatefulSet:
		defaultStatefulSet(&o.Spec)
	case *apps.DaemonSet:
		defaultDaemonSet(&o.Spec)
	case *apps.ReplicaSet:
		orPoint(&o.Spec.Replicas, 1)
	case *core.ReplicationController:
		orPoint(&o.Spec.Replicas, 1)
	case *batch.Job:
		if defaultJob(&o.Spec); len(o.Labels) == 0 {
			o.Labels = o.Spec.Template.Labels
		}
	case *batch.CronJob:
		orSet(&o.Spec.ConcurrencyPolicy, batch.AllowConcurrent)
		orPoint(&o.Spec.Suspend, false)
		orPoint(&o.Spec.SuccessfulJobsHistoryLimit, 3)
		orPoint(&o.Spec.FailedJobsHistoryLimit, 1)
	case *core.Pod:
		defaultPod(&o.Spec)
	case *core.Service:
		defaultService(&o.Spec)
	case *core.Secret:
		defaultSecret(o)
	case *core.Namespace:
		metav1.SetMetaDataLabel(&o.ObjectMeta, core.LabelMetadataName, o.Name)
	case *core.PersistentVolumeClaim:
		defaultClaim(o)
	case *core.PersistentVolume:
		defaultVolume(&o.Spec)
	case *core.LimitRange:
		defaultLimitRange(&o.Spec)
	case *rbac.RoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	case *rbac.ClusterRoleBinding:
		defaultBinding(&o.RoleRef, o.Subjects)
	case *autoscaling.HorizontalPodAutoscaler:
		orPoint(&o.Spec.MinReplicas, 1)
	case *autoscalingv1.HorizontalPodAutoscaler:
		orPoint(&o.Spec.MinReplicas, 1)
	case *networking.NetworkPolicy:
		defaultNetworkPolicy(&o.Spec)
	case *scheduling.PriorityClass:
		orPoint(&o.PreemptionPolicy, core.PreemptLowerPriority)
	case *storage.StorageClass:
		orPoint(&o.ReclaimPolicy, core.PersistentVolumeReclaimDelete)
		orPoint(&o.VolumeBindingMode, storage.VolumeBindingImmediate)
	case *storage.CSIDriver:
		defaultDriver(&o.Spec)
	case *registration.ValidatingWebhookConfiguration:
		for i := range o.Webhooks {
			w := &o.Webhooks[i]
			defaultWebhook(&w.FailurePolicy, &w.MatchPolicy, &w.TimeoutSeconds, w.ClientConfig, w.Rules, &w.NamespaceSelector, &w.ObjectSelector)
		}
	case *registration.MutatingWebhookConfiguration:
		for i := range o.Webhooks {
			w := &o.Webhooks[i]
			defaultWebhook(&w.FailurePolicy, &w.MatchPolicy, &w.TimeoutSeconds, w.ClientConfig, w.Rules, &w.NamespaceSelector, &w.ObjectSelector)
			orPoint(&w.ReinvocationPolicy, registration.NeverReinvocationPolicy)
		}
	}
}

// defaultWebhook takes the fields one by one, as the two kinds of webhook share no type.
func defaultWebhook(failure **registration.FailurePolicyType, match **registration.MatchPolicyType, timeout **int32,
	client registration.WebhookClientConfig, rules []registration.RuleWithOperations, selectors ...**metav1.LabelSelector,
) {
	orPoint(failure, registration.Fail)
	orPoint(match, registration.Equivalent)
	orPoint(timeout, 10)
	if client.Service != nil {
		orPoint(&client.Service.Port, 443)
	}
	for i := range rules {
		orPoint(&rules[i].Scope, registration.AllScopes)
	}
	for _, selector := range selectors {
		orPoint(selector, metav1.LabelSelector{})
	}
}

func defaultDeployment(spec *apps.DeploymentSpec) {
	orPoint(&spec.Replicas, 1)
	orPoint(&spec.RevisionHistoryLimit, 10)
	orPoint(&spec.ProgressDeadlineSeconds, 600)
	if orSet(&spec.Strategy.Type, apps.RollingUpdateDeploymentStrategyType); spec.Strategy.Type == apps.RollingUpdateDeploymentStrategyType {
		orPoint(&spec.Strategy.RollingUpdate, apps.RollingUpdateDeployment{})
		orPoint(&spec.Strategy.RollingUpdate.MaxSurge, intstr.FromString("25%"))
		orPoint(&spec.Strategy.RollingUpdate.MaxUnavailable, intstr.FromString("25%"))
	}
}

func defaultStatefulSet(spec *apps.StatefulSetSpec) {
	orPoint(&spec.Replicas, 1)
	orPoint(&spec.RevisionHistoryLimit, 10)
	orSet(&spec.PodManagementPolicy, apps.OrderedReadyPodManagement)
	if spec.UpdateStrategy.Type == "" {
		spec.UpdateStrategy.Type = apps.RollingUpdateStatefulSetStrategyType
		orPoint(&spec.UpdateStrategy.RollingUpdate, apps.RollingUpdateStatefulSetStrategy{})
	}
	if rolling := spec.UpdateStrategy.RollingUpdate; rolling != nil {
		orPoint(&rolling.Partition, 0)
	}
	orPoint(&spec.PersistentVolumeClaimRetentionPolicy, apps.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	orSet(&spec.PersistentVolumeClaimRetentionPolicy.WhenDeleted, apps.RetainPersistentVolumeClaimRetentionPolicyType)
	orSet(&spec.PersistentVolumeClaimRetentionPolicy.WhenScaled, apps.RetainPersistentVolumeClaimRetentionPolicyType)
	for i := range spec.VolumeClaimTemplates {
		claim := &spec.VolumeClaimTemplates[i]
		claim.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
		defaultClaim(claim)
	}
}

func defaultDaemonSet(spec *apps.DaemonSetSpec) {
	orPoint(&spec.RevisionHistoryLimit, 10)
	if orSet(&spec.UpdateStrategy.Type, apps.RollingUpdateDaemonSetStrategyType); spec.UpdateStrategy.Type == apps.RollingUpdateDaemonSetStrategyType {
		orPoint(&spec.UpdateStrategy.RollingUpdate, apps.RollingUpdateDaemonSet{})
		orPoint(&spec.UpdateStrategy.RollingUpdate.MaxSurge, intstr.FromInt32(0))
		orPoint(&spec.UpdateStrategy.RollingUpdate.MaxUnavailable, intstr.FromInt32(1))
	}
}

func defaultJob(spec *batch.JobSpec) {
	if spec.Parallelism == nil {
		orPoint(&spec.Completions, 1)
	}
	orPoint(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		orPoint(&spec.BackoffLimit, math.MaxInt32)
	}
	orPoint(&spec.BackoffLimit, 6)
	orPoint(&spec.CompletionMode, batch.NonIndexedCompletion)
	orPoint(&spec.Suspend, false)
	orPoint(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		orPoint(&spec.PodReplacementPolicy, batch.Failed)
		for _, rule := range spec.PodFailurePolicy.Rules {
			for i := range rule.OnPodConditions {
				orSet(&rule.OnPodConditions[i].Status, core.ConditionTrue)
			}
		}
	}
	orPoint(&spec.PodReplacementPolicy, batch.TerminatingOrFailed)
}

func hasNodePorts(spec *core.ServiceSpec) bool {
	return spec.Type == core.ServiceTypeNodePort || spec.Type == core.ServiceTypeLoadBalancer
}

func defaultService(spec *core.ServiceSpec) {
	orSet(&spec.Type, core.ServiceTypeClusterIP)
	orSet(&spec.SessionAffinity, core.ServiceAffinityNone)
	for i := range spec.Ports {
		port := &spec.Ports[i]
		orSet(&port.Protocol, core.ProtocolTCP)
		if port.TargetPort == intstr.FromInt32(0) || port.TargetPort == intstr.FromString("") {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if hasNodePorts(spec) || len(spec.ExternalIPs) > 0 {
		orSet(&spec.ExternalTrafficPolicy, core.ServiceExternalTrafficPolicyCluster)
	}
	if spec.Type != core.ServiceTypeExternalName {
		orPoint(&spec.InternalTrafficPolicy, core.ServiceInternalTrafficPolicyCluster)
	}
	if spec.Type == core.ServiceTypeLoadBalancer {
		orPoint(&spec.AllocateLoadBalancerNodePorts, true)
	}
}

func defaultSecret(secret *core.Secret) {
	orSet(&secret.Type, core.SecretTypeOpaque)
	for key, value := range secret.StringData {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[key] = []byte(value)
	}
	secret.StringData = nil
}

func defaultClaim(claim *core.PersistentVolumeClaim) {
	orSet(&claim.Status.Phase, core.ClaimPending)
	orPoint(&claim.Spec.VolumeMode, core.PersistentVolumeFilesystem)
}

func defaultVolume(spec *core.PersistentVolumeSpec) {
	orSet(&spec.PersistentVolumeReclaimPolicy, core.PersistentVolumeReclaimRetain)
	orPoint(&spec.VolumeMode, core.PersistentVolumeFilesystem)
	if spec.HostPath != nil {
		orPoint(&spec.HostPath.Type, core.HostPathUnset)
	}
}

func defaultLimitRange(spec *core.LimitRangeSpec) {
	for i, limit := range spec.Limits {
		if limit.Type == core.LimitTypeContainer {
			spec.Limits[i].Default = over(limit.Max, limit.Default)
			spec.Limits[i].DefaultRequest = over(limit.Min, spec.Limits[i].Default, limit.DefaultRequest)
		}
	}
}

// over joins lists, the later over the earlier. It is nil if all are empty.
func over(lists ...core.ResourceList) core.ResourceList {
	joined := core.ResourceList{}
	for _, list := range lists {
		maps.Copy(joined, list)
	}
	if len(joined) == 0 {
		return nil
	}
	return joined
}

func defaultBinding(role *rbac.RoleRef, subjects []rbac.Subject) {
	orSet(&role.APIGroup, rbac.GroupName)
	for i := range subjects {
		if subjects[i].Kind != rbac.ServiceAccountKind {
			orSet(&subjects[i].APIGroup, rbac.GroupName)
		}
	}
}

func defaultNetworkPolicy(spec *networking.NetworkPolicySpec) {
	if len(spec.PolicyTypes) > 0 {
		return
	}
	spec.PolicyTypes = []networking.PolicyType{networking.PolicyTypeIngress}
	if len(spec.Egress) > 0 {
		spec.PolicyTypes = append(spec.PolicyTypes, networking.PolicyTypeEgress)
	}
}

func defaultDriver(spec *storage.CSIDriverSpec) {
	orPoint(&spec.AttachRequired, true)
	orPoint(&spec.PodInfoOnMount, false)
	orPoint(&spec.FSGroupPolicy, storage.ReadWriteOnceWithFSTypeFSGroupPolicy)
	if len(spec.VolumeLifecycleModes) == 0 {
		spec.VolumeLifecycleModes = []storage.VolumeLifecycleMode{storage.VolumeLifecyclePersistent}
	}
}
