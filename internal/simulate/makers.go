package simulate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// somethingMakes reports whether a controller or a pod may make an object that the item's pods name, because of
// something that has been written.
func somethingMakes(ctx context.Context, v view, t turn, wanted key) bool {
	for _, e := range append(v.inReachOf(wanted.namespace), v.around.Unordered.inReachOf(wanted.namespace)...) {
		// A hook that has run has done its work, even if it is deleted.
		counts := e.leavesObject() && (e.written.Hook != nil || !v.last(keyOf(e.written)).deletes())
		if counts && e.written != t.Desired && makes(e.written, wanted) {
			return true
		}
	}
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Group: wanted.group, Kind: wanted.kind.name})
	_, found := v.jobs.may(ctx, cluster.Access{Resource: resource.GroupResource(), Namespace: wanted.namespace}, "create")
	return found
}

func makes(maker *manifest.Object, wanted key) bool {
	name, isSecret := wanted.name, wanted.kind.name == "Secret"
	switch {
	case maker.Namespace != "" && maker.Namespace != wanted.namespace:
		return false
	case wanted.kind.name == "PersistentVolumeClaim" && isStatefulSet(maker):
		return slices.ContainsFunc(templateNames(maker.Fields()), func(template string) bool { return strings.HasPrefix(name, template+"-"+maker.Name+"-") })
	case runsPods(maker):
		return passesOn(maker, name)
	case maker.Kind == "Certificate":
		return isSecret && fieldpath.Get[string](maker.Fields(), "spec", "secretName") == name
	case maker.Kind == "ExternalSecret":
		return isSecret && cmp.Or(fieldpath.Get[string](maker.Fields(), "spec", "target", "name"), maker.Name) == name
	case maker.Kind == "SealedSecret":
		return isSecret && maker.Name == name
	case maker.Kind == "Ingress" || isService(maker):
		// cert-manager and OpenShift issue a certificate where an annotation asks for one.
		asks := strings.Contains(maker.Text, "cert-manager.io/") || strings.Contains(maker.Text, "tls-acme") || strings.Contains(maker.Text, "serving-cert-secret-name")
		return isSecret && asks && holds(maker.Fields(), name)
	case admission.BuiltIn(maker.APIVersion, maker.Kind) || onlyReads(maker.Group()):
		return false
	}
	// An operator names what it makes as it is told to, or after the object.
	namedAfter := strings.Contains("-"+name+"-", "-"+maker.Name+"-")
	return namedAfter || holds(maker.Fields()["spec"], name)
}

// onlyReads knows the common groups whose objects are named after the release, and make nothing that a pod can name.
func onlyReads(group string) bool {
	return slices.Contains([]string{
		"monitoring.coreos.com", "gateway.networking.k8s.io", "networking.istio.io", "security.istio.io", "traefik.io", "cilium.io",
		"autoscaling.k8s.io", "keda.sh", "route.openshift.io",
	}, group)
}

// passesOn reports whether a container is told the name as text, as one that is to create the object would be.
func passesOn(workload *manifest.Object, name string) bool {
	pods := admission.PodsOf(workload.Fields())
	if pods == nil {
		return false
	}
	for _, container := range slices.Concat(pods.Pod.Spec.InitContainers, pods.Pod.Spec.Containers) {
		texts := slices.Concat(container.Command, container.Args)
		for _, variable := range container.Env {
			texts = append(texts, variable.Name+"="+variable.Value)
		}
		if slices.ContainsFunc(texts, func(text string) bool { return namesObject(text, name, workload.Hook != nil) }) {
			return true
		}
	}
	return false
}

// namesObject wants a word on the kind too from a workload that is no hook, as a host often has the same name.
func namesObject(text, name string, inHook bool) bool {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n=,;/\"'", r) })
	lower := strings.ToLower(text)
	aboutKind := strings.Contains(lower, "secret") || strings.Contains(lower, "configmap")
	return slices.Contains(words, name) && (inHook || aboutKind)
}

// holds reports whether the text is any of the values.
func holds(fields any, text string) (found bool) {
	fieldpath.Rewrite(fieldpath.Get[map[string]any](fields), nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		isLabel := slices.ContainsFunc(path, func(step fieldpath.Step) bool { return strings.HasSuffix(strings.ToLower(step.Key), "labels") })
		found = found || value == text && !isLabel
		return nil, fieldpath.Descend
	})
	return found
}
