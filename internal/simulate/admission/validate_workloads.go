package admission

import (
	"strings"

	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func checkReplicas(v *validator, replicas *int32, minReadySeconds int32) {
	between(v, spec().Child("replicas"), replicas, 0, maxInt32)
	between(v, spec().Child("minReadySeconds"), &minReadySeconds, 0, maxInt32)
}

// checkSelectsTemplate checks a workload's selector against its template.
func checkSelectsTemplate(v *validator, selector *metav1.LabelSelector, template *core.PodTemplateSpec) {
	path := spec().Child("selector")
	v.selector(path, selector)
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	switch {
	case selector == nil:
		v.require(path, false)
	case err != nil:
	case parsed.Empty():
		v.forbid(path, true, "an empty selector is invalid")
	case !parsed.Matches(labels.Set(template.Labels)):
		v.add(field.Invalid(spec().Child("template", "metadata", "labels"), labels.Set(template.Labels).String(), "`selector` does not match template `labels`"))
	}
	pod := spec().Child("template", "spec")
	oneOf(v, pod.Child("restartPolicy"), template.Spec.RestartPolicy, core.RestartPolicyAlways)
	v.forbid(pod.Child("activeDeadlineSeconds"), template.Spec.ActiveDeadlineSeconds != nil, "only a Job's pods may have one")
}

// checkKeptRunning checks a workload whose pods are to run for good.
func checkKeptRunning(v *validator, selector *metav1.LabelSelector, template *core.PodTemplateSpec) {
	checkSelectsTemplate(v, selector, template)
	checkTemplate(v, spec().Child("template"), template)
}

func checkTemplate(v *validator, path *field.Path, template *core.PodTemplateSpec, claimTemplates ...string) {
	checkLabelsAndAnnotations(v, path.Child("metadata"), &template.ObjectMeta)
	checkPod(v, path.Child("spec"), &template.Spec, claimTemplates...)
}

func checkDeployment(v *validator, s *apps.DeploymentSpec) {
	checkReplicas(v, s.Replicas, s.MinReadySeconds)
	checkKeptRunning(v, s.Selector, &s.Template)
	between(v, spec().Child("revisionHistoryLimit"), s.RevisionHistoryLimit, 0, maxInt32)
	v.forbid(spec().Child("progressDeadlineSeconds"), *s.ProgressDeadlineSeconds <= s.MinReadySeconds, "must be greater than minReadySeconds")
	path, rolling := spec().Child("strategy"), s.Strategy.RollingUpdate
	oneOf(v, path.Child("type"), s.Strategy.Type, apps.RecreateDeploymentStrategyType, apps.RollingUpdateDeploymentStrategyType)
	if s.Strategy.Type == apps.RollingUpdateDeploymentStrategyType {
		checkRollingUpdate(v, path.Child("rollingUpdate"), rolling.MaxSurge, rolling.MaxUnavailable)
	} else {
		v.forbid(path.Child("rollingUpdate"), rolling != nil, "may not be specified when strategy `type` is 'Recreate'")
	}
}

func checkRollingUpdate(v *validator, path *field.Path, surge, unavailable *intstr.IntOrString) {
	checkShare(v, path.Child("maxSurge"), surge)
	checkShare(v, path.Child("maxUnavailable"), unavailable)
	none := func(share *intstr.IntOrString) bool { return share.String() == "0" || share.String() == "0%" }
	v.forbid(path.Child("maxUnavailable"), none(surge) && none(unavailable), "may not be 0 when `maxSurge` is 0")
}

// checkShare checks a number of pods, or a percentage of them.
func checkShare(v *validator, path *field.Path, share *intstr.IntOrString) {
	switch {
	case share == nil:
	case share.Type == intstr.Int:
		between(v, path, &share.IntVal, 0, maxInt32)
	default:
		v.text(path, share.StrVal, validation.IsValidPercent)
	}
}

func checkReplicationController(v *validator, s *core.ReplicationControllerSpec) {
	checkReplicas(v, s.Replicas, s.MinReadySeconds)
	if v.require(spec().Child("template"), s.Template != nil); s.Template == nil {
		return
	}
	selector := s.Selector
	if len(selector) == 0 {
		selector = s.Template.Labels
	}
	checkKeptRunning(v, &metav1.LabelSelector{MatchLabels: selector}, s.Template)
}

func checkDaemonSet(v *validator, s *apps.DaemonSetSpec) {
	checkReplicas(v, nil, s.MinReadySeconds)
	checkKeptRunning(v, s.Selector, &s.Template)
	path, strategy := spec().Child("updateStrategy"), s.UpdateStrategy
	oneOf(v, path.Child("type"), strategy.Type, apps.OnDeleteDaemonSetStrategyType, apps.RollingUpdateDaemonSetStrategyType)
	if strategy.Type == apps.RollingUpdateDaemonSetStrategyType {
		checkRollingUpdate(v, path.Child("rollingUpdate"), strategy.RollingUpdate.MaxSurge, strategy.RollingUpdate.MaxUnavailable)
	}
}

func checkStatefulSet(v *validator, s *apps.StatefulSetSpec) {
	checkReplicas(v, s.Replicas, s.MinReadySeconds)
	checkSelectsTemplate(v, s.Selector, &s.Template)
	oneOf(v, spec().Child("podManagementPolicy"), s.PodManagementPolicy, apps.OrderedReadyPodManagement, apps.ParallelPodManagement)
	path, strategy := spec().Child("updateStrategy"), s.UpdateStrategy
	oneOf(v, path.Child("type"), strategy.Type, apps.OnDeleteStatefulSetStrategyType, apps.RollingUpdateStatefulSetStrategyType)
	onDelete := strategy.Type == apps.OnDeleteStatefulSetStrategyType
	v.forbid(path.Child("rollingUpdate"), onDelete && strategy.RollingUpdate != nil, "only allowed for updateStrategy 'RollingUpdate'")
	// Earlier releases look no further, and refuse only the pods.
	if v.kubernetes < 34 {
		checkLabelsAndAnnotations(v, spec().Child("template", "metadata"), &s.Template.ObjectMeta)
		return
	}
	var claims []string
	for i, claim := range s.VolumeClaimTemplates {
		checkClaim(v, spec().Child("volumeClaimTemplates").Index(i).Child("spec"), &claim.Spec)
		claims = append(claims, claim.Name)
	}
	// The controller sets these itself.
	template := s.Template
	template.Spec.Hostname, template.Spec.Subdomain = "", ""
	checkTemplate(v, spec().Child("template"), &template, claims...)
}

func checkJob(v *validator, path *field.Path, s *batch.JobSpec) {
	between(v, path.Child("parallelism"), s.Parallelism, 0, maxInt32)
	between(v, path.Child("completions"), s.Completions, 0, maxInt32)
	between(v, path.Child("backoffLimit"), s.BackoffLimit, 0, maxInt32)
	between(v, path.Child("ttlSecondsAfterFinished"), s.TTLSecondsAfterFinished, 0, maxInt32)
	between(v, path.Child("activeDeadlineSeconds"), s.ActiveDeadlineSeconds, 0, 1<<63-1)
	oneOf(v, path.Child("template", "spec", "restartPolicy"), s.Template.Spec.RestartPolicy, core.RestartPolicyOnFailure, core.RestartPolicyNever)
	checkTemplate(v, path.Child("template"), &s.Template)
}

func checkCronJob(v *validator, s *batch.CronJobSpec) {
	v.text(spec().Child("schedule"), s.Schedule, func(schedule string) []string {
		words := strings.Fields(schedule)
		if len(words) == 5 || strings.Contains(schedule, "@") || strings.Contains(schedule, "TZ=") {
			return nil
		}
		return []string{"expected exactly 5 fields"}
	})
	oneOf(v, spec().Child("concurrencyPolicy"), s.ConcurrencyPolicy, batch.AllowConcurrent, batch.ForbidConcurrent, batch.ReplaceConcurrent)
	between(v, spec().Child("successfulJobsHistoryLimit"), s.SuccessfulJobsHistoryLimit, 0, maxInt32)
	between(v, spec().Child("failedJobsHistoryLimit"), s.FailedJobsHistoryLimit, 0, maxInt32)
	checkJob(v, spec().Child("jobTemplate", "spec"), &s.JobTemplate.Spec)
}

func checkAutoscaler(v *validator, target autoscaling.CrossVersionObjectReference, least, most int32) {
	v.require(spec().Child("scaleTargetRef", "kind"), target.Kind != "")
	v.require(spec().Child("scaleTargetRef", "name"), target.Name != "")
	between(v, spec().Child("minReplicas"), &least, 0, maxInt32)
	between(v, spec().Child("maxReplicas"), &most, max(least, 1), maxInt32)
}

func checkMetrics(v *validator, metrics []autoscaling.MetricSpec) {
	for i, metric := range metrics {
		at := spec().Child("metrics").Index(i)
		oneOf(v, at.Child("type"), metric.Type, autoscaling.ContainerResourceMetricSourceType, autoscaling.ExternalMetricSourceType,
			autoscaling.ObjectMetricSourceType, autoscaling.PodsMetricSourceType, autoscaling.ResourceMetricSourceType)
		if metric.Type != autoscaling.ResourceMetricSourceType {
			continue
		}
		if v.require(at.Child("resource"), metric.Resource != nil); metric.Resource != nil {
			target, path := metric.Resource.Target, at.Child("resource", "target")
			v.require(at.Child("resource", "name"), metric.Resource.Name != "")
			oneOf(v, path.Child("type"), target.Type, autoscaling.UtilizationMetricType, autoscaling.ValueMetricType, autoscaling.AverageValueMetricType)
			v.require(path.Child("averageUtilization"), target.AverageUtilization != nil || target.AverageValue != nil)
			between(v, path.Child("averageUtilization"), target.AverageUtilization, 1, maxInt32)
		}
	}
}

func checkBudget(v *validator, s *policy.PodDisruptionBudgetSpec) {
	v.forbid(spec(), s.MinAvailable != nil && s.MaxUnavailable != nil, "minAvailable and maxUnavailable cannot be both set")
	checkShare(v, spec().Child("minAvailable"), s.MinAvailable)
	checkShare(v, spec().Child("maxUnavailable"), s.MaxUnavailable)
	v.selector(spec().Child("selector"), s.Selector)
}
