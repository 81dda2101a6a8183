package serving

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// What each question finds is tested with its finding, in the package check.

const application = `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 2, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}},
  template: {metadata: {labels: {app: NAME, release: r}}, spec: {volumes: [{name: a, persistentVolumeClaim: {claimName: NAME}}],
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: NAME}}}]}},
  containers: [{name: a, image: "web:1", ports: [{name: http, containerPort: 80}], envFrom: [{configMapRef: {name: NAME}}]}]}}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: NAME}, spec: {replicas: 1, updateStrategy: {type: RollingUpdate, rollingUpdate: {}},
  volumeClaimTemplates: [{metadata: {name: data}}], template: {metadata: {labels: {db: NAME}}, spec: {containers: [{name: a, image: "postgres:1",
  env: [{name: POSTGRES_PASSWORD, valueFrom: {configMapKeyRef: {name: NAME, key: a}}}], volumeMounts: [{name: data, mountPath: /data}]}]}}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: {updateStrategy: {type: RollingUpdate, rollingUpdate: {}},
  template: {metadata: {labels: {agent: NAME}}, spec: {containers: [{name: a, image: "agent:1", resources: {requests: {cpu: 1}}}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: NAME, labels: {app: NAME}}, spec: {type: LoadBalancer, selector: {app: NAME, release: r}, ports: [{name: a, port: 80, targetPort: http}]}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {a: "b:1"}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: NAME}, spec: {accessModes: [ReadWriteOnce]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: NAME}, spec: {minAvailable: 1, selector: {matchLabels: {app: NAME}}}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: NAME}, spec: {defaultBackend: {service: {name: NAME, port: {number: 80}}}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: NAME}, spec: {minReplicas: 2, scaleTargetRef: {kind: Deployment, name: NAME}}}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: NAME}, spec: {selector: {matchLabels: {app: NAME}}, endpoints: [{port: a}]}}
---
`

func parse(t testing.TB, text string) []*manifest.Object {
	objects, err := manifest.Parse(text, manifest.Options{Namespace: "shop"})
	require.NoError(t, err)
	return objects
}

// bump returns the changes of so many applications that all get new images and passwords.
func bump(t testing.TB, applications int) (changes []Change) {
	for i := range applications {
		old := strings.ReplaceAll(application, "NAME", fmt.Sprint("app", i))
		before, after := parse(t, old), parse(t, strings.ReplaceAll(old, `:1"`, `:2"`))
		for i := range before {
			if before[i].Text == after[i].Text {
				after[i] = before[i]
			}
			changes = append(changes, Change{Before: before[i], After: after[i]})
		}
	}
	return changes
}

// threeNodes is a cluster that has nothing else, and counts what it is asked.
type threeNodes struct {
	nodes    []Change
	requests map[scope]bool
}

func newThreeNodes(t testing.TB) *threeNodes {
	cluster := &threeNodes{requests: map[scope]bool{}}
	for i := range 3 {
		node := parse(t, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {zone: z%[1]d}}, status: {allocatable: {cpu: 4}}}`, i))[0]
		cluster.nodes = append(cluster.nodes, Change{Before: node, After: node})
	}
	return cluster
}

func (c *threeNodes) List(of Kind, namespace string, reach Reach) ([]Change, Answer) {
	if reach >= InCluster {
		c.requests[scope{kind: of, namespace: namespace}] = true
	}
	if of == nodeKind() {
		return c.nodes, Complete
	}
	return nil, NotAsked
}

func (*threeNodes) Get(Kind, string, string) map[string]any { return nil }

func TestAnyFieldMayBeWrong(t *testing.T) {
	changes, cluster := bump(t, 1), newThreeNodes(t)
	for i, change := range changes {
		var paths []string
		fieldpath.Rewrite(change.After.Fields(), nil, func(path fieldpath.Path, _, _ any) (any, fieldpath.Edit) {
			paths = append(paths, path.String())
			return nil, fieldpath.Descend
		})
		for _, wrong := range paths {
			for _, junk := range []any{nil, "x", int64(-1)} {
				fields, _ := fieldpath.Rewrite(change.After.Fields(), nil, func(path fieldpath.Path, _, _ any) (any, fieldpath.Edit) {
					if path.String() == wrong {
						return junk, fieldpath.Replace
					}
					return nil, fieldpath.Descend
				})
				broken := change.After.With(fields, "")
				for _, changes[i] = range []Change{{Before: change.Before, After: broken}, {Before: broken, After: change.After}} {
					assert.NotPanics(t, func() { Examine(changes, cluster) }, "%s %s: %v", broken.Kind, wrong, junk)
				}
			}
		}
		changes[i] = change
	}
}

func TestRequestsDoNotGrowWithTheRelease(t *testing.T) {
	small, large := newThreeNodes(t), newThreeNodes(t)
	assert.Len(t, Examine(bump(t, 20), large).Harms, 20*len(Examine(bump(t, 1), small).Harms))
	assert.NotEmpty(t, small.requests)
	assert.Equal(t, small.requests, large.requests)
}

func TestConfigurationAloneCostsNoRequest(t *testing.T) {
	changes, cluster := bump(t, 1), newThreeNodes(t)
	for i, change := range changes {
		if change.After.Kind != "ConfigMap" {
			changes[i].After = change.Before
		}
	}
	assert.Len(t, Examine(changes, cluster).Harms, 3)
	assert.Empty(t, cluster.requests)
}

func BenchmarkExamine(b *testing.B) {
	for _, applications := range []int{100, 1000} {
		b.Run(fmt.Sprint(applications), func(b *testing.B) {
			changes, cluster := bump(b, applications), newThreeNodes(b)
			for b.Loop() {
				Examine(changes, cluster)
			}
		})
	}
}
