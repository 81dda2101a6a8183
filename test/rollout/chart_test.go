package rollout

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// chart is one side of a scenario. The zero value of a field leaves it out of the manifest.
type chart struct {
	Workloads []workload
	Services  []service
	Config    config
	// HookAccount makes the pods' ServiceAccount a hook, which Helm makes anew with each upgrade unless it runs OnlyAtInstall.
	HookAccount, OnlyAtInstall bool
}

type workload struct {
	Kind, Name string
	// App and Version are labels of its pods, and App alone is its selector.
	App, Version string
	Image        int
	Replicas     *int
	// Strategy is the strategy or updateStrategy.
	Strategy fields
	Parallel bool

	PortName           string
	Port               int
	HostPort, OneANode bool
	CPU, Disk          string
	Tolerates          bool

	// Claim is the access mode of a claim of the chart, or with ClaimEach of one for each pod.
	Claim                string
	ClaimEach, Unmounted bool
	// Reads says how it gets the configuration from the object named ReadsFrom. Checksum restarts it when that changes.
	Reads     reading
	ReadsFrom string
	Checksum  bool
	// Budget is the spec of its PodDisruptionBudget, but for the selector.
	Budget fields
}

type reading string

const (
	oneVariable  reading = "variable"
	allVariables reading = "envFrom"
	oneFile      reading = "subPath"
	allFiles     reading = "volume"
)

type service struct {
	Name, Type string
	Selector   map[string]string
	// Target is the name or the number behind port 80. SecondPort adds another with the same target.
	Target     any
	SecondPort bool
}

// config is a ConfigMap or a Secret. A pod that reads one key reads Colour.
type config struct{ Kind, Name, Colour, Size string }

type fields = map[string]any

// with sets the field if the condition holds.
func with(object fields, holds bool, key string, value any) fields {
	if holds {
		object[key] = value
	}
	return object
}

func object(apiVersion, kind, name string, spec fields) fields {
	return with(fields{"apiVersion": apiVersion, "kind": kind, "metadata": fields{"name": name}}, spec != nil, "spec", spec)
}

// documents returns the chart's objects, one a line.
func (c chart) documents() (documents []string) {
	objects := []fields{c.Config.object()}
	if c.HookAccount {
		account := object("v1", "ServiceAccount", "runner", nil)
		events := map[bool]string{true: "pre-install", false: "pre-install,pre-upgrade"}[c.OnlyAtInstall]
		account["metadata"] = fields{"name": "runner", "annotations": fields{"helm.sh/hook": events}}
		objects = append(objects, account)
	}
	for _, w := range c.Workloads {
		objects = append(objects, w.objects(c)...)
	}
	for _, s := range c.Services {
		ports := []fields{{"name": "main", "port": 80, "targetPort": s.Target}}
		if s.SecondPort {
			ports = append(ports, fields{"name": "second", "port": 81, "targetPort": s.Target})
		}
		objects = append(objects, object("v1", "Service", s.Name, with(fields{"selector": s.Selector, "ports": ports}, s.Type != "", "type", s.Type)))
	}
	for _, o := range objects {
		text, _ := json.Marshal(o) // Maps of texts and numbers always encode.
		// Two workloads may share a claim.
		if !slices.Contains(documents, string(text)) {
			documents = append(documents, string(text))
		}
	}
	return documents
}

func (c config) object() fields {
	key := map[string]string{"ConfigMap": "data", "Secret": "stringData"}[c.Kind]
	return with(object("v1", c.Kind, c.Name, nil), true, key, fields{"colour": c.Colour, "size": c.Size})
}

func (w workload) id() string { return w.Kind + "/" + w.Name }

// The claim and the budget are named after the port, which no edit of these changes, so that they outlast a rename.
func (w workload) claimName() string  { return fmt.Sprint("data-", w.Port) }
func (w workload) budgetName() string { return fmt.Sprint("budget-", w.Port) }

