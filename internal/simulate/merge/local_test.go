package merge

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type localCase struct {
	kind                         kind
	method                       Method
	stored, desired, live, after string
}

func runLocally(t *testing.T, cases map[string]localCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			merger := Merger{Client: serverWith(t), Method: c.method, Where: Local}
			outcome, err := merger.Apply(t.Context(), c.kind.input(t, c.stored, c.desired, c.live))
			require.NoError(t, err)
			assert.Nil(t, outcome.Refusal)
			assert.Equal(t, c.kind.object(t, c.after), Tidy(outcome.After))
		})
	}
}

func TestPatch(t *testing.T) {
	runLocally(t, map[string]localCase{
		"drift is undone, a dropped key goes, and a foreign key stays": {
			kind:   configMaps(),
			stored: `data: {a: chart, b: old}`, desired: `data: {a: chart}`,
			live: `data: {a: edited, b: old, c: theirs}`, after: `data: {a: chart, c: theirs}`,
		},
		"an adopted object loses nothing": {
			kind: configMaps(), desired: `data: {a: chart}`, live: `data: {b: theirs}`, after: `data: {a: chart, b: theirs}`,
		},
		"containers merge by name": {
			kind:   pods(),
			stored: `spec: {containers: [{name: app, image: v1}]}`, desired: `spec: {containers: [{name: app, image: v2}]}`,
			live:  `spec: {containers: [{name: app, image: v1, resources: {}}, {name: mesh, image: m, resources: {}}]}`,
			after: `spec: {containers: [{name: app, image: v2, resources: {}}, {name: mesh, image: m, resources: {}}]}`,
		},
		"another spelling of a quantity is no change": {
			kind:    pods(),
			desired: `spec: {overhead: {cpu: 0.5, memory: 1024Mi}}`,
			live:    `spec: {overhead: {cpu: 500m, memory: 1Gi}}`, after: `spec: {overhead: {cpu: 500m, memory: 1Gi}}`,
		},
		"a field that is newer than the linked types stays": {
			kind: configMaps(), desired: `data: {a: new}`, live: `data: {a: old}, future: true`, after: `data: {a: new}, future: true`,
		},
		"stringData becomes data": {
			kind: secretsKind(), desired: `stringData: {a: two}`, live: `data: {a: b25l}`, after: `data: {a: dHdv}`,
		},
		"a new Secret's stringData too": {kind: secretsKind(), desired: `stringData: {a: two}`, after: `data: {a: dHdv}`},
		"a custom resource keeps its drift": {
			kind:   gadgets(),
			stored: `spec: {size: 1, colour: red}`, desired: `spec: {size: 1, colour: blue}`,
			live: `spec: {size: 9, colour: red}`, after: `spec: {size: 9, colour: blue}`,
		},
		"but not in a three-way patch": {
			kind: gadgets(), method: Method{ThreeWayJSON: true},
			stored: `spec: {size: 1}`, desired: `spec: {size: 1}`, live: `spec: {size: 9}`, after: `spec: {size: 1}`,
		},
	})
}

func TestReplace(t *testing.T) {
	runLocally(t, map[string]localCase{
		"what others wrote goes": {
			kind: configMaps(), method: Method{Replace: true},
			stored: `data: {a: chart}`, desired: `data: {a: chart}`,
			live: managedBy(updated("kubectl", `f:data: {f:b: {}}`)) + `data: {a: chart, b: theirs}`, after: `data: {a: chart}`,
		},
		"so does a key that Helm wrote in an earlier revision": {
			kind: configMaps(), method: Method{Replace: true},
			stored: `data: {a: chart}`, desired: `data: {a: chart}`,
			live: managedBy(updated("helm", `f:data: {f:a: {}, f:b: {}}`)) + `data: {a: chart, b: old}`, after: `data: {a: chart}`,
		},
		"and a finalizer that admission added": {
			kind: services(), method: Method{Replace: true},
			stored: `spec: {}`, desired: `spec: {}`, live: `metadata: {finalizers: [example.com/guard]}, spec: {}`, after: `spec: {}`,
		},
		"and a key that was stored as stringData": {
			kind: secretsKind(), method: Method{Replace: true},
			stored: `stringData: {a: one, b: two}`, desired: `stringData: {a: one}`,
			live: `data: {a: b25l, b: dHdv}, type: Opaque`, after: `data: {a: b25l}, type: Opaque`,
		},
	})
}

