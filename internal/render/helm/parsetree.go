package helm

import (
	"bytes"
	"fmt"
	"strings"
	"text/template/parse"
)

// ParseTemplate returns the parse tree of a template under the empty name, and those of what it defines under theirs.
func ParseTemplate(text string) (map[string]*parse.Tree, error) {
	top, trees := parse.New(""), map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	_, err := top.Parse(text, "", "", trees)
	return trees, err
}

// RewriteTemplate prints a template after edit has seen each node. As the tree is only printed, edit may put any text into an
// identifier. A template that does not parse is left for Helm to refuse.
func RewriteTemplate(text string, edit func(parse.Node)) string {
	trees, err := ParseTemplate(text)
	if err != nil {
		return text
	}
	var rewritten strings.Builder
	for name, tree := range trees {
		WalkTemplate(tree.Root, func(node parse.Node) {
			// A brace that trimming has moved up to an action would open it.
			if plain, isText := node.(*parse.TextNode); isText && bytes.HasSuffix(plain.Text, []byte("{")) {
				plain.Text = append(plain.Text[:len(plain.Text)-1], `{{"{"}}`...)
			}
			edit(node)
		})
		if name == "" {
			rewritten.WriteString(tree.Root.String())
		} else {
			fmt.Fprintf(&rewritten, "{{define %q}}%s{{end}}", name, tree.Root)
		}
	}
	return rewritten.String()
}

// WalkTemplate visits the nodes inside a node, and then the node itself.
func WalkTemplate(node parse.Node, visit func(parse.Node)) {
	for _, child := range childrenOf(node) {
		WalkTemplate(child, visit)
	}
	visit(node)
}

func childrenOf(node parse.Node) (children []parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			return node.Nodes
		}
	case *parse.PipeNode:
		for i := 0; node != nil && i < len(node.Cmds); i++ {
			children = append(children, node.Cmds[i])
		}
	case *parse.CommandNode:
		return node.Args
	case *parse.ActionNode:
		return []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		return []parse.Node{node.Pipe}
	case *parse.ChainNode:
		return []parse.Node{node.Node}
	case *parse.IfNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.RangeNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.WithNode:
		return []parse.Node{node.Pipe, node.List, node.ElseList}
	}
	return children
}
