package valuereads

import (
	"slices"
	"text/template/parse"
)

// run follows one template through all its branches.
type run struct {
	*analysis
	variables []*variable
	// printed holds what the template writes, piece by piece.
	printed []value
}

type variable struct {
	name  string
	value value
}

func (r *run) list(list *parse.ListNode, dot value) {
	if list == nil {
		return
	}
	outer := len(r.variables)
	for _, node := range list.Nodes {
		if r.steps++; r.steps > mostSteps {
			break
		}
		r.node(node, dot)
	}
	r.variables = r.variables[:outer]
}

func (r *run) node(node parse.Node, dot value) {
	outer := len(r.variables)
	switch n := node.(type) {
	case *parse.TextNode:
		r.printed = append(r.printed, unknown())
	case *parse.ActionNode:
		if result := r.pipeline(n.Pipe, dot); len(n.Pipe.Decl) == 0 {
			r.print(result)
		}
		// Its variables last to the end of the list.
		return
	case *parse.TemplateNode:
		r.print(r.include(text(n.Name), r.pipeline(n.Pipe, dot)))
	case *parse.IfNode:
		r.pipeline(n.Pipe, dot)
		r.list(n.List, dot)
		r.list(n.ElseList, dot)
	case *parse.WithNode:
		r.list(n.List, r.pipeline(n.Pipe, dot))
		r.list(n.ElseList, dot)
	case *parse.RangeNode:
		r.loop(n, dot)
	}
	r.variables = r.variables[:outer]
}

// print takes a value for whole. What a function has said it never returns, as fail does, is not printed.
func (r *run) print(v value) {
	if v != nil {
		r.use(v)
		r.printed = append(r.printed, text(v.globs()...))
	}
}

func (r *run) loop(n *parse.RangeNode, dot value) {
	item := r.commands(n.Pipe, dot).field(anyText)
	for i, declared := range n.Pipe.Decl {
		given := item
		if i+1 < len(n.Pipe.Decl) {
			given = unknown()
		}
		r.bind(n.Pipe, declared, given)
	}
	printed := len(r.printed)
	// What one round assigns, the next reads. What still grows then could lead anywhere below.
	if len(r.round(n.List, item)) > 0 {
		r.round(n.List, item).readTables(false)
	}
	if len(r.printed) > printed {
		r.printed = append(r.printed, unknown())
	}
	r.list(n.ElseList, dot)
}

// round follows the body of a loop once, and returns what that adds to the variables from outside it.
func (r *run) round(body *parse.ListNode, item value) (added value) {
	known := make([]int, len(r.variables))
	for i, v := range r.variables {
		known[i] = len(v.value)
	}
	r.list(body, item)
	for i, v := range r.variables {
		added = append(added, v.value[known[i]:]...)
	}
	return added
}

func (r *run) pipeline(pipe *parse.PipeNode, dot value) value {
	if pipe == nil {
		return unknown()
	}
	result := r.commands(pipe, dot)
	for _, declared := range pipe.Decl {
		r.bind(pipe, declared, result)
	}
	return result
}

// bind adds to what a variable may be if it is assigned, as that may be under a condition.
func (r *run) bind(pipe *parse.PipeNode, declared *parse.VariableNode, v value) {
	if !pipe.IsAssign {
		r.variables = append(r.variables, &variable{name: declared.Ident[0], value: union(v)})
		return
	}
	target := r.variable(declared.Ident[0])
	target.value = union(target.value, v)
}

func (r *run) variable(name string) *variable {
	for _, v := range slices.Backward(r.variables) {
		if v.name == name {
			return v
		}
	}
	return &variable{}
}

func (r *run) commands(pipe *parse.PipeNode, dot value) (result value) {
	for i, command := range pipe.Cmds {
		var arguments []value
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, r.operand(argument, dot))
		}
		if i > 0 {
			arguments = append(arguments, result)
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			result = r.call(function.Ident, arguments, command)
			continue
		}
		// With arguments this is a method, such as .Files.Get.
		result = r.operand(command.Args[0], dot)
		r.use(arguments...)
	}
	return result
}

func (r *run) operand(node parse.Node, dot value) value {
	switch n := node.(type) {
	case *parse.DotNode:
		return dot
	case *parse.FieldNode:
		return r.fields(dot, n.Ident)
	case *parse.VariableNode:
		return r.fields(r.variable(n.Ident[0]).value, n.Ident[1:])
	case *parse.ChainNode:
		return r.fields(r.operand(n.Node, dot), n.Field)
	case *parse.PipeNode:
		return r.pipeline(n, dot)
	case *parse.IdentifierNode:
		return r.call(n.Ident, nil, nil)
	case *parse.NumberNode:
		return text(n.Text)
	case *parse.StringNode:
		r.noteText(n.Text)
		return text(n.Text)
	}
	return unknown()
}

// fields knows the methods that Helm gives .Values.
func (r *run) fields(v value, names []string) value {
	for _, name := range names {
		switch name {
		case "AsMap":
		case "YAML", "Table", "PathValue":
			r.use(v)
			v = unknown()
		default:
			v = v.field(name)
		}
	}
	return v
}
