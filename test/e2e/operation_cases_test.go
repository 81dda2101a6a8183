package e2e

import "strings"

func documents(all ...string) []string { return all }

// hooked makes a hook of a document. The policy may be empty.
func hooked(document, events, policy string) string {
	annotations := "annotations: {helm.sh/hook: '" + events + "'"
	if policy != "" {
		annotations += ", helm.sh/hook-delete-policy: '" + policy + "'"
	}
	return strings.Replace(document, "metadata: {", "metadata: {"+annotations+"}, ", 1)
}

// quota stands in for the quota's controller too.
func quota(resource, hard, used string) string {
	return `kubectl create quota room --hard ` + resource + `=` + hard + `
kubectl patch quota room --subresource status -p '{"status":{"hard":{"` + resource + `":"` + hard + `"},"used":{"` + resource + `":"` + used + `"}}}'`
}

const (
	statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {serviceName: db, selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: @NS@, resources: {requests: {storage: 1Gi}}}}]}}`
	job          = `{apiVersion: batch/v1, kind: Job, metadata: {name: job}, spec: {template: {spec: {serviceAccountName: job, restartPolicy: Never, containers: [{name: c, image: c}]}}}}`
	pod          = `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: c, resources: {limits: {cpu: 600m}}}]}}`
	nodePort     = `{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {type: NodePort, ports: [{port: 80, nodePort: @PORT@}]}}`
	role         = `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: job}, rules: [{apiGroups: [apps], resources: [statefulsets], verbs: [delete]}]}`
	roleBinding  = `{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: job}, roleRef: {kind: Role, name: job}, subjects: [{kind: ServiceAccount, name: job}]}`
	storageClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: @NS@}, provisioner: none, allowVolumeExpansion: true}`
	otherSpace   = `{apiVersion: v1, kind: Namespace, metadata: {name: @NS@-b}}`
	// The webhook's Service does not exist, so the server fails it without making a connection.
	deadWebhook = `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: @NS@}, webhooks: [{name: dead.example.com,
  failurePolicy: Fail, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: none, namespace: @NS@}},
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: @NS@}}, rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: [gadgets]}]}]}`

	// finishJob does what the Job's pod and its controller would, with the pod's work in $1.
	finishJob = `finish() { until kubectl get job job; do sleep 0.1; done; eval "$1"; now=$(date -u +%FT%TZ)
kubectl patch job job --subresource status -p '{"status":{"startTime":"'$now'","completionTime":"'$now'","succeeded":1,
"conditions":[{"type":"SuccessCriteriaMet","status":"True"},{"type":"Complete","status":"True"}]}}'; } > /dev/null 2>&1
`
	bindClaim = `bind() { kubectl patch pvc "$1" --subresource status -p '{"status":{"phase":"Bound"}}'; }
`
)

func releaseCases() []operationCase {
	return []operationCase{
		{name: "terminating namespace", old: documents(configMap), new: documents(configMap), setup: "kubectl delete namespace $NS --wait=false; sleep 0.5", blockers: "rejected", says: "being terminated"},
		{name: "missing namespace", new: documents(configMap), command: "upgrade r new --install -n @NS@-b", blockers: "rejected", says: "create-namespace", fixable: true},
		{name: "created namespace", new: documents(configMap), command: "upgrade r new --install -n @NS@-b --create-namespace"},
		{name: "the chart makes the namespace too late", onlyHelm: 4, new: documents(otherSpace), command: "upgrade r new --install -n @NS@-b", blockers: "rejected"},
		{name: "both make the namespace", onlyHelm: 3, new: documents(otherSpace), command: "upgrade r new --install -n @NS@-b --create-namespace", blockers: "rejected"},
		{name: "both apply the namespace", onlyHelm: 4, new: documents(otherSpace), command: "upgrade r new --install -n @NS@-b --create-namespace"},
		{name: "invalid label", onlyHelm: 3, old: documents(configMap), new: documents(configMap), command: "upgrade r new --labels a=b/c", planFlags: "--dry-run=none", blockers: "rejected"},
		{name: "empty file of crds", new: documents(configMap), files: map[string]string{"new/crds/a.yaml": "# Later.\n"}, blockers: "rejected", says: "crds/a.yaml"},
		{
			name: "revision 10 is uninstalled", old: documents(configMap), new: documents(configMap), blockers: "release-state", fixable: true,
			setup: rewriteRecord("superseded", 9) + "\n" + rewriteRecord("deployed", 10) + "\nkubectl delete secret sh.helm.release.v1.r.v1; helm uninstall r --keep-history",
		},
		{name: "no room for the record", onlyHelm: 4, old: documents(configMap), new: documents(configMap), setup: quota("secrets", "1", "1"), blockers: "rejected"},
		{
			name: "pruning makes room for the record", onlyHelm: 4, old: documents(configMap), new: documents(configMap), command: "upgrade r new --history-max 2",
			setup: "helm upgrade r new\n" + quota("secrets", "2", "2"), warnings: "rejected", races: true,
		},
		{
			name: "unknown field in a list", onlyHelm: 3, blockers: "rejected",
			new: documents(`{apiVersion: v1, kind: List, items: [` + edit(service, "spec: {", "spec: {made: up, ") + `]}`),
		},
		{
			name: "value meets valueFrom", old: documents(deployment), blockers: "immutable-field", fixable: true,
			new:   documents(edit(deployment, "value: a}", "value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}")),
			setup: "kubectl set env deployment/web B=byhand",
		},
		{
			name: "value set over valueFrom", old: documents(edit(deployment, "value: a", "valueFrom: {fieldRef: {fieldPath: metadata.name}}")),
			new:   documents(edit(deployment, "value: a", "valueFrom: {fieldRef: {fieldPath: metadata.name}}")),
			setup: "kubectl set env deployment/web A=byhand", planFlags: "--dry-run=none", blockers: "immutable-field", fixable: true,
		},
		{
			name: "a patch that cannot be built", onlyHelm: 3, blockers: "rejected",
			old: documents(edit(service, "80", "53")), new: documents(edit(service, "port: 80}", "port: 53}, {name: b, port: 80}, {name: c, port: 53, protocol: UDP}")),
		},
		{name: "the server warns", onlyHelm: 3, new: documents(`{apiVersion: v1, kind: Endpoints, metadata: {name: e}}`), warnings: "api-warning", says: "deprecated"},
	}
}

