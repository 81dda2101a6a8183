package helm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The linked SDKs take some charts that an earlier Helm refuses. This file finds those, after the SDK has rendered them.

// refusal returns the error that the calling Helm has for a chart. rendered is the copy without its disabled subcharts.
func (c *Chart) refusal(ctx context.Context, rendered Copy, request Request) error {
	caller := request.Capabilities.Helm
	err := errors.Join(c.largeFile(caller), unloadableSchema(rendered, request), c.linesOfEmptyFile(ctx, request))
	if err != nil {
		return fmt.Errorf("Helm %s refuses the chart: %w", caller.Version, err) //nolint:staticcheck // It starts with a name.
	}
	return nil
}

func (c *Chart) largeFile(caller Version) error {
	const limit = 5 << 20
	for _, file := range c.files {
		if len(file.Data) > limit && caller.RefusesLargeFiles() {
			return fmt.Errorf("%s is larger than 5 MiB; list it in .helmignore, or deploy with Helm 4.3", file.Path)
		}
	}
	return nil
}

// unloadableSchema has the schema's own compiler follow each reference, as only it knows which of them lead outside.
func unloadableSchema(rendered Copy, request Request) error {
	loader := &schemeWatcher{lacking: request.Capabilities.Helm.LackingSchemaSchemes()}
	if len(loader.lacking) == 0 || request.SkipSchemaValidation {
		return nil
	}
	for _, file := range rendered.Files() {
		if file.Path != "values.schema.json" {
			continue
		}
		const address = "file:///values.schema.json"
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(loader)
		// The SDK has judged all else about the schema.
		if schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(file.Data)); err == nil && compiler.AddResource(address, schema) == nil {
			_, _ = compiler.Compile(address)
		}
	}
	return loader.err
}

// schemeWatcher loads nothing, and notes a reference that the calling Helm cannot load.
type schemeWatcher struct {
	lacking []string
	err     error
}

func (w *schemeWatcher) Load(address string) (any, error) {
	if scheme := Scheme(address); slices.Contains(w.lacking, scheme) {
		w.err = fmt.Errorf("it cannot load a $ref to %s: in values.schema.json; pass --skip-schema-validation, or deploy with a later Helm", scheme)
	}
	return true, nil
}

const emptyLinesMessage = ".Files.Lines is called on an empty file"

// emptyLinesGuard takes the files and a name, and gives the name back. A file that is not there is nil, and no error.
const emptyLinesGuard = `{{define "diff2.lines"}}{{if eq (index (first .) (last .) | printf "%#.1v") "[]byte{}"}}` +
	`{{fail "` + emptyLinesMessage + `"}}{{end}}{{last .}}{{end}}`

// linesOfEmptyFile renders again with a guard before each call of .Files.Lines, which as a method cannot be replaced.
func (c *Chart) linesOfEmptyFile(ctx context.Context, request Request) error {
	isEmpty := func(file File) bool { return len(file.Data) == 0 && !strings.HasPrefix(file.Path, "templates/") }
	if !request.Capabilities.Helm.FailsOnLinesOfEmptyFile() || !slices.ContainsFunc(c.files, isEmpty) || !c.callsLines() {
		return nil
	}
	guarded, err := c.reload()
	if err != nil {
		return err
	}
	guarded.EditTemplates(func(text []byte) []byte { text, _ = withLinesGuarded(text); return text })
	request.Pins, request.Later, request.PostRenderer = nil, false, ""
	if _, err := guarded.Render(ctx, request); err != nil && strings.Contains(err.Error(), emptyLinesMessage) {
		return errors.New(emptyLinesMessage + "; give the file a line, or deploy with a later Helm")
	}
	return nil
}

func withLinesGuarded(text []byte) (_ []byte, callsLines bool) {
	rewritten := RewriteTemplate(string(text), func(node parse.Node) {
		pipe, _ := node.(*parse.PipeNode)
		for i := 0; pipe != nil && i < len(pipe.Cmds); i++ {
			command := pipe.Cmds[i]
			method := command.Args[0].String()
			hasArgument := len(command.Args) > 1 || i > 0
			if files, isLines := strings.CutSuffix(method, ".Lines"); isLines && hasArgument {
				if files == "" {
					files = "."
				}
				command.Args[0], callsLines = parse.NewIdentifier("list "+files), true
				command.Args = append(command.Args, parse.NewIdentifier(`| include "diff2.lines" | `+method))
			}
		}
	})
	if !callsLines {
		return text, false
	}
	return []byte(rewritten + emptyLinesGuard), true
}

// AsReadBy returns what a Helm makes of a values file. Its reader takes a line in pieces of 4,096 bytes, and may lose one that ends
// with both a piece and the file.
func AsReadBy(caller Version, values []byte) []byte {
	const piece = 4096
	lastLine := bytes.LastIndexByte(values, '\n') + 1
	if caller.DropsFullLastLine() && (len(values)-lastLine)%piece == 0 {
		return values[:lastLine]
	}
	return values
}
