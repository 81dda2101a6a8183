package secrets

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// document is one side of a change, with the place of each key and value in its text.
type document struct {
	text string
	// tree has every scalar as the string that was written.
	tree    map[string]any
	scalars []scalarNode
}

// scalarNode is a key or a value. One that an alias repeats is listed again, under the alias's path.
type scalarNode struct {
	value string
	path  fieldpath.Path
	isKey bool
	// isBinary says that the value is base64, which may be cut into lines.
	isBinary     bool
	style        yaml.Style
	line, column int
}

var errNoObject = errors.New("the text is no object")

func parseDocument(text string) (*document, error) {
	d := &document{text: text}
	if text == "" {
		return d, nil
	}
	var root, rest yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text + "\n"))
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	// Text after the end of the object would be printed without having been searched.
	hasRest := !errors.Is(decoder.Decode(&rest), io.EOF)
	if hasRest || len(root.Content) != 1 || root.Content[0].Kind != yaml.MappingNode {
		return nil, errNoObject
	}
	// The text of a saved plan has passed no decoder, so its aliases may never end.
	const mostRepeats = 1_000_000
	r := reader{document: d, nodesLeft: len(text) + mostRepeats}
	d.tree, _ = r.read(root.Content[0], nil, nil).(map[string]any)
	if r.nodesLeft < 0 {
		return nil, errNoObject
	}
	return d, nil
}

type reader struct {
	*document
	nodesLeft int
}

// read returns the value of a node, and lists its scalars. anchors are those whose aliases have led here.
func (r *reader) read(node *yaml.Node, path fieldpath.Path, anchors []*yaml.Node) any {
	if r.nodesLeft--; r.nodesLeft < 0 || slices.Contains(anchors, node.Alias) {
		r.nodesLeft = -1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return r.read(node.Alias, path, append(slices.Clip(anchors), node.Alias))
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = r.read(item, append(slices.Clip(path), fieldpath.Step{InList: true, Index: i, Name: nameOf(item)}), anchors)
		}
		return list
	case yaml.MappingNode:
		return r.readMap(node, path, anchors)
	}
	r.add(node, path, false)
	return node.Value
}

func (r *reader) readMap(node *yaml.Node, path fieldpath.Path, anchors []*yaml.Node) map[string]any {
	table := make(map[string]any, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if key.Tag != "!!merge" || value.Kind == yaml.SequenceNode {
			keyPath := path.Key(key.Value)
			r.add(key, keyPath, true)
			table[key.Value] = r.read(value, keyPath, anchors)
			continue
		}
		included, _ := r.read(value, path, anchors).(map[string]any)
		for name, item := range included {
			if _, overridden := table[name]; !overridden {
				table[name] = item
			}
		}
	}
	return table
}

func (r *reader) add(node *yaml.Node, path fieldpath.Path, isKey bool) {
	if node.Kind == yaml.ScalarNode && node.Value != "" && len(path) > 0 {
		r.scalars = append(r.scalars, scalarNode{
			value: node.Value, path: path, isKey: isKey, isBinary: node.Tag == "!!binary", style: node.Style, line: node.Line, column: node.Column,
		})
	}
}

func nameOf(item *yaml.Node) string {
	if item.Kind == yaml.AliasNode {
		item = item.Alias
	}
	for i := 0; item.Kind == yaml.MappingNode && i+1 < len(item.Content); i += 2 {
		if item.Content[i].Value == "name" {
			return item.Content[i+1].Value
		}
	}
	return ""
}

// counterpart returns the text of the same key or field on the other side.
func (d *document) counterpart(s scalarNode, other *document) string {
	step, above := s.path[len(s.path)-1], s.path[:len(s.path)-1]
	if s.isKey {
		if table, _ := above.Get(other.tree).(map[string]any); table[step.Key] == nil {
			return ""
		}
		return s.value
	}
	// A key that is written twice has no say the first time.
	if overridden := s.path.Get(d.tree) != any(s.value); overridden && other.tree != nil {
		return s.value
	}
	if step.InList {
		// An argument has only moved if its list has grown or shrunk and still holds it.
		list, _ := above.Get(d.tree).([]any)
		otherList, _ := above.Get(other.tree).([]any)
		if len(list) != len(otherList) && slices.Contains(otherList, any(s.value)) {
			return s.value
		}
	}
	written, _ := s.path.Get(other.tree).(string)
	return written
}

// holdsBeside reports whether the scalar is in a list that has this item too.
func (d *document) holdsBeside(s scalarNode, item string) bool {
	list, _ := s.path[:len(s.path)-1].Get(d.tree).([]any)
	return slices.Contains(list, any(item))
}
