package admission

import (
	"fmt"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	node "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// Invalid returns what validation says against the object. What the old object has too is passed over: a server
// has accepted that.
func Invalid(write Write) []Refusal {
	return notIn(validate(write.Kubernetes, write.After, write.Before), func() []Refusal {
		if write.Before == nil {
			return nil
		}
		return validate(write.Kubernetes, write.Before, nil)
	})
}

// notIn asks for the others only if there is something to take them from.
func notIn(refusals []Refusal, others func() []Refusal) []Refusal {
	if len(refusals) == 0 {
		return nil
	}
	accepted := others()
	return slices.DeleteFunc(refusals, func(refusal Refusal) bool { return slices.Contains(accepted, refusal) })
}

// validator gathers what is wrong with one object. The server's own rules are in no library, so these are the
// part of them that charts commonly break, and that no release or feature gate lifts.
type validator struct {
	kubernetes Version
	refusals   []Refusal
}

func validate(kubernetes Version, fields, before map[string]any) []Refusal {
	object, _, err := decode(fields)
	if err != nil {
		return []Refusal{{Message: strings.TrimPrefix(err.Error(), "json: "), Unmendable: true}}
	}
	v := &validator{kubernetes: kubernetes}
	checkMetadata(v, fields)
	if service, isService := object.(*core.Service); isService {
		checkService(v, &service.Spec, typed[core.Service](before).Spec)
	}
	checkContent(v, object)
	return v.refusals
}

func checkContent(v *validator, object runtime.Object) {
	switch o := object.(type) {
	case *apps.Deployment:
		checkDeployment(v, &o.Spec)
	case *apps.StatefulSet:
		checkStatefulSet(v, &o.Spec)
	case *apps.DaemonSet:
		checkDaemonSet(v, &o.Spec)
	case *apps.ReplicaSet:
		checkReplicas(v, o.Spec.Replicas, o.Spec.MinReadySeconds)
		checkKeptRunning(v, o.Spec.Selector, &o.Spec.Template)
	case *core.ReplicationController:
		checkReplicationController(v, &o.Spec)
	case *core.Endpoints: //nolint:staticcheck // Charts still have them.
		checkEndpoints(v, o.Subsets)
	case *batch.Job:
		checkJob(v, spec(), &o.Spec)
	case *batch.CronJob:
		checkCronJob(v, &o.Spec)
	case *core.Pod:
		checkPod(v, spec(), &o.Spec)
	case *core.ConfigMap:
		checkConfigMap(v, o)
	case *core.Secret:
		checkSecret(v, o)
	case *core.PersistentVolumeClaim:
		checkClaim(v, spec(), &o.Spec)
	case *core.PersistentVolume:
		checkVolume(v, &o.Spec)
	case *storage.StorageClass:
		checkStorageClass(v, o)
	case *networking.Ingress:
		checkIngress(v, &o.Spec)
	case *networking.IngressClass:
		v.require(spec().Child("controller"), o.Spec.Controller != "")
	case *networking.NetworkPolicy:
		checkNetworkPolicy(v, &o.Spec)
	case *rbac.Role:
		checkRules(v, o.Rules, true)
	case *rbac.ClusterRole:
		checkRules(v, o.Rules, false)
	case *rbac.RoleBinding:
		checkBinding(v, o.RoleRef, o.Subjects, true)
	case *rbac.ClusterRoleBinding:
		checkBinding(v, o.RoleRef, o.Subjects, false)
	case *autoscaling.HorizontalPodAutoscaler:
		checkAutoscaler(v, o.Spec.ScaleTargetRef, *o.Spec.MinReplicas, o.Spec.MaxReplicas)
		checkMetrics(v, o.Spec.Metrics)
	case *autoscalingv1.HorizontalPodAutoscaler:
		checkAutoscaler(v, autoscaling.CrossVersionObjectReference(o.Spec.ScaleTargetRef), *o.Spec.MinReplicas, o.Spec.MaxReplicas)
	case *policy.PodDisruptionBudget:
		checkBudget(v, &o.Spec)
	case *scheduling.PriorityClass:
		checkPriorityClass(v, o)
	case *node.RuntimeClass:
		v.text(field.NewPath("handler"), o.Handler, validation.IsDNS1123Label)
	case *registration.ValidatingWebhookConfiguration, *registration.MutatingWebhookConfiguration:
		checkWebhooks(v, Webhooks(cluster.Untyped(o)))
	case *apiextensions.CustomResourceDefinition:
		checkDefinition(v, o)
	}
}

func spec() *field.Path { return field.NewPath("spec") }

func (v *validator) add(problems ...*field.Error) {
	for _, problem := range problems {
		v.refusals = append(v.refusals, Refusal{Message: problem.Error(), Omission: problem.Type == field.ErrorTypeRequired})
	}
}

func (v *validator) require(path *field.Path, present bool) {
	if !present {
		v.add(field.Required(path, ""))
	}
}

func (v *validator) forbid(path *field.Path, present bool, why string) {
	if present {
		v.add(field.Forbidden(path, why))
	}
}

// text requires a value, and holds it against one of apimachinery's rules.
func (v *validator) text(path *field.Path, value string, rule func(string) []string) {
	v.require(path, value != "")
	v.optional(path, value, rule)
}

func (v *validator) optional(path *field.Path, value string, rule func(string) []string) {
	if value == "" {
		return
	}
	if problems := rule(value); len(problems) > 0 {
		v.add(field.Invalid(path, value, problems[0]))
	}
}

func oneOf[T ~string](v *validator, path *field.Path, value T, supported ...T) {
	if !slices.Contains(supported, value) {
		v.add(field.NotSupported(path, string(value), supported))
	}
}

// between passes a number that is not set.
func between[T int32 | int64](v *validator, path *field.Path, value *T, least, most T) {
	switch {
	case value == nil:
	case *value < least:
		v.add(field.Invalid(path, *value, fmt.Sprintf("must be at least %d", least)))
	case *value > most:
		v.add(field.Invalid(path, *value, fmt.Sprintf("must be at most %d", most)))
	}
}

const maxInt32 = 1<<31 - 1

func (v *validator) port(path *field.Path, number int32) { between(v, path, &number, 1, 65535) }

func (v *validator) portOrName(path *field.Path, port intstr.IntOrString) {
	if port.Type == intstr.Int {
		v.port(path, port.IntVal)
	} else {
		v.text(path, port.StrVal, validation.IsValidPortName)
	}
}

func (v *validator) protocol(path *field.Path, protocol core.Protocol) {
	oneOf(v, path, protocol, core.ProtocolSCTP, core.ProtocolTCP, core.ProtocolUDP)
}

// unique returns a function that refuses each value that it is given a second time.
func (v *validator) unique() func(path *field.Path, value string) {
	seen := map[string]bool{}
	return func(path *field.Path, value string) {
		if seen[value] && value != "" {
			v.add(field.Duplicate(path, value))
		}
		seen[value] = true
	}
}

// sorted is for the rules that walk a map, so that one object always gives one message.
func (v *validator) sorted(problems field.ErrorList) {
	slices.SortFunc(problems, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	v.add(problems...)
}

func (v *validator) labels(path *field.Path, labels map[string]string) {
	v.sorted(metavalidation.ValidateLabels(labels, path))
}

func (v *validator) selector(path *field.Path, selector *metav1.LabelSelector) {
	options := metavalidation.LabelSelectorValidationOptions{AllowInvalidLabelValueInSelector: v.kubernetes < 27}
	v.sorted(metavalidation.ValidateLabelSelector(selector, options, path))
}
