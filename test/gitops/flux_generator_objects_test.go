package gitops

import (
	"fmt"
	"maps"
	"strings"
)

// textOf returns an object of the fleet. Its variants go from harmless, over immutable, to invalid.
func (f *fleet) textOf(o *plainObject) string {
	annotations := ""
	if o.mark != "" {
		annotations = "{kustomize.toolkit.fluxcd.io/" + o.mark + "}"
	}
	variant := func(texts ...string) string { return texts[o.variant] }
	object := fields{"apiVersion": "v1", "kind": o.kind, "metadata": fields{"name": o.name, "namespace": "'@NAME@'", "annotations": annotations}.String()}
	pod := func(label, image, more string) string {
		return "template: {metadata: {labels: {app: " + label + "}}, spec: {containers: [{name: c, image: '" + image + "'}]" + more + "}}"
	}
	switch o.kind {
	case "ConfigMap":
		object["data"] = variant("{colour: '${colour:=none}'}", "{colour: black}", "{colour: '${colour}'}", "{'a b': c}")
	case "Secret":
		object["stringData"], object["type"] = variant("{a: one, b: two}", "{a: one}", "{a: other}", "{a: one}"), variant("", "", "", "example.com/own")
	case "PersistentVolumeClaim":
		object["metadata"] = strings.Replace(object["metadata"], "{", variant("{", "{labels: {tier: gold}, ", "{", "{"), 1)
		object["spec"] = "{resources: {requests: {storage: 1Gi}}, accessModes: " +
			variant("[ReadWriteOnce]", "[ReadWriteOnce]", "[ReadWriteMany]", "[ReadWriteOne]") + "}"
	case "Service":
		object["spec"] = "{ports: [{port: " + variant("80}]", "81}]", "80}], clusterIP: None", "0}]") + "}"
	case "Deployment":
		label := variant("plain", "plain", "other", "plain")
		object["apiVersion"] = "apps/v1"
		object["spec"] = "{selector: {matchLabels: {app: " + label + "}}, " + pod(label, variant("c:1", "c:2", "c:1", "c:1"), "") + variant("", "", "", ", strategy: {type: Recreate}") + "}"
	case "Job":
		object["apiVersion"] = "batch/v1"
		object["spec"] = "{" + pod("job", variant("c:1", "c:1", "c:2", "c:1"), ", restartPolicy: "+variant("Never", "Never", "Never", "Always")) + variant("", ", backoffLimit: 2", "", "") + "}"
	case "CustomResourceDefinition":
		object["apiVersion"], object["kind"] = "'@NAME@.example.com/v1'", "Gadget"
		object["spec"] = variant("{field0: a}", "{field1: a}", "{field2: 1}", "{other: a}")
		return definitionOf("Gadget", o.variant, annotations) + "\n---\n" + object.String()
	case "HelmRelease":
		spec := maps.Clone(f.spec)
		spec["values"] = f.values.String()
		object["apiVersion"], object["spec"] = "helm.toolkit.fluxcd.io/v2", spec.String()
	}
	return object.String()
}

func definitionOf(kind string, field int, annotations string) string {
	plural := strings.ToLower(kind) + "s"
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: %s,
  spec: {group: '@NAME@.example.com', scope: Namespaced, names: {kind: %s, plural: %s}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: string}, field%d: {type: string}}}}}}}]}}`,
		fields{"name": plural + ".@NAME@.example.com", "annotations": annotations}, kind, plural, field)
}

const webTemplates = `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: {{ .Values.selector }}}}
  template:
    metadata: {labels: {app: {{ .Values.selector }}, chart: {{ .Chart.Version | replace "+" "_" | quote }}}}
    spec: {containers: [{name: c, image: "c:1"}]}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
  annotations:
data: {colour: {{ .Values.colour }}}
{{- if .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: {{ .Release.Name }}}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
`

func extraTemplates() []string {
	const plain, hook = "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}\n", "{apiVersion: v1, kind: ConfigMap, metadata: {name: extra, annotations: {helm.sh/hook: pre-upgrade}}}\n"
	return []string{plain, plain, hook, plain + "---\n" + hook}
}
