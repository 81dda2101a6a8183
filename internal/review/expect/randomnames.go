package expect

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// pairRandomNames gives an object whose name is drawn anew each time the key of the reviewed one that it equals.
func (c *comparison) pairRandomNames(reviewed, current map[string]plan.Change) {
	open := slices.DeleteFunc(slices.Sorted(maps.Keys(reviewed)), func(id string) bool { return current[id].Action != "" })
	// The reviewed changes by their steady fields, for each set of fields that is random.
	likely := map[string]map[string][]string{}
	// take gives the change the first of these keys that fits, and returns those that may still be free.
	take := func(id string, candidates []string) []string {
		for len(candidates) > 0 && current[candidates[0]].Action != "" {
			candidates = candidates[1:]
		}
		is, isUnpaired := current[id]
		for i := 0; isUnpaired && i < len(candidates); i++ {
			was := reviewed[candidates[i]]
			if current[candidates[i]].Action == "" && was.Kind == is.Kind && c.change(candidates[i], is.Object, was, is) == "" {
				current[candidates[i]], isUnpaired = is, false
				delete(current, id)
			}
		}
		return candidates
	}
	for _, id := range slices.Sorted(maps.Keys(current)) {
		if _, known := reviewed[id]; known {
			continue
		}
		random := c.excuses.random(current[id].Object)
		if random["metadata.name"] == nil {
			continue
		}
		paths := strings.Join(slices.Sorted(maps.Keys(random)), "\n")
		if likely[paths] == nil {
			likely[paths] = map[string][]string{}
			for _, other := range open {
				steady := steadyFields(reviewed[other], random)
				likely[paths][steady] = append(likely[paths][steady], other)
			}
		}
		// The likely ones only spare a search. A masked or ignored field may differ, so all others are tried too.
		steady := steadyFields(current[id], random)
		likely[paths][steady] = take(id, likely[paths][steady])
		open = take(id, open)
	}
}

// steadyFields returns a text of what a change leaves, without the random fields and a Secret's data, which a saved plan hides.
func steadyFields(change plan.Change, random map[string][]string) string {
	var fields []string
	for path, text := range byName(change.After) {
		if isHidden := change.Kind == "Secret" && strings.HasPrefix(path, "data"); random[path] == nil && !isHidden {
			fields = append(fields, path+"="+text)
		}
	}
	slices.Sort(fields)
	return strings.Join(fields, "\n")
}