func collisionCases() []operationCase {
	return []operationCase{
		{name: "a hook meets its first run", onlyHelm: 3, new: documents(hooked(configMap, "pre-install,post-install", "hook-failed")), blockers: "rejected", says: "own first run"},
		{name: "a hook is applied twice", onlyHelm: 4, new: documents(hooked(configMap, "pre-install,post-install", "hook-failed"))},
		{
			name: "two Jobs of one name are applied", onlyHelm: 4, blockers: "rejected", meanwhile: finishJob + "finish true &",
			new: documents(hooked(job, "pre-install", "hook-failed"), hooked(edit(job, "image: c", "image: d"), "post-install", "hook-failed")),
		},
		{name: "a hook is gone before its second run", onlyHelm: 3, new: documents(hooked(configMap, "pre-install,post-install", "hook-succeeded"))},
		{
			name: "two hooks of one name", onlyHelm: 3, blockers: "rejected",
			new: documents(hooked(configMap, "pre-install", "hook-succeeded"), hooked(edit(configMap, "blue", "red"), "pre-install", "hook-succeeded")),
		},
		{name: "a hook takes an object's name", onlyHelm: 3, old: documents(extraMap), new: documents(configMap, hooked(configMap, "pre-upgrade", "")), blockers: "rejected"},
		{name: "a custom resource is patched from itself", onlyHelm: 4, old: documents(extraMap), new: documents(gadget, gadget), command: "upgrade r new --server-side=false", blockers: "duplicate"},
		{name: "a hook gives the name back", onlyHelm: 3, new: documents(configMap, hooked(configMap, "pre-install", "hook-succeeded"))},
		{
			name: "a hook deletes what is immutable", old: documents(deployment),
			new: documents(edit(deployment, "app: web", "app: site"), hooked(deployment, "pre-upgrade", "before-hook-creation,hook-succeeded")),
		},
		{
			name: "a hook Job may clear the way", old: documents(statefulSet), warnings: "immutable-field", says: `volumeClaimTemplates\[0\].*the hook Job`,
			new:       documents(edit(statefulSet, "1Gi", "2Gi"), hooked(job, "pre-upgrade", ""), earlyHook(role), earlyHook(roleBinding)),
			meanwhile: finishJob + "finish 'kubectl --as system:serviceaccount:$NS:job delete statefulset db --wait=false' &",
		},
		{
			name: "a hook Job may not", onlyHelm: 4, old: documents(statefulSet), blockers: "immutable-field", meanwhile: finishJob + "finish true &",
			new: documents(edit(statefulSet, "1Gi", "2Gi"), hooked(job, "pre-upgrade", ""), earlyHook(edit(role, "delete", "get")), earlyHook(roleBinding)),
		},
		{
			name: "claims grow with their template", onlyHelm: 4, old: documents(statefulSet), new: documents(edit(statefulSet, "1Gi", "2Gi")), blockers: "immutable-field",
			files: map[string]string{"more.yaml": storageClass + "\n---\n" + edit(claim, "name: data", "name: data-db-0", "accessModes", "storageClassName: @NS@, accessModes")},
			setup: bindClaim + "kubectl create -f more.yaml; bind data-db-0",
			// No garbage collector takes the finalizer off a set whose pods are orphaned.
			meanwhile: `(until kubectl get statefulset db -o yaml | grep deletionTimestamp; do sleep 0.2; done; kubectl patch statefulset db -p '{"metadata":{"finalizers":null}}') > /dev/null 2>&1 &`,
			fixable:   true, after: "kubectl get pvc data-db-0 -o yaml | grep 'storage: 2Gi'",
		},
	}
}

