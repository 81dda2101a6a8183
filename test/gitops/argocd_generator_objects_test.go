package gitops

import (
	"fmt"
	"strings"
)

// argoObject is one of a generated Application.
type argoObject struct {
	kind, name string
	// version goes into a field that may change, and frozen into one that may not. A Job has only those.
	version, frozen, replicas int
	// hasExtra adds a key, a variable or a port. isRandom has a chart draw the value of a Secret.
	hasExtra, isRandom bool
	wave               int
	// option is the value of its sync options, and hook its annotations as a hook.
	option, hook string
}

func (o argoObject) manifest() string {
	annotations := []string{"example.com/kind: " + o.kind}
	if o.wave != 0 {
		annotations = append(annotations, fmt.Sprintf("argocd.argoproj.io/sync-wave: '%d'", o.wave))
	}
	if o.option != "" {
		annotations = append(annotations, "argocd.argoproj.io/sync-options: '"+o.option+"'")
	}
	if o.hook != "" {
		annotations = append(annotations, o.hook)
	}
	apiVersion, body := o.body()
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n  labels: {version: v%d}\n  annotations: {%s}\n%s\n",
		apiVersion, o.kind, o.name, o.version, strings.Join(annotations, ", "), body)
}

func (o argoObject) body() (apiVersion, body string) {
	extra := func(text string) string { return map[bool]string{true: text}[o.hasExtra] }
	container := fmt.Sprintf("containers: [{name: main, image: 'example.com/main:%d', env: [{name: A, value: a}%s]}]", o.version, extra(", {name: B, value: b}"))
	pods := fmt.Sprintf("replicas: %d, selector: {matchLabels: {app: %s-%d}}, template: {metadata: {labels: {app: %[2]s-%[3]d}}, spec: {%s}}", o.replicas+1, o.name, o.frozen, container)
	switch o.kind {
	case "Secret":
		value := fmt.Sprintf("c2VjcmV%d", o.version)
		if o.isRandom {
			value = "{{ randAlphaNum 12 | b64enc }}"
		}
		return "v1", fmt.Sprintf("type: example.com/type-%d\ndata:\n  password: %s%s", o.frozen, value, extra("\n  other: b3RoZXI="))
	case "Service":
		return "v1", fmt.Sprintf("spec: {selector: {app: other}, ports: [{name: main, port: %d}%s]}", 80+o.version, extra(", {name: other, port: 90}"))
	case "PersistentVolumeClaim":
		return "v1", fmt.Sprintf("spec: {storageClassName: class-%d, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}", o.frozen)
	case "Job":
		return "batch/v1", fmt.Sprintf("spec: {template: {spec: {restartPolicy: Never, %s}}}", container)
	case "Deployment":
		return "apps/v1", "spec: {" + pods + "}"
	case "StatefulSet":
		return "apps/v1", "spec: {serviceName: " + o.name + ", " + pods + "}"
	}
	return "v1", fmt.Sprintf("data: {version: '%d'%s}", o.version, extra(", other: value"))
}
