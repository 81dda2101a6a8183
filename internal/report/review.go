package report

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

const defaultContext = 3

// reviewed makes the entries of the formats that a reviewer reads.
func reviewed(changes []digest.Change) []*entry {
	all := make([]*entry, len(changes))
	for i, change := range changes {
		all[i] = &entry{Change: change.Change, verb: verbOf(change)}
	}
	return all
}

func verbOf(change digest.Change) verb {
	switch {
	case change.Action == plan.Orphan:
		return verbOrphan
	case change.Type == digest.Renamed:
		return verbRename
	case change.Type == digest.Removed:
		return verbRemove
	case change.Type == digest.Added:
		return verbAdd
	}
	return verbModify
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
