package v3

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// pinTemplates makes the templates of a chart take their volatile values from a pinServer. inText says that the text
// which they give to tpl may call for some too.
func pinTemplates(top *chart.Chart, inText bool) {
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		// Aliases of one subchart share its files.
		templates := make([]*chart.File, len(charts[0].Templates))
		for i, file := range charts[0].Templates {
			templates[i] = &chart.File{Name: file.Name, Data: []byte(pinned(string(file.Data), inText))}
		}
		charts[0].Templates = templates
	}
}

// pinned returns a template with its volatile calls rewritten. One that does not parse is left for Helm to refuse.
func pinned(text string, inText bool) string {
	calls := helm.Calls{}
	calls.Scan(text)
	handsOnText := inText && strings.Contains(text, "tpl")
	if len(calls) == 0 && !handsOnText {
		return text
	}
	top, trees := parse.New(""), map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	if _, err := top.Parse(text, "", "", trees); err != nil {
		return text
	}
	var rewritten strings.Builder
	for name, tree := range trees {
		rewriter{inText: inText}.visit(tree.Root)
		if name == "" {
			rewritten.WriteString(tree.Root.String())
		} else {
			fmt.Fprintf(&rewritten, "{{define %q}}%s{{end}}", name, tree.Root)
		}
	}
	return rewritten.String()
}

// rewriter changes a tree that is only to be printed, in which an identifier may therefore hold any text.
type rewriter struct{ inText bool }

func (r rewriter) visit(node parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			r.visitAll(node.Nodes...)
		}
	case *parse.TextNode:
		// A brace that trimming has moved up to an action would open it.
		if text, found := strings.CutSuffix(string(node.Text), "{"); found {
			node.Text = []byte(text + `{{"{"}}`)
		}
	case *parse.ActionNode:
		r.visit(node.Pipe)
	case *parse.IfNode:
		r.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.RangeNode:
		r.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.WithNode:
		r.visitAll(node.Pipe, node.List, node.ElseList)
	case *parse.TemplateNode:
		r.visit(node.Pipe)
	case *parse.ChainNode:
		r.visit(node.Node)
	case *parse.PipeNode:
		for i := 0; node != nil && i < len(node.Cmds); i++ {
			r.command(node.Cmds[i])
		}
	case *parse.IdentifierNode:
		if before, after, volatile := around(node.Ident); volatile {
			node.Ident = "(" + before + " " + after + ")"
		}
	}
}

func (r rewriter) visitAll(nodes ...parse.Node) {
	for _, node := range nodes {
		r.visit(node)
	}
}

func (r rewriter) command(command *parse.CommandNode) {
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	if !isCall {
		r.visitAll(command.Args...)
		return
	}
	r.visitAll(command.Args[1:]...)
	if function.Ident == "tpl" && r.inText && len(command.Args) > 1 {
		text := &parse.CommandNode{Args: []parse.Node{parse.NewIdentifier(`list "tpl"`), command.Args[1], parse.NewIdentifier(askServer)}}
		command.Args[1] = &parse.PipeNode{Cmds: []*parse.CommandNode{text}}
	} else if before, after, volatile := around(function.Ident); volatile {
		function.Ident, command.Args = before, append(command.Args, parse.NewIdentifier(after))
	}
}

const askServer = `| toJson | b32enc | lookup "` + pinsAPI + `" "Call" "" | dig "result" ""`

// around returns what stands before and after the arguments of a volatile function.
func around(function string) (before, after string, volatile bool) {
	before = fmt.Sprintf("list %q", function)
	switch function {
	case "now":
		return before, fmt.Sprintf("%s | toDate %q", askServer, time.RFC3339Nano), true
	case "randInt":
		return before, askServer + " | int", true
	case "keys":
		return function, "| sortAlpha", true
	case "values", "ago":
		// JSON would not keep the types that these work on.
		return "", "", false
	}
	return before, askServer, slices.Contains(helm.VolatileFunctions(), function)
}