func earlyHook(document string) string {
	return edit(hooked(document, "pre-upgrade", ""), "annotations: {", "annotations: {helm.sh/hook-weight: '-1', ")
}

func allocationCases() []operationCase {
	second := edit(nodePort, "name: a", "name: b")
	addressed := edit(service, "spec: {", "spec: {clusterIP: @ADDRESS@, ")
	balancer := edit(nodePort, "NodePort", "LoadBalancer")
	return []operationCase{
		{name: "one node port twice", old: documents(configMap), new: documents(nodePort, second), blockers: "rejected", says: "node port @PORT@"},
		{name: "a node port is given up first", old: documents(nodePort), new: documents(edit(nodePort, "@PORT@", "@PORT2@"), second)},
		{name: "a node port is given up too late", onlyHelm: 3, old: documents(second), new: documents(nodePort, edit(second, "@PORT@", "@PORT2@")), blockers: "rejected"},
		{
			name: "another Service changes first", onlyHelm: 4, old: documents(edit(service, "web", "a")), new: documents(edit(service, "web", "a", "80", "81"), second),
			files: map[string]string{"c.yaml": edit(nodePort, "name: a", "name: c")}, setup: "kubectl create -f c.yaml", blockers: "rejected",
		},
		{name: "an address's holder is deleted afterwards", old: documents(addressed), new: documents(edit(addressed, "web", "site")), blockers: "rejected", warnings: "renamed"},
		{
			name: "two load balancers", onlyHelm: 4, old: documents(configMap), new: documents(balancer, edit(balancer, "name: a", "name: b", "@PORT@", "@PORT2@")),
			setup: quota("services.loadbalancers", "1", "0"), blockers: "rejected", says: `services.loadbalancers\\":\\"2`,
		},
		{
			name: "two pods", onlyHelm: 3, old: documents(configMap), new: documents(pod, edit(pod, "name: p", "name: q")),
			setup: quota("requests.cpu", "1", "0"), blockers: "rejected", says: "1200m",
		},
		{
			name: "a claim grows beside a new one", onlyHelm: 3, first: "kubectl create -f class.yaml", files: map[string]string{"class.yaml": storageClass},
			old: documents(classedClaim("data", "1Gi")), new: documents(classedClaim("data", "2Gi"), classedClaim("more", "1Gi")),
			setup: bindClaim + "bind data\n" + quota("@NS@.storageclass.storage.k8s.io/requests.storage", "2Gi", "1Gi"), blockers: "rejected", says: "3Gi",
		},
		{
			name: "a quota just holds", onlyHelm: 4, old: documents(configMap), new: documents(configMap, extraMap, edit(extraMap, "extra", "third")),
			setup: quota("configmaps", "3", "1"),
		},
	}
}

func classedClaim(name, size string) string {
	return edit(claim, "name: data", "name: "+name, "1Gi", size, "accessModes", "storageClassName: @NS@, accessModes")
}

