package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// verb is what helm-diff's formats say of an object. They list the verbs in this order.
type verb int

const (
	verbOwnership verb = iota
	verbModify
	verbRename
	verbRemove
	verbAdd
	verbOrphan
)

// entry is one item of a report: a change, a rename shown side by side, or a change of owner.
type entry struct {
	plan.Change
	verb verb
	// The object as helm-diff names it. A cluster-scoped one stands in the release's namespace.
	namespace, name, api, key string
	// lines is empty until compare is called. emptied says that suppression left no changed line.
	lines   []diff.Line
	emptied bool
	// onlySchema marks the part of a CRD that its summary stands for.
	onlySchema bool
	// hunks is empty until cutHunks is called.
	hunks []hunk
}

func newEntry(release plan.Release, change plan.Change, options Options) *entry {
	e := &entry{Change: change, verb: verbModify}
	// A change that was saved without its content tells nothing by its texts.
	adopted := change.Action == plan.Adopt && !change.Suppressed
	switch {
	case change.Action == plan.Orphan:
		e.verb = verbOrphan
	case change.Action == plan.Remove:
		e.verb = verbRemove
	case change.Action == plan.Add, adopted && change.BeforeText == "":
		e.verb = verbAdd
	}
	e.Suppressed = e.Suppressed || slices.Contains(options.Suppress, change.Kind)
	e.namespace, e.name = cmp.Or(change.Namespace, change.Alias.Namespace, release.Namespace), cmp.Or(change.Alias.Name, change.Name)
	e.api, _, _ = strings.Cut(change.APIVersion, "/")
	e.key = cmp.Or(change.Alias.Template, fmt.Sprintf("%s, %s, %s (%s)", e.namespace, e.name, change.Kind, e.api))
	return e
}

// entries lists a release's changes as helm-diff would. It has no word for an orphan, whose finding
// tells of it, nor for an adoption that changes nothing.
func entries(release plan.Release, options Options) []*entry {
	var all []*entry
	additions := map[plan.Object]*entry{}
	for _, change := range release.Changes {
		e := newEntry(release, change, options)
		if change.Owner != nil {
			owner := *e
			owner.verb, owner.BeforeText, owner.AfterText, owner.Suppressed = verbOwnership, change.Owner.Before, change.Owner.After, false
			all = append(all, &owner)
		}
		if e.verb == verbAdd {
			additions[e.Object] = e
		}
		leftBehind := e.verb == verbOrphan && release.Operation != plan.Uninstall
		adoptedAsItIs := e.verb == verbModify && e.Action == plan.Adopt && e.BeforeText == e.AfterText && !change.Suppressed
		if leftBehind || adoptedAsItIs {
			continue
		}
		all = append(all, e)
	}
	shownBeside := map[*entry]bool{}
	for _, e := range all {
		if e.RenamedTo == nil || additions[*e.RenamedTo] == nil {
			continue
		}
		added := additions[*e.RenamedTo]
		if e.verb, e.After, e.AfterText, shownBeside[added] = verbRename, added.After, added.AfterText, true; e.key == added.key {
			e.verb = verbModify
		}
	}
	all = slices.DeleteFunc(all, func(e *entry) bool { return shownBeside[e] })
	slices.SortStableFunc(all, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.verb, b.verb), cmp.Compare(a.key, b.key)) })
	return all
}

// compare fills in the entries' lines.
func compare(all []*entry, options Options, expand bool) {
	iter.ForEach(all, func(e **entry) { (*e).compare(options, expand) })
}

func (e *entry) compare(options Options, expand bool) {
	if e.verb == verbOrphan {
		return
	}
	before, after := e.BeforeText, e.AfterText
	if expand && e.verb != verbOwnership {
		before, after = expandEmbedded(e.Change)
	}
	e.lines = diff.Lines(before, after)
	if !e.losesLines(options) {
		return
	}
	e.lines = slices.DeleteFunc(e.lines, func(line diff.Line) bool { return linePatterns(options.SuppressLines).match(line.Text) })
	if !slices.ContainsFunc(e.lines, func(line diff.Line) bool { return line.Op != diff.Same }) {
		e.lines, e.emptied = nil, e.verb == verbModify || e.verb == verbRename
	}
}

func (e *entry) losesLines(options Options) bool {
	return e.LinesSuppressed || len(options.SuppressLines) > 0
}

// listed is entries for the formats that print no lines, and so compare them only to apply SuppressLines.
func listed(release plan.Release, options Options) []*entry {
	all := entries(release, options)
	if slices.ContainsFunc(all, func(e *entry) bool { return e.losesLines(options) }) {
		compare(all, options, false)
	}
	return all
}

// style is how helm-diff's formats put a verb.
type style struct{ changeType, color, done, planned string }

func (e *entry) style() style {
	const empty = "has changed, but diff is empty after suppression."
	var s style
	switch {
	case e.emptied:
		return style{"MODIFY_SUPPRESSED", brightBlue, empty, empty}
	case e.verb == verbOwnership:
		s = style{"OWNERSHIP", magenta, "changed ownership:", "to change ownership."}
	case e.verb == verbRemove:
		s = style{"REMOVE", red, "has been removed:", "to be removed."}
	case e.verb == verbAdd:
		s = style{"ADD", green, "has been added:", "to be added."}
	case e.verb == verbOrphan:
		s = style{"ORPHAN", magenta, "stays in the cluster.", "to stay in the cluster."}
	default:
		s = style{"MODIFY", yellow, "has changed:", "to be changed."}
	}
	if e.Transient {
		s.done = "runs as a hook and is then deleted:"
	}
	return s
}

// visible marks the lines that are within context lines of a change; a negative context marks all.
func visible(lines []diff.Line, context int) []bool {
	shown, reach := make([]bool, len(lines)), 0
	for i, line := range lines {
		if shown[i] = context < 0 || shown[i]; line.Op == diff.Same || context < 0 {
			continue
		}
		end := i + min(context, len(lines)-1-i)
		for j := max(reach, i-context); j <= end; j++ {
			shown[j] = true
		}
		reach = end + 1
	}
	return shown
}
