package fieldpath

import "maps"

// Merged lays one map over another, as Helm does with values files. It shares with them the maps that only one of them has.
func Merged(below, above map[string]any) map[string]any {
	result := make(map[string]any, len(below))
	maps.Copy(result, below)
	for name, value := range above {
		upper, isMap := value.(map[string]any)
		if lower, wasMap := result[name].(map[string]any); isMap && wasMap {
			value = Merged(lower, upper)
		}
		result[name] = value
	}
	return result
}
