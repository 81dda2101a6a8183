package e2e

import "strings"

// Documents that several tests share.
const (
	configMap  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {colour: blue}}`
	extraMap   = `{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {size: small}}`
	service    = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: a, port: 80}]}}`
	claim      = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`
	gadget     = `{apiVersion: test.example.com/v1, kind: Gadget, metadata: {name: g}, spec: {colour: blue}}`
	widget     = `{apiVersion: @NS@.example.com/v1, kind: Widget, metadata: {name: w}, spec: {size: 1}}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", env: [{name: A, value: a}]}]}}}}`
	definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.@NS@.example.com},
  spec: {group: @NS@.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}}`
)

// edit replaces text in a document: old, new, old, new.
func edit(document string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(document)
}

// applyDefinition installs the CRD of widget, as an earlier release would.
const applyDefinition = "kubectl apply -f crd.yaml && kubectl wait --for condition=established -f crd.yaml"
