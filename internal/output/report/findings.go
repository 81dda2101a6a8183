package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// So many objects are named before the message of a finding.
const mostInLine = 3

// Remarks returns what goes to stderr beside a report: the findings, and the errors of releases.
func Remarks(p plan.Plan, options Options, findings bool) []byte {
	var out bytes.Buffer
	p = withoutSolePlace(p)
	var releases []plan.Release
	for _, release := range p.Releases {
		if release.Status == plan.Failed {
			fmt.Fprintf(&out, "Error: release %s: %s\n", oneLine(releaseName(release)), Printable(release.Error))
		}
		// helm-diff's formats have no place for it, and the user may have named none.
		if findings && release.RollbackTo > 0 {
			fmt.Fprintf(&out, "Rollback of %s to revision %d.\n", oneLine(releaseName(release)), release.RollbackTo)
		}
		_, rest := options.appended(release)
		releases = append(releases, rest)
	}
	if findings {
		options.writeFindings(&out, releases...)
		if line := options.terminalVoice().notNew(releases); line != "" {
			fmt.Fprintf(&out, "%s; see %s.\n", line, elsewhere)
		}
	}
	return out.Bytes()
}

// appended returns the release with the findings that follow its diff, and with the rest. Ansible and helmsman take
// any output for a change, so an unchanged release has none.
func (options Options) appended(release plan.Release) (following, rest plan.Release) {
	following, rest = release, release
	following.Findings, rest.Findings = nil, nil
	for _, finding := range release.Findings {
		// What cannot be rendered is never passed over in silence, and a log has the room.
		finding.Existing = finding.Existing && !release.SameInputs
		if options.Findings && finding.Severity != plan.Note && !finding.Existing && release.Status != plan.Unchanged {
			following.Findings = append(following.Findings, finding)
		} else {
			rest.Findings = append(rest.Findings, finding)
		}
	}
	return following, rest
}

// writeFindings tells equal findings once. All below the first line of each can be pasted into a shell.
func (options Options) writeFindings(out *bytes.Buffer, releases ...plan.Release) {
	for _, finding := range digest.Findings(releases) {
		var subjects []string
		for _, subject := range finding.Subjects {
			subjects = append(subjects, options.subjects(releases, subject)...)
		}
		named, listed := strings.Join(subjects, ", "), []string(nil)
		if len(subjects) > mostInLine {
			named, listed = subjects[0]+" and "+strconv.Itoa(len(subjects)-1)+" more", []string{"# Also " + strings.Join(subjects[1:], ", ")}
		}
		fmt.Fprintf(out, "%s %s: %s\n", options.label(finding), oneLine(named), oneLine(finding.Message))
		for _, line := range append(listed, linesOf(finding.Fixes)...) {
			fmt.Fprintf(out, "    %s\n", oneLine(line))
		}
	}
}

func (options Options) subjects(releases []plan.Release, subject digest.Subject) []string {
	release := "release " + joined(each(subject.Releases, func(i int) string { return releaseName(releases[i]) }))
	switch {
	case len(subject.Objects) == 0:
		return []string{release}
	case options.Headings:
		return each(subject.Objects, func(object plan.Object) string { return object.String() + " in " + release })
	}
	return each(subject.Objects, plan.Object.String)
}

// label reads "WARNING [data-loss]". What is accepted has no colour.
func (options Options) label(finding digest.Finding) string {
	color := map[plan.Severity]string{plan.Blocker: red, plan.Warning: yellow}[finding.Severity]
	if finding.Accepted {
		color = ""
	}
	return options.paint(color, oneLine(fmt.Sprintf("%s [%s]", strings.ToUpper(string(finding.Severity)), finding.Code))) + acceptance(finding)
}

func linesOf(texts []string) []string {
	if len(texts) == 0 {
		return nil
	}
	return strings.Split(strings.Join(texts, "\n"), "\n")
}
