package merge

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

func TestTheWriteIsHelms(t *testing.T) {
	const live = `metadata: {resourceVersion: "7"}, data: {a: old, b: old}`
	const whole = `{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {a: new}}`
	for name, c := range map[string]struct {
		kind       kind
		method     Method
		live, body string
		want       cluster.Write
	}{
		"create": {kind: configMaps(), body: whole, want: cluster.Write{Method: http.MethodPost}},
		"patch": {
			kind: configMaps(), live: live, body: `{data: {a: new, b: null}}`,
			want: cluster.Write{Method: http.MethodPatch, PatchType: types.StrategicMergePatchType},
		},
		"patch a custom resource": {
			kind: gadgets(), live: live, body: `{data: {a: new, b: null}}`,
			want: cluster.Write{Method: http.MethodPatch, PatchType: types.MergePatchType},
		},
		"replace": {
			kind: configMaps(), method: Method{Replace: true, StrictReplace: true}, live: live,
			body: `{apiVersion: v1, kind: ConfigMap, metadata: {name: x, resourceVersion: "7"}, data: {a: new}}`,
			want: cluster.Write{Method: http.MethodPut, Strict: true},
		},
		"apply": {
			kind: configMaps(), method: Method{ServerSide: true, ForceConflicts: true}, live: live, body: whole,
			want: cluster.Write{Method: http.MethodPatch, PatchType: types.ApplyPatchType, Strict: true, Force: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			answer := reply{object: c.kind.object(t, `metadata: {resourceVersion: "7"}, data: {a: mutated}`), warnings: []string{"deprecated"}}
			server, in := serverWith(t, answer), c.kind.input(t, `data: {a: old, b: old}`, `data: {a: new}`, c.live)
			outcome, err := Merger{Client: server, Method: c.method}.Apply(t.Context(), in)
			require.NoError(t, err)
			assert.Equal(t, Outcome{Live: in.Live, After: answer.object, Warnings: answer.warnings}, outcome)
			c.want.Body = encode(parse(t, c.body))
			assert.Equal(t, c.want, server.writes[0])
		})
	}
}

func TestAnEmptyPatchIsNotSent(t *testing.T) {
	in := configMaps().input(t, `data: {a: same}`, `data: {a: same}`, `data: {a: same, b: theirs}`)
	outcome, err := Merger{Client: serverWith(t)}.Apply(t.Context(), in)
	require.NoError(t, err)
	assert.Equal(t, Outcome{Live: in.Live, After: in.Live}, outcome)
}

func TestAnObjectThatMovesIsReadAgain(t *testing.T) {
	after := configMaps().object(t, `metadata: {resourceVersion: "8"}, data: {a: new, b: theirs}`)
	server := serverWith(t, reply{object: after}, reply{object: after})
	server.live = configMaps().object(t, `metadata: {resourceVersion: "8"}, data: {a: old, b: theirs}`)
	in := configMaps().input(t, "", `data: {a: new}`, `metadata: {resourceVersion: "7"}, data: {a: old}`)
	outcome, err := Merger{Client: server}.Apply(t.Context(), in)
	require.NoError(t, err)
	assert.Equal(t, Outcome{Live: server.live, After: after}, outcome)
}

func TestAnObjectThatKeepsMovingIsAnError(t *testing.T) {
	conflict := failure(http.StatusConflict, "the object has been modified")
	in := configMaps().input(t, "", `data: {a: new}`, `data: {a: old}`)
	server := serverWith(t, conflict, conflict, conflict, conflict, conflict, conflict)
	server.live = in.Live
	_, err := Merger{Client: server}.Apply(t.Context(), in)
	assert.ErrorIs(t, err, errMoved)
}

func TestWithoutTheRightToWrite(t *testing.T) {
	forbidden := failure(http.StatusForbidden, `User "ci" cannot patch resource "configmaps"`)
	apply := func(t *testing.T, method Method, where Where) (Outcome, error) {
		in := configMaps().input(t, "", `data: {a: new}`, managedBy(updated("kubectl", keyA))+`data: {a: old}`)
		return Merger{Client: serverWith(t, forbidden, forbidden), Method: method, Where: where}.Apply(t.Context(), in)
	}
	t.Run("the merge is local", func(t *testing.T) {
		outcome, err := apply(t, Method{}, ServerIfAllowed)
		require.NoError(t, err)
		assert.False(t, outcome.Refusal.Certain())
		assert.Equal(t, map[string]any{"a": "new"}, outcome.After["data"])
	})
	t.Run("a conflict is still found", func(t *testing.T) {
		outcome, err := apply(t, Method{ServerSide: true}, ServerIfAllowed)
		require.NoError(t, err)
		assert.True(t, outcome.Refusal.is(Conflict), outcome.Refusal)
	})
	t.Run("it is an error if the server was asked for", func(t *testing.T) {
		_, err := apply(t, Method{}, Server)
		assert.ErrorContains(t, err, "a merge on the server needs the right to write")
	})
}

func TestWhatTheServerAllocatesIsLeftOut(t *testing.T) {
	for name, c := range map[string]struct {
		kind                    kind
		desired, created, after string
	}{
		"an address, and a port that the chart leaves open": {
			services(), `spec: {ports: [{port: 80}, {port: 81, nodePort: 30081}]}`,
			`spec: {clusterIP: 10.0.0.7, clusterIPs: [10.0.0.7], ports: [{port: 80, nodePort: 31234}, {port: 81, nodePort: 30081}]}`,
			`spec: {ports: [{port: 80}, {port: 81, nodePort: 30081}]}`,
		},
		"not an address that the chart asks for": {
			services(), `spec: {clusterIP: None}`, `spec: {clusterIP: None, clusterIPs: [None]}`, `spec: {clusterIP: None, clusterIPs: [None]}`,
		},
		"a Job's uid": {
			jobs(), `spec: {}`, `spec: {parallelism: 1, selector: {matchLabels: {batch.kubernetes.io/controller-uid: abc}}}`, `spec: {parallelism: 1}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serverWith(t, reply{object: c.kind.object(t, c.created)})
			outcome, err := Merger{Client: server}.Apply(t.Context(), c.kind.input(t, "", c.desired, ""))
			require.NoError(t, err)
			assert.Equal(t, c.kind.object(t, c.after), outcome.After)
		})
	}
}
