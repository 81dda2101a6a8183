package merge

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Leaving returns the desired object with what the live one has at each of the JSON pointers.
func Leaving(desired, live map[string]any, pointers []string) map[string]any {
	if len(pointers) == 0 {
		return desired
	}
	both := encode(map[string]any{"desired": desired, "live": live})
	for _, pointer := range pointers {
		remove := map[string]string{"op": "remove", "path": "/desired" + pointer}
		restore := map[string]string{"op": "copy", "path": "/desired" + pointer, "from": "/live" + pointer}
		// Either fails where its side lacks the field, and then has nothing to do.
		for _, operation := range []map[string]string{remove, restore} {
			text, _ := json.Marshal([]any{operation}) // It holds only text.
			patch, _ := jsonpatch.DecodePatch(text)   // It is well formed.
			if patched, err := patch.Apply(both); err == nil {
				both = patched
			}
		}
	}
	var result map[string]map[string]any
	_ = kjson.Unmarshal(both, &result) // The library has just encoded it.
	return result["desired"]
}
