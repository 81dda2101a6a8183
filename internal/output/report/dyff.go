package report

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gonvenience/bunt"
	"github.com/gonvenience/ytbx"
	"github.com/homeport/dyff/pkg/dyff"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func writeDyff(out *bytes.Buffer, p plan.Plan, options Options) error {
	// dyff has only this global switch.
	if bunt.SetColorSettings(bunt.OFF, bunt.OFF); options.Color {
		bunt.SetColorSettings(bunt.ON, bunt.ON)
	}
	// helm-diff's dyff lists the keys of suppressed Secrets.
	if options.RedactedSecrets {
		options.Suppress = slices.DeleteFunc(slices.Clone(options.Suppress), func(kind string) bool { return kind == "Secret" })
	}
	for _, release := range p.Releases {
		options.heading(out, release)
		all := slices.DeleteFunc(entries(release, options), func(e *entry) bool { return e.verb == verbOwnership })
		for _, e := range all {
			if e.Suppressed {
				out.WriteString(options.paint(e.style().color, oneLine(e.key)+" "+e.style().done) + " its content is suppressed\n")
			} else if e.LinesSuppressed {
				// What is left of the texts need not be YAML.
				e.BeforeText, e.AfterText = formatted(e.Before), formatted(e.After)
			}
		}
		all = slices.DeleteFunc(all, func(e *entry) bool { return e.Suppressed })
		compare(all, options, false)
		from, fromErr := dyffSide(all, diff.Added)
		to, toErr := dyffSide(all, diff.Removed)
		if err := cmp.Or(fromErr, toErr); err != nil {
			return fmt.Errorf("what --suppress-output-line-regex leaves is not YAML: %w", err)
		}
		renames := options.FindRenames || slices.ContainsFunc(all, func(e *entry) bool { return e.verb == verbRename })
		compared, err := dyff.CompareInputFiles(from, to, dyff.IgnoreWhitespaceChanges(true), dyff.KubernetesEntityDetection(true), dyff.DetectRenames(renames))
		if err != nil {
			return err
		}
		var text strings.Builder
		if err := (&dyff.HumanReport{Report: compared, OmitHeader: true, MinorChangeThreshold: 0.1}).WriteReport(&text); err != nil {
			return err
		}
		out.WriteString(text.String())
	}
	return nil
}

func formatted(fields map[string]any) string {
	if fields == nil {
		return ""
	}
	return manifest.Format(fields)
}

// dyffSide returns one side of the entries as documents, their values made printable.
func dyffSide(all []*entry, other diff.Op) (ytbx.InputFile, error) {
	var stream bytes.Buffer
	for _, e := range all {
		stream.WriteString("---\n")
		for _, line := range e.lines {
			if line.Op != other {
				stream.WriteString(line.Text + "\n")
			}
		}
	}
	documents, err := ytbx.LoadYAMLDocuments(stream.Bytes())
	for nodes := slices.Clone(documents); len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Content...) {
		nodes[0].Value = Printable(nodes[0].Value)
	}
	return ytbx.InputFile{Documents: documents}, err
}
