package admission

import (
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// InvalidMetadata is Invalid for an update that changes nothing else, and for which the rest need not be read.
func InvalidMetadata(write Write) []Refusal {
	problems := func(fields map[string]any) []Refusal {
		v := &validator{kubernetes: write.Kubernetes}
		checkMetadata(v, fields)
		return v.refusals
	}
	return notIn(problems(write.After), func() []Refusal { return problems(write.Before) })
}

func checkMetadata(v *validator, fields map[string]any) {
	path := field.NewPath("metadata")
	metadata := typed[metav1.ObjectMeta](fieldpath.Get[map[string]any](fields, "metadata"))
	if kindOf(fields).GroupKind().String() == "Namespace" {
		// The server overwrites it.
		delete(metadata.Labels, core.LabelMetadataName)
	}
	// Helm has its own word on an object without a name.
	v.optional(path.Child("name"), metadata.Name, nameRule(v, kindOf(fields).GroupKind(), fields))
	v.optional(path.Child("namespace"), metadata.Namespace, validation.IsDNS1123Label)
	checkLabelsAndAnnotations(v, path, metadata)
	v.add(apivalidation.ValidateFinalizers(metadata.Finalizers, path.Child("finalizers"))...)
	v.add(apivalidation.ValidateOwnerReferences(metadata.OwnerReferences, path.Child("ownerReferences"))...)
}

func checkLabelsAndAnnotations(v *validator, path *field.Path, metadata *metav1.ObjectMeta) {
	v.labels(path.Child("labels"), metadata.Labels)
	v.sorted(apivalidation.ValidateAnnotations(metadata.Annotations, path.Child("annotations")))
}

func nameRule(v *validator, kind schema.GroupKind, fields map[string]any) func(string) []string {
	switch kind.String() {
	case "Namespace":
		return validation.IsDNS1123Label
	case "Service":
		if v.kubernetes < 36 {
			return validation.IsDNS1035Label
		}
		return validation.IsDNS1123Label
	case "StatefulSet.apps":
		if v.kubernetes >= 27 {
			return validation.IsDNS1123Label
		}
	case "Job.batch":
		// The name becomes a label of its pods.
		if !fieldpath.Get[bool](fields, "spec", "manualSelector") {
			return subdomainOf(validation.LabelValueMaxLength)
		}
	case "CronJob.batch":
		// The names of its Jobs are longer by a time.
		return subdomainOf(52)
	case "PodDisruptionBudget.policy", "Event", "IPAddress.networking.k8s.io", "CSIDriver.storage.k8s.io", "APIService.apiregistration.k8s.io":
		return content.IsPathSegmentName
	}
	// OpenShift's own servers have rules of their own, as any aggregated API may.
	if kind.Group == "rbac.authorization.k8s.io" || kind.Group == "certificates.k8s.io" || strings.HasSuffix(kind.Group, ".openshift.io") {
		return content.IsPathSegmentName
	}
	return validation.IsDNS1123Subdomain
}

func subdomainOf(length int) func(string) []string {
	return func(name string) []string {
		if len(name) > length {
			return []string{validation.MaxLenError(length)}
		}
		return validation.IsDNS1123Subdomain(name)
	}
}
