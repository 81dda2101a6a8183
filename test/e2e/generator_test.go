package e2e

import (
	"maps"
	"math/rand/v2"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// species is a kind of object whose every variation is a choice of small numbers.
type species struct {
	resource schema.GroupVersionResource
	kind     string
	// grow returns the object but for its kind and name.
	grow func(g *genes) tree
}

type tree = map[string]any

// genes are the choices that make one object. Choices are made on first use, and kept.
type genes struct {
	random  *rand.Rand
	choices []int
	next    int
	// nodePorts are those that the objects of one case compete for.
	nodePorts []any
}

// pick chooses one of the options; the earlier ones more often.
func (g *genes) pick(options ...any) any {
	if g.next == len(g.choices) {
		g.choices = append(g.choices, g.random.IntN(1000))
	}
	share := float64(g.choices[g.next]) / 1000
	g.next++
	return options[int(share*share*float64(len(options)))]
}

// rarely is for what Helm or the server may refuse.
func (g *genes) rarely(usual, odd any) any {
	return g.pick(append(slices.Repeat([]any{usual}, 11), odd)...)
}

func (g *genes) mutated(changes int) *genes {
	other := &genes{random: g.random, choices: slices.Clone(g.choices), nodePorts: g.nodePorts}
	for range changes {
		other.choices[g.random.IntN(len(other.choices))] = g.random.IntN(1000)
	}
	return other
}

// absent leaves a field or an item out, where nil writes null.
type absent struct{}

func pruned(value any) any {
	switch value := value.(type) {
	case tree:
		fields := tree{}
		for key, inner := range value {
			if inner != (absent{}) {
				fields[key] = pruned(inner)
			}
		}
		return fields
	case []any:
		items := []any{}
		for _, item := range value {
			if item != (absent{}) {
				items = append(items, pruned(item))
			}
		}
		return items
	}
	return value
}

func (s species) object(name string, g *genes) tree {
	g.next = 0
	object := s.grow(g)
	annotations := tree{"note": g.pick(absent{}, "a", "b")}
	maps.Copy(annotations, fieldpath.Get[tree](object, "metadata", "annotations"))
	object["metadata"] = tree{"name": name, "annotations": annotations, "labels": g.pick(absent{}, tree{"tier": "a"}, tree{"tier": "b", "team": "c"}, tree{}, nil)}
	if object["kind"] = s.kind; object["apiVersion"] == nil {
		object["apiVersion"] = s.resource.GroupVersion().String()
	}
	return fieldpath.Get[tree](pruned(object))
}

func allSpecies() []species {
	resource := func(group, name string) schema.GroupVersionResource {
		return schema.GroupVersionResource{Group: group, Version: "v1", Resource: name}
	}
	gadget, deployment := species{resource("test.example.com", "gadgets"), "Gadget", growGadget}, species{resource("apps", "deployments"), "Deployment", growDeployment}
	return []species{
		gadget, gadget, deployment, deployment,
		{resource("", "services"), "Service", growService},
		{resource("", "services"), "Service", growNodePort},
		{resource("", "configmaps"), "ConfigMap", func(g *genes) tree {
			return tree{"immutable": g.rarely(absent{}, true), "data": tree{"a": g.pick("1", "2", absent{}), "b": g.pick(absent{}, "x\ny\n", "")}}
		}},
		hookSpecies(),
		{resource("", "secrets"), "Secret", func(g *genes) tree {
			return tree{
				"type": g.rarely(absent{}, "example.com/other"), "data": tree{"a": g.pick("MQ==", "Mg==", absent{})},
				"stringData": g.pick(absent{}, tree{"b": "one"}, tree{"b": "two", "c": "three"}, tree{"a": "over"}),
			}
		}},
		{resource("", "persistentvolumeclaims"), "PersistentVolumeClaim", func(g *genes) tree {
			return tree{
				"metadata": tree{"annotations": tree{"helm.sh/resource-policy": g.pick(absent{}, "keep")}},
				"spec":     tree{"accessModes": []any{g.rarely("ReadWriteOnce", "ReadWriteMany")}, "resources": tree{"requests": tree{"storage": g.pick("1Gi", "1024Mi")}}},
			}
		}},
		{resource("rbac.authorization.k8s.io", "roles"), "Role", func(g *genes) tree {
			rule := func(resource string) any {
				return g.pick(tree{"apiGroups": []any{""}, "resources": []any{resource}, "verbs": g.pick([]any{"get"}, []any{"get", "list"})}, absent{})
			}
			return tree{"rules": []any{rule("pods"), rule("secrets")}}
		}},
		{resource("networking.k8s.io", "networkpolicies"), "NetworkPolicy", func(g *genes) tree {
			ports := []any{tree{"port": g.pick(80, 443), "protocol": g.pick(absent{}, "UDP")}}
			return tree{"spec": tree{"podSelector": g.pick(tree{}, tree{"matchLabels": tree{"app": "web"}}), "ingress": g.pick([]any{tree{"ports": ports}}, []any{}, absent{})}}
		}},
		{schema.GroupVersionResource{Group: "autoscaling", Version: "v2", Resource: "horizontalpodautoscalers"}, "HorizontalPodAutoscaler", func(g *genes) tree {
			return tree{"apiVersion": g.pick("autoscaling/v1", "autoscaling/v2"), "spec": tree{
				"scaleTargetRef": tree{"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
				"maxReplicas":    g.pick(3, 4), "minReplicas": g.pick(absent{}, 2),
			}}
		}},
	}
}

func hookSpecies() species {
	return species{schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, "ConfigMap", func(g *genes) tree {
		return tree{"data": tree{"step": g.pick("1", "2", absent{})}, "metadata": tree{"annotations": tree{
			"helm.sh/hook": g.pick("pre-install,pre-upgrade,pre-rollback", "post-install,post-upgrade,post-rollback", "pre-upgrade,post-upgrade",
				"pre-install,pre-delete", "pre-upgrade", "post-delete", absent{}),
			"helm.sh/hook-delete-policy": g.pick(absent{}, "before-hook-creation", "before-hook-creation,hook-succeeded", "hook-failed", "hook-succeeded"),
		}}}
	}}
}

func speciesOf(kind string) species {
	all := allSpecies()
	return all[slices.IndexFunc(all, func(s species) bool { return s.kind == kind })]
}

func growGadget(g *genes) tree {
	part := func(name string) any { return g.pick(tree{"name": name, "weight": g.pick(absent{}, 2, 3)}, absent{}) }
	return tree{"spec": tree{
		"size": g.rarely(g.pick(1, 2, absent{}), 11), "colour": g.pick(absent{}, "red", "blue", nil), "serial": g.rarely("s1", "s2"),
		"tags": g.pick([]any{"a", "b"}, []any{"b"}, absent{}, []any{}), "parts": []any{part("x"), part("y")},
		"options": g.pick(tree{"p": "1"}, tree{"p": "2", "q": "3"}, absent{}, nil), "unknown": g.rarely(absent{}, true),
	}}
}

func growDeployment(g *genes) tree {
	variable := func(name any) any {
		return g.pick(tree{"name": name, "value": g.pick("1", "2", absent{}, "")}, absent{})
	}
	container := func(name string) tree {
		env := []any{variable("A"), variable("B"), variable(g.rarely("C", "A"))}
		if g.pick(false, false, true) == true {
			slices.Reverse(env)
		}
		return tree{
			"name": name, "image": g.pick("app:1", "app:2"), "env": env, "args": g.pick(absent{}, []any{"-a"}, []any{"-a", "-b"}, nil),
			"imagePullPolicy": g.pick(absent{}, "Always", nil),
			"ports":           g.pick(absent{}, []any{tree{"containerPort": 80}}, []any{tree{"containerPort": 80, "name": "http"}, tree{"containerPort": 81}}),
			"resources":       g.pick(absent{}, tree{}, tree{"requests": tree{"cpu": 0.5}}, tree{"limits": tree{"memory": "1024Mi"}}),
			"readinessProbe":  g.pick(absent{}, tree{"httpGet": tree{"port": 80}}, tree{"tcpSocket": tree{"port": 80}}),
		}
	}
	labels := tree{"app": g.rarely("web", "site")}
	return tree{"spec": tree{
		"replicas": g.pick(2, 3, absent{}, nil), "selector": tree{"matchLabels": labels},
		"strategy": g.pick(absent{}, tree{"type": "RollingUpdate", "rollingUpdate": tree{"maxSurge": 1}}, tree{"type": "Recreate"}),
		"template": tree{"metadata": tree{"labels": labels}, "spec": tree{
			"containers": []any{container("main"), g.pick(absent{}, container("side"))}, "hostNetwork": g.pick(absent{}, false),
			"tolerations":  g.pick(absent{}, []any{tree{"key": "a", "operator": "Exists"}}, []any{}),
			"nodeSelector": g.pick(absent{}, tree{"zone": "a"}, tree{"disk": "ssd"}, nil),
			"volumes":      g.pick(absent{}, []any{tree{"name": "v", "configMap": tree{"name": "c"}}}, []any{tree{"name": "v", "emptyDir": tree{}}}),
		}},
	}}
}

// growNodePort names its port, as the server would pick one that another case may want.
func growNodePort(g *genes) tree {
	port := tree{"name": "a", "port": g.pick(80, 81), "nodePort": g.pick(g.nodePorts...)}
	return tree{"spec": tree{"type": g.pick("NodePort", "LoadBalancer"), "ports": []any{port}}}
}

func growService(g *genes) tree {
	return tree{"spec": tree{
		"selector": g.pick(tree{"app": "web"}, tree{"app": "web", "tier": "a"}), "clusterIP": g.rarely(g.pick(absent{}, ""), "None"),
		"sessionAffinity": g.pick(absent{}, "ClientIP"),
		"ports": []any{
			tree{"name": "a", "port": g.rarely(80, 80000), "targetPort": g.pick(absent{}, 8080, "http")},
			g.pick(absent{}, tree{"name": "b", "port": 81}, tree{"name": "b", "port": 80, "protocol": "UDP"}),
		},
	}}
}
