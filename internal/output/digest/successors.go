package digest

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// withSuccessors sets each object that gets a new name by design beside the one that follows it: a Job that is named
// after a version, and a ConfigMap or a Secret that is named after its content. Two whole objects would hide what differs.
func withSuccessors(release plan.Release) plan.Release {
	type lineage struct{ kind, namespace, origin string }
	type generations struct{ removed, added []int }
	versions := regexp.MustCompile(`(-[a-z0-9.]*[0-9][a-z0-9.]*)+$`)
	all := map[lineage]generations{}
	for i, change := range release.Changes {
		if !slices.Contains([]string{"Job", "ConfigMap", "Secret"}, change.Kind) {
			continue
		}
		of := lineage{change.Kind, change.Namespace, versions.ReplaceAllString(change.Name, "")}
		if change.Kind == "Job" {
			of.origin = cmp.Or(secrets.SourceLine(change.BeforeText), secrets.SourceLine(change.AfterText), of.origin)
		}
		found := all[of]
		switch {
		case change.RenamedTo != nil:
			// --find-renames has paired the objects.
			return release
		case change.Action == plan.Remove:
			found.removed = append(found.removed, i)
		case change.Action == plan.Add:
			found.added = append(found.added, i)
		}
		all[of] = found
	}
	release.Changes = slices.Clone(release.Changes)
	for _, found := range all {
		if len(found.removed) == 1 && len(found.added) == 1 {
			release.Changes[found.removed[0]].RenamedTo = new(release.Changes[found.added[0]].Object)
		}
	}
	return release
}