func (w workload) objects(c chart) (objects []fields) {
	selector := fields{"matchLabels": fields{"app": w.App}}
	spec := with(fields{"selector": selector, "template": w.template(c)}, w.Replicas != nil, "replicas", w.Replicas)
	with(spec, w.Strategy != nil && w.Kind == deployment, "strategy", w.Strategy)
	with(spec, w.Strategy != nil && w.Kind != deployment, "updateStrategy", w.Strategy)
	with(spec, w.Kind == statefulSet, "serviceName", "headless")
	with(spec, w.Parallel, "podManagementPolicy", "Parallel")
	claim := fields{"accessModes": []string{w.Claim}, "resources": fields{"requests": fields{"storage": "1Gi"}}}
	if w.ClaimEach {
		spec["volumeClaimTemplates"] = []fields{{"metadata": fields{"name": "data"}, "spec": claim}}
	} else if w.Claim != "" {
		objects = append(objects, object("v1", "PersistentVolumeClaim", w.claimName(), claim))
	}
	if w.Budget != nil {
		objects = append(objects, object("policy/v1", "PodDisruptionBudget", w.budgetName(), with(copyOf(w.Budget), true, "selector", selector)))
	}
	return append(objects, object("apps/v1", w.Kind, w.Name, spec))
}

func (w workload) template(c chart) fields {
	container := fields{
		"name": "main", "image": fmt.Sprint("app:1.", w.Image), "resources": fields{"requests": fields{"cpu": w.CPU}},
		"ports": []fields{with(fields{"name": w.PortName, "containerPort": w.Port}, w.HostPort, "hostPort", w.Port)},
	}
	var volumes, mounts []fields
	if w.Claim != "" && !w.Unmounted {
		mounts = append(mounts, fields{"name": "data", "mountPath": "/data"})
		if !w.ClaimEach {
			volumes = append(volumes, fields{"name": "data", "persistentVolumeClaim": fields{"claimName": w.claimName()}})
		}
	}
	source := strings.ToLower(c.Config.Kind[:1]) + c.Config.Kind[1:]
	switch w.Reads {
	case oneVariable:
		container["env"] = []fields{{"name": "COLOUR", "valueFrom": fields{source + "KeyRef": fields{"name": w.ReadsFrom, "key": "colour"}}}}
	case allVariables:
		container["envFrom"] = []fields{{source + "Ref": fields{"name": w.ReadsFrom}}}
	case oneFile, allFiles:
		nameKey := map[string]string{"configMap": "name", "secret": "secretName"}[source]
		volumes = append(volumes, fields{"name": "config", source: fields{nameKey: w.ReadsFrom}})
		mounts = append(mounts, with(fields{"name": "config", "mountPath": "/etc/app"}, w.Reads == oneFile, "subPath", "colour"))
	}
	pod := fields{
		"containers":   []fields{with(container, mounts != nil, "volumeMounts", mounts)},
		"nodeSelector": with(fields{poolLabel: "{{ .Release.Namespace }}"}, w.Disk != "", "disk", w.Disk),
	}
	apart := []fields{{"topologyKey": "kubernetes.io/hostname", "labelSelector": fields{"matchLabels": fields{"app": w.App}}}}
	with(pod, w.OneANode, "affinity", fields{"podAntiAffinity": fields{"requiredDuringSchedulingIgnoredDuringExecution": apart}})
	with(pod, w.Tolerates, "tolerations", []fields{{"key": "reserved", "operator": "Exists"}})
	with(pod, volumes != nil, "volumes", volumes)
	with(pod, c.HookAccount, "serviceAccountName", "runner")
	metadata := fields{"labels": fields{"app": w.App, "version": w.Version, "part-of": "shop"}}
	with(metadata, w.Checksum, "annotations", fields{"checksum/config": fmt.Sprint(len(c.Config.Colour), "-", len(c.Config.Size))})
	return fields{"metadata": metadata, "spec": pod}
}

func (c chart) workload(id string) *workload {
	return find(c.Workloads, func(w workload) bool { return w.id() == id })
}

func (c chart) onPort(port int) *workload {
	return find(c.Workloads, func(w workload) bool { return w.Port == port })
}

func (c chart) withBudget(name string) *workload {
	return find(c.Workloads, func(w workload) bool { return w.budgetName() == name })
}

func (c chart) service(name string) *service {
	return find(c.Services, func(s service) bool { return s.Name == name })
}

// find returns the item in its place, or else a blank one.
func find[T any](items []T, is func(T) bool) *T {
	if i := slices.IndexFunc(items, is); i >= 0 {
		return &items[i]
	}
	return new(T)
}

// copyOf returns a value that shares nothing with the given one.
func copyOf[T any](value T) (copied T) {
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &copied) // It reads what was just written.
	return copied
}
