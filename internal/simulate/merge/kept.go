package merge

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// podSpecPath returns where a built-in workload has the template of its pods, or nil.
func podSpecPath(object map[string]any) fieldpath.Path {
	spec := fieldpath.Path{}.Key("spec")
	switch {
	case object["apiVersion"] == "batch/v1" && object["kind"] == "CronJob":
		return spec.Key("jobTemplate").Key("spec").Key("template").Key("spec")
	case object["apiVersion"] == "batch/v1", object["apiVersion"] == "apps/v1", object["kind"] == "ReplicationController":
		return spec.Key("template").Key("spec")
	}
	return nil
}

func podSpecOf(object map[string]any) map[string]any {
	if path := podSpecPath(object); path != nil {
		return fieldpath.Get[map[string]any](path.Get(object))
	}
	return nil
}

// accountOf returns that of a workload's pods. The server has two fields for it, and fills each from the other, so a write
// that takes out only one changes nothing.
func accountOf(workload map[string]any) string {
	pod := podSpecOf(workload)
	return cmp.Or(fieldpath.Get[string](pod, "serviceAccountName"), fieldpath.Get[string](pod, "serviceAccount"))
}

// settleAccount sets both fields in place.
func settleAccount(workload map[string]any, account string) {
	pod := podSpecOf(workload)
	for _, key := range []string{"serviceAccountName", "serviceAccount"} {
		if delete(pod, key); account != "" {
			pod[key] = account
		}
	}
}

func isService(object map[string]any) bool {
	return object["kind"] == "Service" && object["apiVersion"] == "v1"
}

// keepAllocated gives an updated Service, in place, the addresses and ports that it has left out and still needs.
func keepAllocated(service, live map[string]any) {
	spec, was := fieldpath.Get[map[string]any](service, "spec"), fieldpath.Get[map[string]any](live, "spec")
	if !isService(service) || spec == nil || spec["type"] == "ExternalName" {
		return
	}
	kept := []string{"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"}
	if spec["type"] == "LoadBalancer" && spec["externalTrafficPolicy"] == "Local" {
		kept = append(kept, "healthCheckNodePort")
	}
	for _, key := range kept {
		if Blank(spec[key]) && !Blank(was[key]) {
			spec[key] = was[key]
		}
	}
	if spec["type"] != "LoadBalancer" && spec["type"] != "NodePort" {
		return
	}
	ports := fieldpath.Get[[]any](spec, "ports")
	for _, old := range fieldpath.Get[[]any](was, "ports") {
		same := func(key string) func(any) bool {
			return func(port any) bool {
				return reflect.DeepEqual(fieldpath.Get[any](port, key), fieldpath.Get[any](old, key))
			}
		}
		// A port keeps its number by its name, unless another port asks for that number.
		i := slices.IndexFunc(ports, same("name"))
		if i < 0 || Blank(fieldpath.Get[any](old, "nodePort")) || slices.ContainsFunc(ports, same("nodePort")) {
			continue
		}
		if port := fieldpath.Get[map[string]any](ports[i]); port != nil && Blank(port["nodePort"]) {
			port["nodePort"] = fieldpath.Get[any](old, "nodePort")
		}
	}
}

// KeptField is one that an update is to take out or change, and that the server leaves at this value.
type KeptField struct {
	Path  fieldpath.Path
	Value any
}

// IsAccount reports whether it names the ServiceAccount of a workload's pods.
func (k KeptField) IsAccount() bool { return k.Path[len(k.Path)-1].Key == "serviceAccountName" }

// KeptFields returns those of the stored manifest. after is the merged object, or nil if there is none.
func (method Method) KeptFields(stored, desired, after map[string]any) (kept []KeptField) {
	if account := accountOf(stored); account != "" && account != "default" && account != accountOf(desired) {
		if after == nil && method.keepsAccount(podSpecOf(stored), podSpecOf(desired)) || accountOf(after) == account {
			kept = append(kept, KeptField{Path: podSpecPath(stored).Key("serviceAccountName"), Value: account})
		}
	}
	if !isService(desired) {
		return kept
	}
	asked := Canonical(desired)
	allocated := Canonical(desired)
	keepAllocated(allocated, Canonical(stored))
	for _, d := range fieldpath.Compare(asked, allocated) {
		isDefault := d.After == "SingleStack" || d.Path[1].Key == "ipFamilies"
		if !isDefault && (after == nil || reflect.DeepEqual(d.Path.Get(after), d.After)) {
			kept = append(kept, KeptField{Path: d.Path, Value: d.After})
		}
	}
	return kept
}

// keepsAccount reports whether the write leaves one of the two fields in the spec of a pod, and so brings back the old account.
func (method Method) keepsAccount(stored, desired map[string]any) bool {
	leaves := func(key string) bool {
		_, inStored := stored[key]
		_, inDesired := desired[key]
		return !inStored && !inDesired
	}
	// A replace sends no more than the manifest. The first apply after patches takes out all that those have left.
	if method.Replace || method.Migrate {
		return false
	}
	return leaves("serviceAccountName") || leaves("serviceAccount") && Blank(desired["serviceAccountName"])
}
