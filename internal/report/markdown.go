package report

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// MinSize is the least MaxSize that holds a verdict, the counts and a word on what was left out.
const MinSize = 1000

const (
	defaultContext = 3
	// A diff that must shrink is cut to about this size, so that one large object crowds out no other.
	shortDiff = 3000
	maxLine   = 500
)

func writeMarkdown(out *bytes.Buffer, p plan.Plan, options Options) error {
	c := &comment{head: markdownHead(p, options)}
	markdownFindings(c, p, plan.Blocker)
	markdownFindings(c, p, plan.Warning)
	markdownCounts(c, p)
	for _, release := range p.Releases {
		var in *section
		if len(p.Releases) > 1 {
			in = &section{text: "\n### " + code(qualifiedName(p, release)) + "\n"}
		}
		all := reviewed(release, options)
		markdownHighlights(c, in, release, all)
		markdownRepeats(c, in, all)
		markdownDiffs(c, in, all, options)
	}
	out.WriteString(c.fit(options.MaxSize))
	return nil
}

// ValidMarker reports whether the name can stand in an HTML comment.
func ValidMarker(name string) bool {
	return name == "" || len(name) <= 100 && regexp.MustCompile(`^[A-Za-z0-9]+([._/-][A-Za-z0-9]+)*$`).MatchString(name)
}

