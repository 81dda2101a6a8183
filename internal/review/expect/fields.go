package expect

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// leaf is a field that holds no other.
type leaf struct {
	// text is empty for a field that is absent or null. That of a string starts with a quote.
	text string
	// named is its path with list items by name. That finds it in another list, but may hold a secret.
	named string
}

// leavesOf returns an object's leaves by their paths, with list items by position. A Secret has its plain values under data.
func leavesOf(fields map[string]any) map[string]leaf {
	leaves := map[string]leaf{}
	isSecret := fields["kind"] == "Secret"
	if isSecret {
		fields = withPlainData(fields)
	}
	fieldpath.Rewrite(fields, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		table, isTable := value.(map[string]any)
		list, _ := value.([]any)
		// A redacted Secret has lost its empty tables.
		lost := isSecret && isTable
		if value != nil && len(table)+len(list) == 0 && !lost {
			leaves[byPosition(path)] = leaf{text: encoded(value), named: path.String()}
		}
		return nil, fieldpath.Descend
	})
	return leaves
}

func withPlainData(secret map[string]any) map[string]any {
	data := map[string]any{}
	for key, value := range secrets.Values(secret) {
		data[key] = value
	}
	// Two of the markers pass for base64.
	for key, value := range fieldpath.Get[map[string]any](secret, "data") {
		if value == secrets.Unchanged || value == secrets.New {
			data[key] = value
		}
	}
	secret = maps.Clone(secret)
	delete(secret, "stringData")
	secret["data"] = data
	return secret
}

func byPosition(path fieldpath.Path) string {
	path = slices.Clone(path)
	for i := range path {
		path[i].Name = ""
	}
	return path.String()
}

func encoded(value any) string {
	if text, isText := value.(string); isText {
		return `"` + text
	}
	// Decoded YAML has nothing that JSON cannot hold.
	data, _ := json.Marshal(value)
	return string(data)
}

// edit is what a change does to one leaf. The zero value leaves it as it is.
type edit struct{ before, after string }

func (e edit) digest(key Key, object, path string) string {
	return key.digest(object, path, e.before, e.after)
}

// deltaOf returns the edits of a change by their paths. It does not matter what an object holds that leaves the release.
func deltaOf(change plan.Change) map[string]edit {
	delta := map[string]edit{}
	if change.Action == plan.Remove || change.Action == plan.Orphan {
		return delta
	}
	before, after := leavesOf(change.Before), leavesOf(change.After)
	for _, path := range fieldpath.KeysOfBoth(before, after) {
		if before[path].text != after[path].text {
			delta[path] = edit{before: before[path].text, after: after[path].text}
		}
	}
	return delta
}

// byObject keys changes by what makes two objects the same. The second of two alike gets a number.
func byObject(changes []plan.Change) map[string]plan.Change {
	keyed, seen := map[string]plan.Change{}, map[string]int{}
	for _, change := range changes {
		id := change.Object.String()
		if group, _, versioned := strings.Cut(change.APIVersion, "/"); versioned {
			id = group + " " + id
		}
		if change.Hook {
			id += " hook"
		}
		if seen[id]++; seen[id] > 1 {
			id += " " + strconv.Itoa(seen[id])
		}
		keyed[id] = change
	}
	return keyed
}

// markers tells whether a plan that shows one text can have been made of another.
type markers struct{ any, sized, block *regexp.Regexp }

func newMarkers() markers {
	marker := "(?:" + secrets.Unchanged + "|" + secrets.Old + "|" + regexp.QuoteMeta(secrets.New) + ")"
	return markers{
		any: regexp.MustCompile(marker), sized: regexp.MustCompile(`^"` + marker + ` # \((\d+) bytes\)$`),
		block: regexp.MustCompile(`(?s)-----BEGIN [A-Z0-9 ]+-----.*?-----END [A-Z0-9 ]+-----`),
	}
}

func (m markers) fit(shown, actual string) bool {
	// JSON has replaced each byte that is no UTF-8.
	if shown == actual || shown == string([]rune(actual)) {
		return true
	}
	if size := m.sized.FindStringSubmatch(shown); size != nil {
		return size[1] == strconv.Itoa(len(actual)-len(`"`))
	}
	// A masked number is a string.
	pieces, rest := m.any.Split(strings.TrimPrefix(shown, `"`), -1), strings.TrimPrefix(actual, `"`)
	if len(pieces) < 2 || actual == "" {
		return false
	}
	return hasPieces(rest, pieces)
}
