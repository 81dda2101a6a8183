package v3

import (
	"fmt"
	"text/template"
	"text/template/parse"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// rewriter makes templates call a functionServer for the functions that a render replaces. Text that they give to tpl
// goes there too, to be rewritten in its turn.
type rewriter struct {
	replaced, volatile template.FuncMap
	// sawVolatile says that a template, or a text that was given to tpl, names a volatile function.
	sawVolatile bool
}

// rewriteChart changes the chart and its subcharts. The record must get the templates back as they were written.
func (r *rewriter) rewriteChart(top *chart.Chart) (restore func()) {
	written := map[*chart.Chart][]*chart.File{}
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		one := charts[0]
		written[one], one.Templates = one.Templates, nil
		add := func(name string, text []byte) {
			one.Templates = append(one.Templates, &chart.File{Name: name, Data: []byte(r.rewrite(string(text)))})
		}
		for _, file := range written[one] {
			add(file.Name, file.Data)
			if marker, needed := helm.FileMarker(file.Name); needed && r.replaced[helm.StartFile] != nil {
				add(marker.Path, marker.Data)
			}
		}
	}
	return func() {
		for one, templates := range written {
			one.Templates = templates
		}
	}
}

func (r *rewriter) rewrite(text string) string { return helm.RewriteTemplate(text, r.rewriteNode) }

func (r *rewriter) rewriteNode(node parse.Node) {
	switch node := node.(type) {
	case *parse.IdentifierNode:
		r.sawVolatile = r.sawVolatile || r.volatile[node.Ident] != nil
	case *parse.ChainNode:
		node.Node = r.rewriteOperand(node.Node)
	case *parse.CommandNode:
		r.rewriteCommand(node)
	}
}

// rewriteOperand is for a function that is called by its bare name, as in `date "2006" now` or now.Unix.
func (r *rewriter) rewriteOperand(operand parse.Node) parse.Node {
	if function, isCall := operand.(*parse.IdentifierNode); isCall && r.replaced[function.Ident] != nil {
		before, after := aroundArguments(function.Ident)
		function.Ident = "(" + before + " " + after + ")"
	}
	return operand
}

func (r *rewriter) rewriteCommand(command *parse.CommandNode) {
	for _, argument := range command.Args[1:] {
		r.rewriteOperand(argument)
	}
	function, isCall := command.Args[0].(*parse.IdentifierNode)
	switch {
	case !isCall:
	case function.Ident == "tpl" && len(command.Args) > 1:
		// The prefix keeps the name from being empty, for which lookup would ask for a list.
		send := parse.NewIdentifier(`| print "` + textPrefix + `" ` + askServer + " | b64dec")
		text := &parse.CommandNode{Args: []parse.Node{parse.NewIdentifier("b32enc"), command.Args[1], send}}
		command.Args[1] = &parse.PipeNode{Cmds: []*parse.CommandNode{text}}
	case r.replaced[function.Ident] != nil:
		before, after := aroundArguments(function.Ident)
		function.Ident, command.Args = before, append(command.Args, parse.NewIdentifier(after))
	}
}

const (
	askServer  = `| lookup "` + functionsAPI + `" "Call" "" | dig "result" ""`
	callServer = `| toJson | b32enc ` + askServer
)

// aroundArguments returns what stands before and after the arguments of a replaced function. As the result comes as
// JSON, one of Helm's own functions gives it its type back.
func aroundArguments(function string) (before, after string) {
	before = fmt.Sprintf("list %q", function)
	switch function {
	case "now":
		return before, fmt.Sprintf("%s | toDate %q", callServer, time.RFC3339Nano)
	case "randInt":
		return before, callServer + " | int"
	case "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey":
		return before, fmt.Sprintf(`%s | dig "Key" "" | b64enc | buildCustomCert (list %q %s | dig "Cert" "" | b64enc)`, callServer, lastResult, callServer)
	case "keys":
		return function, "| sortAlpha"
	case "values", "ago":
		// JSON would not keep the types that these work on, so they stay Helm's own.
		return function, ""
	}
	return before, callServer
}
