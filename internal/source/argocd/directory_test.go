package argocd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhichBrokenFilesStopADirectory(t *testing.T) {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`
	for f, stops := range map[file]bool{
		{"a.json", pod}: false, {"a.json", `{"other": 1}`}: false, {"a.yaml", "other: ["}: false, {"a.yaml", "- other"}: false,
		{"a.json", "{"}: true, {"a.json", pod + pod}: true, {"a.json", "[" + pod + "]"}: true,
		{"a.yaml", "---\n---\n" + pod + "\n---\nother: 1"}: true, {"a.yaml", "apiVersion: v1\nkind: [\nmetadata:"}: true,
	} {
		_, err := joined([]file{f})
		assert.Equal(t, stops, err != nil, "%v: %v", f, err)
	}
}

func TestAllEscapesOfJSONAreRead(t *testing.T) {
	objects, err := parseFile("a.json", `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": "\ud83d\ude00\/", "n": 10000000}}`)
	require.NoError(t, err)
	assert.Contains(t, string(encoded(objects[0].Fields())), `{"a":"😀/","n":10000000}`)
}