func markdownHead(p plan.Plan, options Options) string {
	marker := "<!-- " + strings.TrimSuffix("helm-diff2:"+options.Marker, ":") + " -->\n"
	subject := count(len(p.Releases), "release")
	if len(p.Releases) == 1 {
		subject = strings.TrimSuffix(code(releaseName(p.Releases[0]))+", "+versions(p.Releases[0], code), ", ")
	}
	head := func(subject string) string {
		return fmt.Sprintf("%s## %s: %s\n\n%s.\n", marker, verdict(p.Status()), subject, capital(tallyOf(p.Releases...).String()))
	}
	if text := head(subject); len(text)+omissionRoom <= options.MaxSize {
		return text
	}
	return head(count(len(p.Releases), "release"))
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// qualifiedName names the cluster too, where a plan spans several.
func qualifiedName(p plan.Plan, release plan.Release) string {
	if release.KubeContext != "" && slices.ContainsFunc(p.Releases, func(other plan.Release) bool {
		return other.KubeContext != "" && other.KubeContext != release.KubeContext
	}) {
		return release.KubeContext + "/" + releaseName(release)
	}
	return releaseName(release)
}

func markdownFindings(c *comment, p plan.Plan, severity plan.Severity) {
	in, rank := &section{text: "\n### Warnings\n\n"}, rankWarning
	if severity == plan.Blocker {
		in, rank = &section{text: "\n### Blockers\n\n"}, rankBlocker
		failures := &section{text: "\n### Errors\n\n"}
		for _, release := range p.Releases {
			if release.Status == plan.Failed {
				c.add(failures, rank, "error", "- "+code(qualifiedName(p, release))+" has no plan:\n"+fenced("text", clip(release.Error, 1000), "  "))
			}
		}
	}
	for _, release := range p.Releases {
		where := ""
		if len(p.Releases) > 1 {
			where = " in " + code(qualifiedName(p, release))
		}
		for _, group := range alike(release.Findings, severity) {
			c.add(in, rank, string(severity), group.line(where))
			if len(group.fixes) > 0 {
				c.add(in, rankFix, "suggested command", fenced("sh", strings.Join(group.fixes, "\n"), "  "))
			}
		}
	}
}

// findingGroup is the findings that differ only in their object.
type findingGroup struct {
	plan.Finding
	objects, fixes []string
}

func alike(findings []plan.Finding, severity plan.Severity) []*findingGroup {
	var groups []*findingGroup
	byMessage := map[string]*findingGroup{}
	for _, finding := range findings {
		if finding.Severity != severity {
			continue
		}
		group := byMessage[finding.Message]
		if group == nil {
			group = &findingGroup{Finding: finding}
			groups, byMessage[finding.Message] = append(groups, group), group
		}
		if finding.Object != nil {
			group.objects = append(group.objects, finding.Object.String())
		}
		if finding.Fix != "" && !slices.Contains(group.fixes, finding.Fix) {
			group.fixes = append(group.fixes, finding.Fix)
		}
	}
	return groups
}

func (g *findingGroup) line(where string) string {
	return strings.TrimSpace("- **"+code(string(g.Code))+"** "+list(g.objects, 10, code)) + where + ": " + prose(g.Message) + "\n"
}

func markdownCounts(c *comment, p plan.Plan) {
	table := &section{text: "\n| Release | Chart | Status | Add | Change | Remove | Adopt | Orphan |\n| --- | --- | --- | --: | --: | --: | --: | --: |\n"}
	for _, release := range p.Releases {
		cells, t := []string{cell(qualifiedName(p, release)), versions(release, cell), string(release.Status)}, tallyOf(release)
		for _, action := range actions() {
			cells = append(cells, strconv.Itoa(t.actions[action]))
		}
		rank := rankCounts
		if release.Status == plan.Unchanged {
			rank = rankRemoval
		}
		c.add(table, rank, "table row", "| "+strings.Join(cells, " | ")+" |\n")
	}
}

// reviewed lists every change for the formats that a reviewer reads: orphans and adoptions too.
func reviewed(release plan.Release, options Options) []*entry {
	all := slices.DeleteFunc(entries(release, options), func(e *entry) bool { return e.verb == verbOwnership || e.verb == verbOrphan })
	for _, change := range release.Changes {
		if change.Action == plan.Orphan || change.Action == plan.Adopt && change.BeforeText == change.AfterText && !change.Suppressed {
			all = append(all, newEntry(release, change, options))
		}
	}
	for _, e := range all {
		if e.Suppressed {
			e.Before, e.After, e.BeforeText, e.AfterText = nil, nil, "", ""
		}
	}
	return all
}

// title reads "change" or "rename", and then the object.
func (e *entry) title(quote func(string) string) string {
	text := string(e.Action) + " " + quote(e.Object.String())
	if e.RenamedTo != nil && *e.RenamedTo != e.Object {
		text += " and add " + quote(e.RenamedTo.String())
	}
	if e.Hook {
		text += " (hook)"
	}
	return text
}

// hunks calls show for each line that a reviewer sees, and with -1 for each gap between them.
func (e *entry) hunks(options Options, show func(position int)) {
	context, started := options.Context, false
	if context < 0 {
		context = defaultContext
	}
	shown := visible(e.lines, context)
	for i, line := range e.lines {
		// helm-diff's empty line for an absent side, and the one that ends a text, say nothing.
		blank := line.Text == "" && (i == len(e.lines)-1 || line.Op == diff.Removed && e.BeforeText == "" || line.Op == diff.Added && e.AfterText == "")
		if !shown[i] || blank {
			continue
		}
		if started && !shown[i-1] {
			show(-1)
		}
		show(i)
		started = true
	}
}

func markdownDiffs(c *comment, parent *section, all []*entry, options Options) {
	all = slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return e.folded || e.verb == verbOrphan })
	compare(all, options, true)
	slices.SortStableFunc(all, func(a, b *entry) int {
		first, _ := a.importance()
		second, _ := b.importance()
		return cmp.Compare(first, second)
	})
	in := &section{parent: parent, text: "\n**Diffs**\n"}
	for _, e := range all {
		var body strings.Builder
		cut, rest := 0, 0
		e.hunks(options, func(i int) {
			if i < 0 {
				body.WriteString("@@ … @@\n")
			} else {
				body.WriteString(string(e.lines[i].Op) + " " + oneLine(clip(e.lines[i].Text, maxLine)) + "\n")
			}
			if rest++; body.Len() <= shortDiff {
				cut, rest = body.Len(), 0
			}
		})
		details := func(body, after string) string {
			if body = fenced("diff", body, ""); e.Suppressed || e.emptied {
				body = "Its content is suppressed.\n"
			}
			return "\n<details><summary>" + e.title(codeTag) + "</summary>\n\n" + body + after + "\n</details>\n"
		}
		rank, noun := e.importance()
		if p := c.add(in, rank, noun, details(body.String(), "")); rest > 5 {
			p.short = details(body.String()[:cut], "\n"+count(rest, "more line")+" left out.\n")
		}
	}
}

func (e *entry) importance() (rank, string) {
	switch {
	case e.Kind == "CustomResourceDefinition":
		return rankDefinition, "CRD diff"
	case slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}, e.Kind):
		return rankWorkload, "workload diff"
	case e.verb == verbAdd || e.verb == verbRemove:
		return rankWholeObject, "added or removed object"
	}
	return rankChange, "other diff"
}
