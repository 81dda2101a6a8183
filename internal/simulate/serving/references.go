package serving

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// target is a Service or a workload that a route names.
type target struct {
	kind Kind
	name
}

// reference is a target, and a port of it or the zero value.
type reference struct {
	target
	port intstr.IntOrString
}

const gatewayGroup = "gateway.networking.k8s.io"

func ingressKind() Kind { return Kind{Group: "networking.k8s.io", Kind: "Ingress"} }

func horizontalKind() Kind { return Kind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"} }

func scaledObjectKind() Kind { return Kind{Group: "keda.sh", Kind: "ScaledObject"} }

// scalerKinds name a workload of their own namespace.
func scalerKinds() []Kind {
	return []Kind{horizontalKind(), scaledObjectKind(), {Group: "autoscaling.k8s.io", Kind: "VerticalPodAutoscaler"}}
}

func gatewayKinds() (kinds []Kind) {
	for _, kind := range []string{"HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		kinds = append(kinds, Kind{Group: gatewayGroup, Kind: kind})
	}
	return kinds
}

// serverKinds have the API server call a Service.
func serverKinds() []Kind {
	const admission = "admissionregistration.k8s.io"
	return []Kind{
		{Group: admission, Kind: "ValidatingWebhookConfiguration"}, {Group: admission, Kind: "MutatingWebhookConfiguration"},
		{Group: "apiregistration.k8s.io", Kind: "APIService"},
	}
}

func definitionKind() Kind {
	return Kind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
}

func routeKinds() []Kind {
	return slices.Concat(gatewayKinds(), serverKinds(), scalerKinds(), []Kind{ingressKind(), definitionKind()})
}

// referencesOf takes nil for none.
func referencesOf(route *manifest.Object) (found []reference) {
	// A CRD can be megabytes, and few have a webhook.
	if route == nil || kindOf(route) == definitionKind() && route.Text != "" && !strings.Contains(route.Text, "conversionReviewVersions") {
		return nil
	}
	text := fieldpath.Get[string]
	service := func(named any, port intstr.IntOrString) {
		if text(named, "name") != "" {
			found = append(found, reference{target{serviceKind(), name{cmp.Or(text(named, "namespace"), route.Namespace), text(named, "name")}}, port})
		}
	}
	number := func(fields any, keys ...string) intstr.IntOrString {
		return intstr.FromInt32(int32(fieldpath.Get[int64](fields, keys...)))
	}
	called := func(named any) { service(named, cmp.Or(number(named, "port"), intstr.FromInt32(443))) }
	fields := route.Fields()
	switch kind := kindOf(route); {
	case kind == ingressKind():
		for _, backend := range append(below(fields, "spec", "defaultBackend", "service"), below(fields, "spec", "rules", "http", "paths", "backend", "service")...) {
			// To AWS's controller, use-annotation means that the name is that of an action.
			if port := text(backend, "port", "name"); port == "" {
				service(backend, number(backend, "port", "number"))
			} else if port != "use-annotation" {
				service(backend, intstr.FromString(port))
			}
		}
	case kind.Group == gatewayGroup:
		for _, backend := range below(fields, "spec", "rules", "backendRefs") {
			if text(backend, "group") == "" && cmp.Or(text(backend, "kind"), "Service") == "Service" {
				service(backend, number(backend, "port"))
			}
		}
	case kind == definitionKind() || slices.Contains(serverKinds(), kind):
		for _, keys := range [][]string{{"webhooks", "clientConfig", "service"}, {"spec", "service"}, {"spec", "conversion", "webhook", "clientConfig", "service"}} {
			for _, named := range below(fields, keys...) {
				called(named)
			}
		}
	default:
		for _, named := range append(below(fields, "spec", "scaleTargetRef"), below(fields, "spec", "targetRef")...) {
			of := schema.FromAPIVersionAndKind(cmp.Or(text(named, "apiVersion"), "apps/v1"), cmp.Or(text(named, "kind"), "Deployment"))
			found = append(found, reference{target: target{of.GroupKind(), name{route.Namespace, text(named, "name")}}})
		}
	}
	return found
}

// below returns what stands under these keys, through every item of each list on the way.
func below(value any, keys ...string) (found []any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			found = append(found, below(item, keys...)...)
		}
	case map[string]any:
		if len(keys) == 0 {
			return []any{value}
		}
		return below(value[keys[0]], keys[1:]...)
	}
	return found
}
