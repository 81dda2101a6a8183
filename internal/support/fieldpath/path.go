// Package fieldpath names, compares and selects the fields of decoded JSON.
package fieldpath

import (
	"fmt"
	"strconv"
	"strings"
)

// Step is a key of a map, or a position in a list.
type Step struct {
	Key string
	// InList says that Index counts, not Key. Name is then the item's "name" field, if it has one.
	InList bool
	Index  int
	Name   string
}

// Path leads from the top of an object to one of its fields.
type Path []Step

// Key returns the path one map key further. It never changes p.
func (p Path) Key(key string) Path { return append(p[:len(p):len(p)], Step{Key: key}) }

// Item returns the path to an item of the list at p. It never changes p.
func (p Path) Item(index int, item any) Path {
	return append(p[:len(p):len(p)], Step{InList: true, Index: index, Name: nameOf(item)})
}

// String spells the path so that ParsePattern reads it back.
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.InList && step.Name != "" && !strings.ContainsAny(step.Name, `]*`):
			fmt.Fprintf(&text, "[name=%s]", step.Name)
		case step.InList:
			fmt.Fprintf(&text, "[%d]", step.Index)
		case step.Key == "" || strings.ContainsAny(step.Key, `.[]" `):
			fmt.Fprintf(&text, "[%s]", strconv.Quote(step.Key))
		case i > 0:
			text.WriteString("." + step.Key)
		default:
			text.WriteString(step.Key)
		}
	}
	return text.String()
}

// Get returns the value at the path, or nil. A named list item is found by its name.
func (p Path) Get(value any) any {
	for _, step := range p {
		if !step.InList {
			fields, _ := value.(map[string]any)
			value = fields[step.Key]
			continue
		}
		list, _ := value.([]any)
		value = nil
		if step.Index < len(list) && nameOf(list[step.Index]) == step.Name {
			value = list[step.Index]
		} else if position, found := positionsByName(list)[step.Name]; found {
			value = list[position]
		}
	}
	return value
}

// Get returns the value below the keys, or the zero value if it is absent or of another type.
func Get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

func nameOf(item any) string { return Get[string](item, "name") }

// positionsByName is nil unless every item has a name of its own.
func positionsByName(list []any) map[string]int {
	positions := make(map[string]int, len(list))
	for i, item := range list {
		name := nameOf(item)
		if _, twice := positions[name]; twice || name == "" {
			return nil
		}
		positions[name] = i
	}
	return positions
}

// Counterparts gives, for each item of list, its position in other, or -1. Items pair by name where
// both lists are all named, as containers and variables are, and otherwise by position.
func Counterparts(list, other []any) []int {
	positions := positionsByName(other)
	named := positions != nil && positionsByName(list) != nil
	counterparts := make([]int, len(list))
	for i, item := range list {
		position, found := i, i < len(other)
		if named {
			position, found = positions[nameOf(item)]
		}
		if counterparts[i] = position; !found {
			counterparts[i] = -1
		}
	}
	return counterparts
}
