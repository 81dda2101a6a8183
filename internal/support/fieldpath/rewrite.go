package fieldpath

import "maps"

// Edit is what becomes of one field in Rewrite.
type Edit int

// The edits.
const (
	// Descend keeps the field and goes on with what it holds.
	Descend Edit = iota
	// Replace puts the returned value in the field's place.
	Replace
	// Delete takes the field out.
	Delete
)

// Editor decides on one field. other is the same field on the other side of a change, or nil.
type Editor func(path Path, value, other any) (any, Edit)

// Rewrite returns a copy of fields as the editor leaves it, and whether anything was edited.
// A map or list that deletions leave empty is deleted too. Parts without edits are shared, not copied.
func Rewrite(fields, other map[string]any, editor Editor) (map[string]any, bool) {
	return editor.rewriteMap(nil, fields, other)
}

func (editor Editor) rewrite(path Path, value, other any) (any, Edit) {
	if replacement, edit := editor(path, value, other); edit != Descend {
		return replacement, edit
	}
	edited, size := false, 0
	switch typed := value.(type) {
	case map[string]any:
		typed, edited = editor.rewriteMap(path, typed, Get[map[string]any](other))
		value, size = typed, len(typed)
	case []any:
		typed, edited = editor.rewriteList(path, typed, Get[[]any](other))
		value, size = typed, len(typed)
	}
	switch {
	case !edited:
		return value, Descend
	case size == 0:
		return nil, Delete
	}
	return value, Replace
}

func (editor Editor) rewriteMap(path Path, fields, other map[string]any) (map[string]any, bool) {
	result, edited := fields, false
	for key, value := range fields {
		value, edit := editor.rewrite(path.Key(key), value, other[key])
		if edit == Descend {
			continue
		}
		if !edited {
			result, edited = maps.Clone(fields), true
		}
		if result[key] = value; edit == Delete {
			delete(result, key)
		}
	}
	return result, edited
}

func (editor Editor) rewriteList(path Path, list, other []any) ([]any, bool) {
	result, edited := make([]any, 0, len(list)), false
	for i, j := range Counterparts(list, other) {
		var counterpart any
		if j >= 0 {
			counterpart = other[j]
		}
		item, edit := editor.rewrite(path.Item(i, list[i]), list[i], counterpart)
		if edit != Delete {
			result = append(result, item)
		}
		edited = edited || edit != Descend
	}
	return result, edited
}