func earlierWriteCases() []operationCase {
	bounded := edit(definition, "{type: integer}", "{type: integer, maximum: 3}")
	restricted := edit(otherSpace, "-b}", "-b, labels: {pod-security.kubernetes.io/enforce: restricted}}")
	podThere := edit(pod, "name: p", "name: p, namespace: @NS@-b")
	converted := edit(definition, "versions: [", "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: none, namespace: @NS@}}}},\n"+
		"versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}, ", "name: v1, served: true, storage: true", "name: v1, served: true, storage: false")
	breakConversion := "kubectl apply -f converted.yaml\n" +
		"until ! kubectl get widgets.v1.$NS.example.com w; do sleep 0.1; done"
	storedAsV2 := edit(converted, "strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: none, namespace: @NS@}}}", "strategy: None")
	conversion := map[string]string{"crd.yaml": storedAsV2, "converted.yaml": converted}
	return []operationCase{
		{name: "a new webhook has no server", onlyHelm: 4, new: documents(hooked(deadWebhook, "pre-install", ""), gadget), warnings: "rejected", says: "does not exist", races: true},
		{
			name: "a new webhook has no server, and time passes", onlyHelm: 3, new: documents(hooked(deadWebhook, "pre-install", ""), hooked(job, "post-install", ""),
				edit(hooked(gadget, "post-install", ""), "annotations: {", "annotations: {helm.sh/hook-weight: '1', ")),
			blockers: "rejected", meanwhile: finishJob + "finish true &",
		},
		{name: "a new webhook is about other things", onlyHelm: 4, new: documents(hooked(deadWebhook, "pre-install", ""), configMap)},
		{
			name: "a dead webhook is ignored first", onlyHelm: 4, old: documents(hooked(deadWebhook, "pre-install", "")), warnings: "rejected", races: true,
			new: documents(hooked(edit(deadWebhook, "Fail", "Ignore"), "pre-upgrade", ""), gadget),
		},
		{
			name: "a dead webhook only gets a label", onlyHelm: 3, old: documents(hooked(deadWebhook, "pre-install", "")), blockers: "rejected", meanwhile: finishJob + "finish true &",
			new: documents(earlyHook(edit(deadWebhook, "{name: @NS@}", "{name: @NS@, labels: {a: b}}")), hooked(job, "pre-upgrade", ""), gadget),
		},
		{
			name: "a CRD narrows", onlyHelm: 3, old: documents(definition), new: documents(bounded, edit(widget, "size: 1", "size: 5")),
			setup: "kubectl wait --for condition=established -f crd.yaml", warnings: "crd-breaking schema", races: true,
		},
		{
			name: "a CRD changes, and still refuses", old: documents(bounded), new: documents(edit(bounded, "maximum: 3", "maximum: 4"), edit(widget, "size: 1", "size: 5")),
			setup: "kubectl wait --for condition=established -f crd.yaml", blockers: "rejected",
		},
		{name: "a CRD of crds refuses", onlyHelm: 4, new: documents(edit(widget, "size: 1", "size: 5")), files: map[string]string{"new/crds/a.yaml": bounded}, blockers: "rejected"},
		{
			name: "a CRD stops serving a version", onlyHelm: 3, old: documents(definition), new: documents(edit(definition, "served: true", "served: false"), widget),
			setup: "kubectl wait --for condition=established -f crd.yaml", warnings: "crd-breaking rejected", says: "no longer serves", races: true,
		},
		{name: "a new namespace is restricted", onlyHelm: 3, new: documents(restricted, podThere), blockers: "rejected", says: "PodSecurity"},
		{name: "a namespace turns restricted", onlyHelm: 4, old: documents(otherSpace), new: documents(restricted, podThere), warnings: "rejected", races: true},
		{
			name: "a class allows growth first", onlyHelm: 4, old: documents(edit(storageClass, "true", "false"), classedClaim("data", "1Gi")),
			new: documents(storageClass, classedClaim("data", "2Gi")), setup: bindClaim + "bind data", warnings: "rejected", races: true,
		},
		{
			name: "what leaves cannot be converted", first: applyDefinition, files: conversion, old: documents(configMap, widget), new: documents(configMap),
			setup: breakConversion, warnings: "orphan", after: "kubectl delete -f crd.yaml --wait=false",
		},
		{
			name: "what stays cannot be converted", onlyHelm: 3, first: applyDefinition, files: conversion, old: documents(widget), new: documents(widget),
			setup: breakConversion, blockers: "rejected", after: "kubectl delete -f crd.yaml --wait=false",
		},
	}
}

// mayOnly gives the user @NS@ these rights, each as "VERBS RESOURCES", and the right to list the records.
func mayOnly(rights ...string) string {
	script := "i=0\nmay() { i=$((i+1)); kubectl create role r$i --verb $1 --resource $2; kubectl create rolebinding r$i --role r$i --user $NS; }\nmay list secrets\n"
	for _, right := range rights {
		script += "may " + right + "\n"
	}
	return script
}

