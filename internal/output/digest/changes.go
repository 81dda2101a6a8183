package digest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Type says what the diff of a change shows.
type Type int

// The types, in the order in which changes are listed.
const (
	// Modified is an object before and after.
	Modified Type = iota
	// Renamed is a removed object beside the added one that takes its place.
	Renamed
	// Removed is a whole object that goes.
	Removed
	// Added is a whole object that comes.
	Added
	// OwnerOnly is an orphan, or an adoption that leaves the object as it is. It has no diff.
	OwnerOnly
)

// Change is one object as a reviewer reads it. Where a removal is shown beside an addition, After is the addition's.
type Change struct {
	plan.Change
	Type Type
	// hasSummary marks a CRD whose schemas were taken out of it.
	hasSummary bool
}

// Changes lists all that a release does to objects, with the content of the suppressed kinds left out.
func Changes(release plan.Release, suppressedKinds []string) []Change {
	changes := make([]Change, len(release.Changes))
	for i, change := range release.Changes {
		changes[i] = Change{Change: change, Type: typeOf(change)}
	}
	changes = joinRenames(changes, release.Namespace)
	for i := range changes {
		if changes[i].Suppressed || slices.Contains(suppressedKinds, changes[i].Kind) {
			changes[i].suppress()
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		if a.Type != b.Type || a.Type == OwnerOnly {
			return cmp.Compare(a.Type, b.Type)
		}
		return cmp.Compare(a.listedAs(release.Namespace), b.listedAs(release.Namespace))
	})
	return changes
}

func typeOf(change plan.Change) Type {
	// A change that was saved without its content tells nothing by its texts.
	adopted := change.Action == plan.Adopt && !change.Suppressed
	switch {
	case change.Action == plan.Remove:
		return Removed
	case change.Action == plan.Add, adopted && change.BeforeText == "":
		return Added
	case change.Action == plan.Orphan, adopted && change.BeforeText == change.AfterText:
		return OwnerOnly
	}
	return Modified
}

// joinRenames makes one change of each removal and the addition that it names.
func joinRenames(changes []Change, namespace string) []Change {
	additions := map[plan.Object]int{}
	for i, change := range changes {
		if change.Type == Added {
			additions[change.Object] = i
		}
	}
	joined := map[int]bool{}
	for i := range changes {
		removal := &changes[i]
		if removal.RenamedTo == nil {
			continue
		}
		position, found := additions[*removal.RenamedTo]
		if !found {
			continue
		}
		addition := changes[position]
		joined[position] = true
		removal.Type, removal.After, removal.AfterText = Renamed, addition.After, addition.AfterText
		if removal.listedAs(namespace) == addition.listedAs(namespace) {
			removal.Type = Modified
		}
	}
	var rest []Change
	for i, change := range changes {
		if !joined[i] {
			rest = append(rest, change)
		}
	}
	return rest
}

func (c *Change) suppress() {
	c.Suppressed = true
	c.Before, c.After = nil, nil
	c.BeforeText, c.AfterText = "", ""
}

// listedAs is what changes are sorted by, so that they come in the same order as in the default format.
func (c *Change) listedAs(releaseNamespace string) string {
	if c.Alias.Template != "" {
		return c.Alias.Template
	}
	namespace := cmp.Or(c.Namespace, c.Alias.Namespace, releaseNamespace)
	group, _, _ := strings.Cut(c.APIVersion, "/")
	return fmt.Sprintf("%s, %s, %s (%s)", namespace, cmp.Or(c.Alias.Name, c.Name), c.Kind, group)
}

func removed(changes []plan.Change) []plan.Object {
	var objects []plan.Object
	for _, change := range changes {
		if change.Action == plan.Remove {
			objects = append(objects, change.Object)
		}
	}
	return objects
}

func added(changes []plan.Change) []plan.Object {
	var objects []plan.Object
	for _, change := range changes {
		if change.Action == plan.Add && !change.Hook {
			objects = append(objects, change.Object)
		}
	}
	return objects
}
