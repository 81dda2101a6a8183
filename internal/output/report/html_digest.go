package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

type pageKey struct {
	release string
	object  plan.Object
}

// pageDigest returns the page without its diffs, and the objects of which it tells all.
func pageDigest(p plan.Plan, options Options) (page, map[pageKey]bool) {
	told := map[pageKey]bool{}
	n := narration{voice: htmlVoice(), omitsNamespace: true, diffs: func(release plan.Release, d digest.Digest) []*entry {
		for _, object := range slices.Concat(d.OnlyRepeats, d.OnlyNames) {
			told[pageKey{qualifiedName(p, release), object}] = true
		}
		return nil
	}}
	s := n.tell(p, options)
	data := page{
		Status: p.Status(), Title: verdict(p), Verdict: verdictWords(p.Status()), Subject: markup(n.planSubject(p) + n.impact(p)),
		Summary: markup(strings.Join(append([]string{n.planSummary(p)}, n.preface(p)...), " ")), Overview: markups(n.overview(p, s)),
		NotNew:   markup(n.notNew(p.Releases)),
		Existing: each(digest.ExistingFindings(p.Releases), func(finding digest.Finding) pageFinding { return n.pageFinding(p, finding) }),
	}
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
	for _, c := range s.chapters {
		var shown pageChapter
		if len(p.Releases) > 1 {
			title, names := c.heading(n.voice)
			shown.Title, shown.Names = markup(title), markup(names)
		}
		for _, t := range c.topics {
			shown.Topics = append(shown.Topics, pageTopic{Title: t.title, More: t.foldTitle, Lines: markups(t.lines), Folded: markups(t.folded)})
		}
		if len(shown.Topics) > 0 {
			data.Chapters = append(data.Chapters, shown)
		}
	}
	return data, told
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
