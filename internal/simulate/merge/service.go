package merge

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// settleService does to a merged Service, in place, what the server does: it drops what only the type that it
// had may have, unless the chart asks for that, and gives its ports their defaults.
func settleService(merged, desired, live map[string]any) {
	spec := fieldpath.Get[map[string]any](merged, "spec")
	if !isService(merged) || spec == nil {
		return
	}
	var dropped []string
	if spec["type"] != "LoadBalancer" {
		dropped = append(dropped, "allocateLoadBalancerNodePorts", "healthCheckNodePort", "loadBalancerClass")
	}
	hasNodePorts := spec["type"] == "LoadBalancer" || spec["type"] == "NodePort"
	if !hasNodePorts && spec["externalIPs"] == nil {
		dropped = append(dropped, "externalTrafficPolicy")
	}
	for _, key := range dropped {
		if fieldpath.Get[any](desired, "spec", key) == nil {
			delete(spec, key)
		}
	}
	for _, item := range fieldpath.Get[[]any](spec, "ports") {
		port, isPort := item.(map[string]any)
		if !isPort {
			continue
		}
		if !hasNodePorts {
			delete(port, "nodePort")
		}
		// A port is known by its number, so under a new one it has no target to keep.
		isNew := portOf(live, port["port"]) == nil && Blank(portOf(desired, port["port"])["targetPort"])
		if isNew || Blank(port["targetPort"]) {
			port["targetPort"] = port["port"]
		}
		if Blank(port["protocol"]) {
			port["protocol"] = "TCP"
		}
	}
}

func portOf(service map[string]any, number any) map[string]any {
	for _, port := range fieldpath.Get[[]any](service, "spec", "ports") {
		if reflect.DeepEqual(fieldpath.Get[any](port, "port"), number) {
			return fieldpath.Get[map[string]any](port)
		}
	}
	return nil
}
