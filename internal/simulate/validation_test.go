package simulate

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// The shortcut may miss that two objects differ only in their metadata, but must never claim it where decoding does not.
func TestSameButForMetadataAgreesWithDecoding(t *testing.T) {
	const plain = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels: {version: ONE}\n# a comment\ndata:\n  key: TWO\n"
	for text, shortcutTaken := range map[string]bool{
		plain:                                   true,
		strings.ReplaceAll(plain, "\n", "\r\n"): true,
		strings.Replace(plain, "data:\n  key", "data: {}\nimmutable: true\nother:\n  key", 1): true,
		strings.NewReplacer("ONE", "&shared ONE", "TWO", "*shared").Replace(plain):            false,
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: ONE}, data: {key: TWO}}":          false,
	} {
		parse := func(one, two string) *manifest.Object {
			objects, err := manifest.Parse(strings.NewReplacer("ONE", one, "TWO", two).Replace(text), manifest.Options{})
			require.NoError(t, err)
			return objects[0]
		}
		body := func(object *manifest.Object) map[string]any {
			fields := maps.Clone(object.Fields())
			delete(fields, "metadata")
			return fields
		}
		old := parse("a", "a")
		assert.Equal(t, shortcutTaken, sameButForMetadata(old, parse("b", "a")), text)
		for _, other := range []*manifest.Object{parse("b", "a"), parse("a", "b"), parse("b", "b")} {
			if sameButForMetadata(old, other) {
				assert.Equal(t, body(old), body(other), text)
			}
		}
	}
}
