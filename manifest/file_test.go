package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

const (
	savedYAML = "apiVersion: v1\ndata:\n  url: a/😀\nkind: ConfigMap\nmetadata:\n  generation: 9007199254740993\n  name: a\n"
	savedJSON = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "generation": 9007199254740993}, "data": {"url": "a\/\ud83d\ude00"}}`
)

func TestParseFileReadsEveryObject(t *testing.T) {
	want, err := manifest.Parse(savedYAML, manifest.Options{})
	require.NoError(t, err)
	for name, text := range map[string]string{
		"YAML":                savedYAML + "---\n# nothing\n---\n" + savedYAML + "...\n",
		"CRLF":                strings.ReplaceAll("---\n"+savedYAML+"---\n"+savedYAML, "\n", "\r\n"),
		"a JSON line each":    savedJSON + "\r\n" + savedJSON + "\r\n",
		"JSON with no breaks": savedJSON + savedJSON,
		"a JSON list":         `{"apiVersion": "v1", "kind": "List", "items": [` + savedJSON + ",\n\t" + savedJSON + "]}",
	} {
		objects, err := manifest.ParseFile(text, manifest.Options{})
		require.NoError(t, err, name)
		require.Len(t, objects, 2, name)
		for _, object := range objects {
			assert.Equal(t, want[0].Fields(), object.Fields(), name)
			assert.NotContains(t, object.Text, "\r", name)
		}
	}
}

func TestParseFileRefusesWhatItCannotReadWhole(t *testing.T) {
	const flow = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`
	for name, text := range map[string]string{
		"JSON that is cut off":   flow + "\n" + flow[:20],
		"JSON after a comment":   "# Two.\n" + flow + "\n" + flow,
		"no separator":           savedYAML + savedYAML,
		"an end but no start":    savedYAML + "...\n" + savedYAML,
		"CR alone":               strings.ReplaceAll(savedYAML+"---\n"+savedYAML, "\n", "\r"),
		"CR, and an empty start": strings.ReplaceAll("# Note\n---\n---\n"+savedYAML, "\n", "\r"),
	} {
		_, err := manifest.ParseFile(text, manifest.Options{})
		assert.ErrorContains(t, err, "more follows its first object", name)
	}
}
