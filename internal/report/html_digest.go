package report

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func pageDigest(p plan.Plan, options Options) page {
	n := narration{voice: htmlVoice(), diffs: func(plan.Release, digest.Digest) []*entry { return nil }}
	data := page{Verdict: verdict(p.Status()), Subject: markup(n.planSubject(p)), Summary: markup(n.planSummary(p)), Overview: markups(n.overview(p))}
	for _, release := range p.Releases {
		if release.Status == plan.Failed {
			data.Errors = append(data.Errors, pageError{Release: qualifiedName(p, release), Text: release.Error})
		}
	}
	for _, finding := range findingsToList(p) {
		if finding.Severity == plan.Note {
			data.Notes = append(data.Notes, n.pageFinding(p, finding))
		} else {
			data.Findings = append(data.Findings, n.pageFinding(p, finding))
		}
	}
	for _, c := range n.chapters(p, options) {
		var shown pageChapter
		if len(p.Releases) > 1 {
			shown.Names = markup(c.names(p, n.code))
		}
		for _, t := range c.topics {
			shown.Topics = append(shown.Topics, pageTopic{Title: t.title, More: t.foldTitle(), Lines: markups(t.lines), Folded: markups(t.folded)})
		}
		data.Chapters = append(data.Chapters, shown)
	}
	return data
}

func (v voice) pageFinding(p plan.Plan, finding digest.Finding) pageFinding {
	shown, named := pageFinding{FindingKind: finding.FindingKind, Fix: strings.Join(finding.Fixes, "\n")}, 0
	for _, subject := range finding.Subjects {
		shown.Subjects = append(shown.Subjects, markup(v.subject(p, subject, mostObjects)))
		named += max(1, len(subject.Objects))
	}
	shown.FoldsFix = isLong(shown.Fix)
	if named > mostObjects {
		shown.Fold = count(named, "object")
	}
	return shown
}
