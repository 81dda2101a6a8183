package fieldpath

import (
	"maps"
	"reflect"
	"slices"
)

// Difference is one field that differs. A nil side is absent.
type Difference struct {
	Path          Path
	Before, After any
}

// Compare lists the fields that differ, in the order of their keys. List items pair as Counterparts says.
// What is added is listed leaf by leaf or item by item; what is removed, whole.
func Compare(before, after any) []Difference {
	c := comparison{pair: Counterparts}
	c.walk(nil, before, after)
	return c.found
}

// CompareByPosition is Compare with list items paired by position alone, and with a null that comes or
// goes as a difference whose sides are both nil.
func CompareByPosition(before, after any) []Difference {
	c := comparison{nulls: true, pair: func(list, other []any) []int {
		return Counterparts(make([]any, len(list)), make([]any, len(other)))
	}}
	c.walk(nil, before, after)
	return c.found
}

type comparison struct {
	pair  func(list, other []any) []int
	nulls bool
	found []Difference
}

func (c *comparison) walk(path Path, before, after any) {
	beforeMap, wasMap := before.(map[string]any)
	afterMap, isMap := after.(map[string]any)
	beforeList, wasList := before.([]any)
	afterList, isList := after.([]any)
	switch {
	case isMap && (wasMap || before == nil && len(afterMap) > 0):
		for _, key := range KeysOfBoth(beforeMap, afterMap) {
			old, had := beforeMap[key]
			value, has := afterMap[key]
			if c.nulls && had != has && old == nil && value == nil {
				c.found = append(c.found, Difference{Path: path.Key(key)})
			}
			c.walk(path.Key(key), old, value)
		}
	case isList && (wasList || before == nil && len(afterList) > 0):
		c.walkList(path, beforeList, afterList)
	case !reflect.DeepEqual(before, after):
		c.found = append(c.found, Difference{Path: path, Before: before, After: after})
	}
}

func (c *comparison) walkList(path Path, before, after []any) {
	for i, j := range c.pair(after, before) {
		if j < 0 {
			c.found = append(c.found, Difference{Path: path.Item(i, after[i]), After: after[i]})
		} else {
			c.walk(path.Item(i, after[i]), before[j], after[i])
		}
	}
	for j, i := range c.pair(before, after) {
		if i < 0 {
			c.found = append(c.found, Difference{Path: path.Item(j, before[j]), Before: before[j]})
		}
	}
}

// KeysOfBoth returns the keys that either map has, sorted.
func KeysOfBoth[Value any](a, b map[string]Value) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
