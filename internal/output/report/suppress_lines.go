package report

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// suppress takes the lines that match out of a change's texts, and the values on them out of its fields.
func (patterns linePatterns) suppress(change plan.Change) plan.Change {
	whole := !change.LinesSuppressed
	side := func(text string, fields map[string]any) (string, map[string]any) {
		lines := strings.Split(text, "\n")
		kept := slices.DeleteFunc(slices.Clone(lines), patterns.match)
		if text == "" || len(kept) == len(lines) {
			return text, fields
		}
		change.LinesSuppressed = true
		// A text that already lacks lines no longer tells where the fields stand.
		if !whole {
			text = manifest.Format(fields)
		}
		return strings.Join(kept, "\n"), patterns.fieldsLeft(text, fields)
	}
	change.BeforeText, change.Before = side(change.BeforeText, change.Before)
	change.AfterText, change.After = side(change.AfterText, change.After)
	return change
}

func (patterns linePatterns) fieldsLeft(text string, fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		// Helm's parser is the more lenient. Where nothing tells the fields' lines, none may stay.
		return map[string]any{}
	}
	l := layout{patterns: patterns, lines: strings.Split(text, "\n")}
	l.starts = make([]bool, len(l.lines)+1)
	l.markStarts(&document)
	return l.mapLeft(document.Content[0], fields)
}

// layout says on which lines of a text each value stands.
type layout struct {
	patterns linePatterns
	lines    []string
	// starts marks the lines, counted from 1, on which a key or a value starts.
	starts []bool
}

func (l layout) markStarts(node *yaml.Node) {
	l.starts[min(node.Line, len(l.lines))] = true
	for _, inner := range node.Content {
		l.markStarts(inner)
	}
}

// left returns what stays of a value, and false if nothing does.
func (l layout) left(node *yaml.Node, value any) (any, bool) {
	if node.Kind == yaml.AliasNode {
		left, stays := l.left(node.Alias, value)
		return left, stays && len(l.matching(node)) == 0
	}
	switch typed := value.(type) {
	case map[string]any:
		left := l.mapLeft(node, typed)
		return left, len(left) > 0 || len(typed) == 0 && len(l.matching(node)) == 0
	case []any:
		// An item that goes leaves a null, so that the others keep their positions.
		left := make([]any, len(typed))
		for i, item := range node.Content[:min(len(node.Content), len(typed))] {
			if inner, stays := l.left(item, typed[i]); stays {
				left[i] = inner
			}
		}
		return left, len(typed) == 0 || slices.ContainsFunc(left, func(item any) bool { return item != nil })
	case string:
		if node.Style&yaml.LiteralStyle != 0 {
			return withoutLines(typed, l.matching(node)), true
		}
	}
	return value, len(l.matching(node)) == 0
}

func (l layout) mapLeft(node *yaml.Node, fields map[string]any) map[string]any {
	left := maps.Clone(fields)
	for key, p := range pairs(node) {
		value, present := fields[key]
		if !present {
			continue
		}
		kept, stays := l.left(p.value, value)
		// What a map, a list or a block holds has lines of its own.
		isPlain := len(p.value.Content) == 0 && p.value.Style&yaml.LiteralStyle == 0
		if isPlain && len(l.matching(p.key)) > 0 {
			stays = false
		}
		if left[key] = kept; !stays {
			delete(left, key)
		}
	}
	return left
}

type pair struct{ key, value *yaml.Node }

// pairs returns the entries of a mapping under the keys that Helm's parser gives them, with those that << merges in.
func pairs(node *yaml.Node) map[string]pair {
	all := map[string]pair{}
	switch node.Kind {
	case yaml.AliasNode:
		return pairs(node.Alias)
	case yaml.SequenceNode:
		for _, merged := range slices.Backward(node.Content) {
			maps.Copy(all, pairs(merged))
		}
	case yaml.MappingNode:
		for entry := range slices.Chunk(node.Content, 2) {
			if entry[0].Tag != "!!merge" {
				all[keyOf(entry[0])] = pair{key: entry[0], value: entry[1]}
				continue
			}
			merged := pairs(entry[1])
			maps.Copy(merged, all)
			all = merged
		}
	}
	return all
}

// keyOf reads a key as YAML 1.1 does, to which a bare "on" is true.
func keyOf(node *yaml.Node) string {
	var truth bool
	if node.Style == 0 && len(node.Value) <= len("false") && node.Tag != "!!null" && node.Decode(&truth) == nil {
		return strconv.FormatBool(truth)
	}
	return node.Value
}

// matching returns the lines of a scalar that match, without their indentation.
func (l layout) matching(node *yaml.Node) map[string]bool {
	found := map[string]bool{}
	for number := node.Line; number <= len(l.lines) && (number == node.Line || !l.starts[number]); number++ {
		line := l.lines[number-1]
		trimmed := strings.TrimSpace(line)
		standsBetween := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 && (trimmed == "" || trimmed[0] == '#')
		if !standsBetween && l.patterns.match(line) {
			found[trimmed] = true
		}
	}
	return found
}

func withoutLines(text string, unwanted map[string]bool) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return unwanted[strings.TrimSpace(line)] }), "\n")
}
