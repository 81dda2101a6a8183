package helm

import "text/template/parse"

// ParseTemplate returns the parse tree of a template under the empty name, and those of what it defines under theirs.
func ParseTemplate(text string) (map[string]*parse.Tree, error) {
	top, trees := parse.New(""), map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	_, err := top.Parse(text, "", "", trees)
	return trees, err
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
