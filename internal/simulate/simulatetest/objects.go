package simulatetest

import "strings"

// Documents that tests start from.
const (
	ConfigMap  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {colour: blue}}`
	NodePort   = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: NodePort, selector: {app: web}, ports: [{port: 80, nodePort: 30001}]}}`
	Claim      = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: fast, resources: {requests: {storage: 1Gi}}}}`
	Gadget     = `{apiVersion: example.com/v1, kind: Gadget, metadata: {name: gadget}, spec: {size: 5}}`
	Job        = `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: {serviceAccountName: job}}}}`
	Role       = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: role}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [delete]}]}`
	Binding    = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: binding}, roleRef: {kind: Role, name: role}, subjects: [{kind: ServiceAccount, name: job}]}`
	Deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}},
  spec: {containers: [{name: web, image: "web:1", env: [{name: A, value: a}]}]}}}}`
	StatefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {replicas: 2, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Delete},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Gi}}}}]}}`
	Definition = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}]}}`
)

// Edit replaces text in a document: old, new, old, new.
func Edit(document string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(document)
}

// Annotated gives a document annotations, in YAML's flow style.
func Annotated(document, annotations string) string {
	return strings.Replace(document, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

// Hook makes a hook of a document, with these delete policies or the default one.
func Hook(document, events string, policies ...string) string {
	annotations := "helm.sh/hook: '" + events + "'"
	if len(policies) > 0 {
		annotations += ", helm.sh/hook-delete-policy: '" + strings.Join(policies, ",") + "'"
	}
	return Annotated(document, annotations)
}

// Quota is a live ResourceQuota.
func Quota(resource, hard, used string) string {
	limits := "hard: {" + resource + ": '" + hard + "'}"
	return `{apiVersion: v1, kind: ResourceQuota, metadata: {name: room}, spec: {` + limits + `}, status: {` + limits + `, used: {` + resource + `: '` + used + `'}}}`
}

// OfRelease gives a document the marks of a live object of the release shop/r.
func OfRelease(document string) string {
	marked := Annotated(document, "meta.helm.sh/release-name: r, meta.helm.sh/release-namespace: shop")
	return strings.Replace(marked, "metadata: {", "metadata: {labels: {app.kubernetes.io/managed-by: Helm}, ", 1)
}
