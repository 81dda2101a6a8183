package cmd

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/helm-diff2/helm-diff2/internal/output/forge"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// reportFlags say how a plan is printed, and what exit status it gives.
type reportFlags struct {
	format, color, diffTool       string
	files, suppressLines          []string
	options                       report.Options
	suppressSecrets, noColor      bool
	detailedExitCode, maskSecrets bool
	gate                          gateFlags
	// given tells which flags were set, by the user or by a variable.
	given   *pflag.FlagSet
	comment commentFlags
}

func (r *reportFlags) register(f *pflag.FlagSet) {
	r.given = f
	f.StringVarP(&r.format, "output", "o", "diff", "format, and on a terminal review if none is given: "+strings.Join(report.Names(), ", "))
	f.StringVar(&r.diffTool, "diff-tool", "", "print the changes with this command, which is given the old and the new text as two files")
	f.StringArrayVar(&r.files, "output-file", nil, "also write FORMAT=PATH, whole or not at all (repeatable)")
	f.IntVarP(&r.options.Context, "context", "C", -1, "unchanged lines to show around each change; -1 is all, or 3 in review, markdown, html and unified")
	f.StringArrayVar(&r.options.Suppress, "suppress", nil, "leave out the content of this kind, or with * of all; its changes still count (repeatable)")
	f.BoolVarP(&r.suppressSecrets, "suppress-secrets", "q", false, "the same as --suppress Secret")
	f.StringArrayVar(&r.suppressLines, "suppress-output-line-regex", nil, "leave out lines that match; their changes still count (repeatable)")
	f.BoolVar(&r.maskSecrets, "mask-secrets", true, "mask secrets outside Secrets too; with =false, only review, markdown, html and plan do")
	f.BoolVar(&r.options.ExpandEmbedded, "expand-embedded", false, "show JSON and YAML inside strings line by line")
	r.comment.register(f)
	f.BoolVar(&r.detailedExitCode, "detailed-exitcode", false, "exit with 2 if something would change")
	r.gate.register(f)
	f.BoolVar(&r.noColor, "no-color", false, "never use colour")
	color := cmdline.NewChoice(&r.color, "auto", "always", "never", "auto").WithBool("always", "never")
	f.VarPF(color, "color", "", "use colour: always, never, auto").NoOptDefVal = "always"
	alias := f.VarPF(color, "colour", "", "")
	alias.NoOptDefVal, alias.Hidden = "always", true
}

// joinColor lets --color stand alone, as in helm-diff, or before its value, as in Helm 4. So does --comment.
func joinColor(arguments []string) []string {
	arguments = slices.Clone(arguments)
	for i := 0; i+1 < len(arguments) && arguments[i] != "--"; i++ {
		flag, next := arguments[i], arguments[i+1]
		isColor := slices.Contains([]string{"--color", "--colour"}, flag) && slices.Contains([]string{"always", "never", "auto"}, next)
		isAddress := flag == "--comment" && forge.IsAddress(next)
		if isColor || isAddress {
			arguments = slices.Replace(arguments, i, i+2, flag+"="+next)
		}
	}
	return arguments
}

func (r *reportFlags) output(a *app) (out *output, err error) {
	if err := r.gate.joinLists(r.given); err != nil {
		return nil, err
	}
	out = &output{app: a, given: r.given, detailedExitCode: r.detailedExitCode, maskSecrets: r.maskSecrets}
	out.failOn, out.maxImpact = r.gate.failOn, r.gate.maxImpact
	if out.pullRequest, err = r.comment.pullRequest(); err != nil {
		return nil, err
	}
	if out.comments = out.pullRequest != nil; out.comments {
		a.tokens = append(forge.Tokens(os.Getenv), string(planKey()))
	}
	if err := checkRuleFiles(r.given, out.guard()); err != nil {
		return nil, err
	}
	if out.allowed, err = r.gate.allowed(); err != nil {
		return nil, err
	}
	if out.options, err = r.suppression(); err != nil {
		return nil, err
	}
	if out.format, err = report.Named(r.formatFor(a.stdout)); err != nil {
		return nil, err
	}
	if out.diffTool, err = shlex.Split(r.diffTool); err != nil {
		return nil, fmt.Errorf("--diff-tool: %w", err)
	}
	for _, text := range r.files {
		name, path, _ := strings.Cut(text, "=")
		if path == "" {
			return nil, fmt.Errorf("--output-file %q: write FORMAT=PATH, such as markdown=comment.md", text)
		}
		var file outputFile
		if file.format, err = report.Named(name); err == nil {
			file.path, err = filepath.Abs(path)
		}
		if err != nil {
			return nil, fmt.Errorf("--output-file: %w", err)
		}
		out.files = append(out.files, file)
	}
	options := &out.options
	options.Color = r.colorFor(a.stdout)
	options.Terminal = isTerminal(a.stdout)
	options.Words = options.Color && options.Terminal
	out.colorRemarks = r.colorFor(a.stderr) && isTerminal(a.stderr)
	options.Width, _, _ = term.GetSize(int(a.stdout.Fd())) // What is no terminal has none.
	options.MaxSize, options.Marker = r.comment.maxSize, r.comment.marker
	if err := r.comment.check(); err != nil {
		return nil, err
	}
	if path := os.Getenv("HELM_DIFF_TPL"); path != "" && out.uses(func(f report.Format) bool { return f.Name == "template" }) {
		if options.Template, err = report.ParseTemplate(path); err != nil {
			return nil, fmt.Errorf("HELM_DIFF_TPL: %w", err)
		}
	}
	return out, nil
}

// formatFor keeps helm-diff's format wherever a script, or someone who is used to it, may read.
func (r *reportFlags) formatFor(stdout *os.File) string {
	asked := r.given.Changed("output") || r.given.Changed("context")
	switch {
	case strings.TrimSpace(r.diffTool) != "":
		return "diff"
	case !asked && !installedAsDiff() && isTerminal(stdout):
		return "review"
	case r.format == "table":
		// That is what `helm upgrade` calls its format for people.
		return "diff"
	}
	return r.format
}

// suppression returns the options with all that is to be left out.
func (r *reportFlags) suppression() (options report.Options, err error) {
	options = r.options
	if r.suppressSecrets {
		options.Suppress = append(slices.Clip(options.Suppress), "Secret")
	}
	options.SuppressLines, err = cmdline.LinePatterns(r.suppressLines)
	return options, err
}

func (r *reportFlags) colorFor(file *os.File) bool {
	if r.noColor || r.color != "auto" {
		return !r.noColor && r.color == "always"
	}
	return isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