func TestDefaultsComeBack(t *testing.T) {
	replace := Method{Replace: true}
	runLocally(t, map[string]localCase{
		"in a list's items, though Helm owns them": {
			kind: services(), method: replace,
			stored: `spec: {ports: [{port: 80}]}`, desired: `spec: {ports: [{port: 80}]}`,
			live:  managedBy(updated("helm", `f:spec: {f:type: {}}`)) + `spec: {type: ClusterIP, ports: [{port: 80, protocol: TCP, targetPort: 80}]}`,
			after: `spec: {type: ClusterIP, ports: [{port: 80, protocol: TCP, targetPort: 80}]}`,
		},
		"where the chart writes a blank": {
			kind:   services(),
			stored: `spec: {clusterIP: ""}`, desired: `spec: {clusterIP: ""}`,
			live: `spec: {clusterIP: 10.0.0.7}`, after: `spec: {clusterIP: 10.0.0.7}`,
		},
		"not where the stored manifest set the field": {
			kind: deployments(), method: replace,
			stored: `spec: {minReadySeconds: 5}`, desired: `spec: {paused: true}`,
			live: `spec: {minReadySeconds: 5, revisionHistoryLimit: 10}`, after: `spec: {paused: true, revisionHistoryLimit: 10}`,
		},
		"not under another type": {
			kind: deployments(), method: replace,
			stored: `spec: {}`, desired: `spec: {strategy: {type: Recreate}}`,
			live: `spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}}`, after: `spec: {strategy: {type: Recreate}}`,
		},
	})
}

func TestWhatTheServerKeeps(t *testing.T) {
	const both = `spec: {template: {metadata: {}, spec: {serviceAccountName: a, serviceAccount: a}}, strategy: {}}`
	const named, unnamed = `spec: {template: {spec: {serviceAccountName: a}}}`, `spec: {template: {spec: {}}}`
	const allocated = `spec: {type: NodePort, clusterIP: 10.0.0.7, ports: [{port: 80, nodePort: 30001, protocol: TCP, targetPort: 80}]}`
	claims := kind{"v1", "PersistentVolumeClaim", "persistentvolumeclaims"}
	runLocally(t, map[string]localCase{
		"an account, by its older field": {kind: deployments(), stored: named, desired: unnamed, live: both, after: both},
		"but not through a replace": {
			kind: deployments(), method: Method{Replace: true},
			stored: named, desired: unnamed, live: both, after: `spec: {template: {metadata: {}, spec: {}}, strategy: {}}`,
		},
		"an address and a node port": {kind: services(), stored: allocated, desired: `spec: {type: NodePort, ports: [{port: 80}]}`, live: allocated, after: allocated},
		"but not the port of another name": {
			kind: services(), stored: allocated, desired: `spec: {type: NodePort, ports: [{name: a, port: 80}]}`, live: allocated,
			after: `spec: {type: NodePort, clusterIP: 10.0.0.7, ports: [{name: a, port: 80, protocol: TCP, targetPort: 80}]}`,
		},
		"nor the class that a claim got on creation": {
			kind: claims, stored: `spec: {storageClassName: null}`, desired: `spec: {storageClassName: null}`,
			live: `spec: {storageClassName: usual, resources: {}}`, after: `spec: {resources: {}}`,
		},
	})
}

func TestAPatchThatHelmCannotMake(t *testing.T) {
	in := pods().input(t, `spec: {containers: [{image: v1}]}`, `spec: {containers: [{image: v2}]}`, `spec: {containers: [{name: app, image: v1}]}`)
	outcome, err := Merger{Client: serverWith(t)}.Apply(t.Context(), in)
	require.NoError(t, err)
	require.NotNil(t, outcome.Refusal)
	assert.Equal(t, Rejected, outcome.Refusal.Reason)
	assert.Contains(t, outcome.Refusal.Message, "failed to create patch")
	assert.Contains(t, string(encode(outcome.After)), `"image":"v2"`, "After is what Helm asks for")
}
