package merge

import (
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
)

const keyA, keyB, keysAB = `f:data: {f:a: {}}`, `f:data: {f:b: {}}`, `f:data: {f:a: {}, f:b: {}}`

func TestServerSideApply(t *testing.T) {
	apply := Method{ServerSide: true}
	runLocally(t, map[string]localCase{
		"a dropped key goes": {
			kind: configMaps(), method: apply, stored: `data: {a: old, b: old}`, desired: `data: {a: new}`,
			live: managedBy(applied("helm", keysAB)) + `data: {a: old, b: old}`, after: `data: {a: new}`,
		},
		"unless another manager shares it": {
			kind: configMaps(), method: apply, stored: `data: {a: old, b: old}`, desired: `data: {a: new}`,
			live: managedBy(applied("helm", keysAB), applied("other", keyB)) + `data: {a: old, b: old}`, after: `data: {a: new, b: old}`,
		},
		"a key from a client-side write stays": {
			kind: configMaps(), method: apply, stored: `data: {a: old, b: old}`, desired: `data: {a: old}`,
			live: managedBy(updated("helm", keysAB)) + `data: {a: old, b: old}`, after: `data: {a: old, b: old}`,
		},
		"unless Helm migrates it first": {
			kind: configMaps(), method: Method{ServerSide: true, Migrate: true}, stored: `data: {a: old, b: old}`, desired: `data: {a: new}`,
			live: managedBy(updated("helm", keysAB)) + `data: {a: old, b: old}`, after: `data: {a: new}`,
		},
		"force takes a field": {
			kind: configMaps(), method: Method{ServerSide: true, ForceConflicts: true}, desired: `data: {a: chart}`,
			live: managedBy(updated("kubectl", keyA)) + `data: {a: edited}`, after: `data: {a: chart}`,
		},
	})
}

func TestServerSideRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		desired, manager, message string
		reason                    Reason
	}{
		"another manager's field":       {`data: {a: chart}`, "kubectl", `conflict with "kubectl"`, Conflict},
		"Helm's own, without migration": {`data: {a: chart}`, "helm", `conflict with "helm"`, Conflict},
		"a field that the schema lacks": {`data: {a: chart}, dada: {}`, "kubectl", "field not declared in schema", Rejected},
	} {
		t.Run(name, func(t *testing.T) {
			in := configMaps().input(t, "", c.desired, managedBy(updated(c.manager, keyA))+`data: {a: edited}`)
			outcome, err := Merger{Client: serverWith(t), Method: Method{ServerSide: true}, Where: Local}.Apply(t.Context(), in)
			require.NoError(t, err)
			require.NotNil(t, outcome.Refusal)
			assert.Equal(t, c.reason, outcome.Refusal.Reason)
			assert.Contains(t, outcome.Refusal.Message, c.message)
			assert.Equal(t, map[string]any{"a": "chart"}, outcome.After["data"], "After is what Helm asks for")
		})
	}
}

func TestAMigrationIsSentAsThePatchThatItAmountsTo(t *testing.T) {
	in := configMaps().input(t, `data: {a: old, b: old}`, `data: {a: new}`, managedBy(updated("helm", keysAB))+`data: {a: old, b: old}`)
	server := serverWith(t, reply{object: in.Desired})
	_, err := Merger{Client: server, Method: Method{ServerSide: true, Migrate: true}}.Apply(t.Context(), in)
	require.NoError(t, err)
	assert.Equal(t, types.MergePatchType, server.writes[0].PatchType)
	assert.JSONEq(t, `{"data": {"a": "new", "b": null}}`, string(server.writes[0].Body))
}

func TestAMigrationAsksAboutNulls(t *testing.T) {
	live := `metadata: {managedFields: [{manager: helm, operation: Update, apiVersion: example.com/v1, fieldsType: FieldsV1,
		fieldsV1: {f:spec: {f:size: {}}}}]}, spec: {size: 1}`
	in := gadgets().input(t, `spec: {size: 1}`, `spec: {size: 1, options: null}`, live)
	server := serverWith(t, failure(http.StatusUnprocessableEntity, `spec.options: Invalid value: "null": must be of type object`))
	outcome, err := Merger{Client: server, Method: Method{ServerSide: true, Migrate: true}}.Apply(t.Context(), in)
	require.NoError(t, err)
	assert.Equal(t, types.ApplyPatchType, server.writes[0].PatchType)
	assert.True(t, outcome.Refusal.is(Rejected), outcome.Refusal)
}

func TestAnUnreadableSchemaIsAnErrorAndNoRefusal(t *testing.T) {
	server := serverWith(t)
	server.typesErr = errors.New("connection reset")
	merger := Merger{Client: server, Method: Method{ServerSide: true}, Where: Local}
	_, err := merger.Apply(t.Context(), configMaps().input(t, "", `data: {a: new}`, `data: {a: old}`))
	assert.ErrorIs(t, err, server.typesErr)
}
