package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Remarks returns what goes to stderr beside a report: the findings, and the errors of releases.
func Remarks(p plan.Plan, options Options, findings bool) []byte {
	var out bytes.Buffer
	for _, release := range withoutSoleEnvironment(p).Releases {
		if release.Status == plan.Failed {
			fmt.Fprintf(&out, "Error: release %s: %s\n", oneLine(releaseName(release)), Printable(release.Error))
		}
		// helm-diff's formats have no place for it, and the user may have named none.
		if findings && release.RollbackTo > 0 {
			fmt.Fprintf(&out, "Rollback of %s to revision %d.\n", oneLine(releaseName(release)), release.RollbackTo)
		}
		for _, finding := range release.Findings {
			if findings && !options.appends(release, finding) {
				options.writeFinding(&out, release, finding)
			}
		}
	}
	return out.Bytes()
}

// appends reports whether the finding follows the diff. Ansible and helmsman take any output for a change, so
// an unchanged release has none.
func (options Options) appends(release plan.Release, finding plan.Finding) bool {
	return options.Findings && finding.Severity != plan.Note && release.Status != plan.Unchanged
}

func (options Options) writeFinding(out *bytes.Buffer, release plan.Release, finding plan.Finding) {
	color := map[plan.Severity]string{plan.Blocker: red, plan.Warning: yellow}[finding.Severity]
	subject := "release " + releaseName(release)
	if finding.Object != nil && options.Headings {
		subject = finding.Object.String() + " in " + subject
	} else if finding.Object != nil {
		subject = finding.Object.String()
	}
	label := options.paint(color, oneLine(fmt.Sprintf("%s [%s]", strings.ToUpper(string(finding.Severity)), finding.Code)))
	fmt.Fprintf(out, "%s %s: %s\n", label, oneLine(subject), oneLine(finding.Message))
	for line := range strings.Lines(finding.Fix) {
		fmt.Fprintf(out, "    %s\n", oneLine(strings.TrimSuffix(line, "\n")))
	}
}
