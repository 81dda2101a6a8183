package report

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

const defaultContext = 3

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
