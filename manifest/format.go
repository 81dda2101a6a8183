package manifest

import (
	"crypto/rand"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v2"
)

// Format returns YAML in normal form: sorted keys, no comments, one style of quotes and indents.
func Format(fields map[string]any) string {
	p := pieces{mark: rand.Text()}
	rest, _ := p.cut(fields)
	var text strings.Builder
	p.write(&text, rest, 0)
	return text.String()
}

// The YAML library holds some 600 bytes for each value until its document ends, which for one large CRD is more than all
// else in a plan. So a map with more values than this is written as a document of its own, and put in its place.
const pieceSize = 200

// pieces holds the maps that were cut out. In the place of each stands {mark: its index}.
type pieces struct {
	mark string
	maps []any
}

// cut returns the value without its large maps, and how many values are left in it.
func (p *pieces) cut(value any) (_ any, size int) {
	before := len(p.maps)
	switch whole := value.(type) {
	case []any:
		rest := slices.Clone(whole)
		for i, item := range whole {
			var itemSize int
			rest[i], itemSize = p.cut(item)
			size += itemSize
		}
		value = rest
	case map[string]any:
		rest := whole
		for key, item := range whole {
			count := len(p.maps)
			item, itemSize := p.cut(item)
			if size += itemSize; len(p.maps) == count {
				continue
			}
			if count == before {
				rest = maps.Clone(whole)
			}
			rest[key] = item
		}
		if value = rest; size > pieceSize {
			p.maps = append(p.maps, rest)
			return map[string]any{p.mark: len(p.maps) - 1}, 1
		}
	}
	return value, size + 1
}

// write adds a map whose first key starts at the column where the text ends. The library folds long lines by their
// column, so it is given the map nested as deeply.
func (p *pieces) write(text *strings.Builder, value any, column int) {
	depth := column / 2
	for range depth {
		value = map[string]any{"k": value}
	}
	// Only channels, functions and the like fail to marshal, and no decoded document holds those.
	data, _ := yaml.Marshal(value)
	rest := strings.SplitAfterN(string(data), "\n", depth+1)[depth][column:]
	for {
		before, after, found := strings.Cut(rest, p.mark+": ")
		if text.WriteString(before); !found {
			return
		}
		number, after, _ := strings.Cut(after, "\n")
		index, _ := strconv.Atoi(number)
		p.write(text, p.maps[index], text.Len()-len(strings.TrimRight(text.String(), " -:")))
		rest = after
	}
}