func permissionCases() []operationCase {
	const upgrade, check, records = "upgrade r new --install --kube-as-user @NS@", "--check-permissions", "create,update secrets"
	changed := edit(configMap, "blue", "red")
	return []operationCase{
		{name: "just enough", old: documents(configMap), new: documents(changed), setup: mayOnly(records, "get,patch configmaps"), command: upgrade, planFlags: check},
		{
			name: "nothing but the records' list", old: documents(configMap, service), setup: mayOnly(), command: upgrade + " --history-max 1", planFlags: check,
			new:      documents(changed, service, extraMap, hooked(edit(extraMap, "extra", "hook"), "pre-upgrade", "before-hook-creation,hook-succeeded")),
			blockers: "forbidden", says: "configmaps in @NS@", fixable: true,
		},
		{
			name: "a whole install", new: documents(configMap), files: map[string]string{"new/crds/a.yaml": definition}, planFlags: check, blockers: "forbidden", fixable: true,
			setup:   "kubectl create clusterrole $NS --verb list --resource secrets; kubectl create clusterrolebinding $NS --clusterrole $NS --user $NS",
			command: upgrade + " -n @NS@-b --create-namespace", first: "command kubectl create namespace $NS-b",
		},
		{name: "a hook need not be watched", onlyHelm: 3, new: documents(hooked(configMap, "pre-install", "hook-failed")), setup: mayOnly(records, "create configmaps"), command: upgrade, planFlags: check},
		{name: "Helm 4 lists every hook", onlyHelm: 4, new: documents(hooked(configMap, "pre-install", "hook-failed")), setup: mayOnly(records, "create,patch configmaps"), command: upgrade, planFlags: check, blockers: "forbidden"},
		{name: "Helm 3 leaves what it may not delete", onlyHelm: 3, old: documents(configMap), new: documents(), setup: mayOnly(records, "get configmaps"), command: upgrade, planFlags: check, warnings: "forbidden"},
		{name: "Helm 4 must delete", onlyHelm: 4, old: documents(configMap), new: documents(), setup: mayOnly(records, "get configmaps"), command: upgrade, planFlags: check, blockers: "forbidden"},
		{name: "the deployer may not grant", new: documents(role), setup: mayOnly(records, "get,create,patch roles"), command: upgrade, planFlags: check, blockers: "forbidden", says: "escalate", fixable: true},
		{name: "the planner may not grant", onlyHelm: 3, new: documents(role), setup: mayOnly("get,create roles"), planFlags: "--kube-as-user @NS@", says: "may not grant"},
		{
			name: "an uninstall", old: documents(configMap), setup: mayOnly(records), command: "uninstall r --kube-as-user @NS@", planFlags: check, blockers: "forbidden", fixable: true,
		},
	}
}

func undoCases() []operationCase {
	const rollback, upgraded = "rollback r 1", "helm upgrade r new\n"
	kept := "kubectl annotate configmap extra helm.sh/resource-policy=keep\n" + upgraded
	leftover := hooked(extraMap, "pre-delete", "hook-succeeded")
	return []operationCase{
		{name: "rollback is refused", old: documents(configMap), new: documents(edit(configMap, "data: {colour: blue}", "immutable: true")), setup: upgraded, command: rollback, blockers: "immutable-field", fixable: true},
		{name: "rollback meets what was kept", onlyHelm: 3, old: documents(configMap, extraMap), new: documents(configMap), setup: kept, command: rollback, blockers: "rejected", fixable: true},
		{name: "rollback deletes a claim", onlyHelm: 4, old: documents(configMap), new: documents(configMap, claim), setup: upgraded, command: rollback, warnings: "data-loss"},
		{
			name: "rollback to a failed revision", onlyHelm: 4, old: documents(configMap), new: documents(configMap), command: "rollback r",
			setup: rewriteRecord("failed", 2) + "\n" + upgraded, warnings: "release-state", says: "Revision 2",
		},
		{
			name: "rollback to a kind that is gone", onlyHelm: 3, first: applyDefinition, old: documents(configMap, widget), new: documents(configMap),
			setup: upgraded + "kubectl delete -f crd.yaml", command: rollback, blockers: "stored-api-removed",
		},
		{name: "uninstall meets a leftover hook", onlyHelm: 3, old: documents(leftover), setup: "kubectl create configmap extra", command: "uninstall r", blockers: "rejected", fixable: true},
		{name: "uninstall applies over it", onlyHelm: 4, old: documents(leftover), setup: "kubectl create configmap extra", command: "uninstall r", planFlags: "--three-way-merge"},
		{
			name: "uninstall reads no policy in a list", command: "uninstall r", warnings: "data-loss", after: "kubectl get pvc data -o yaml | grep deletionTimestamp",
			old: documents(`{apiVersion: v1, kind: List, metadata: {name: all}, items: [` + edit(claim, "data}", "data, annotations: {helm.sh/resource-policy: keep}}") + `]}`),
		},
		{
			name: "a claim is still terminating", onlyHelm: 4, old: documents(claim), new: documents(claim), setup: "helm uninstall r", warnings: "data-loss", says: "being deleted already",
		},
	}
}
