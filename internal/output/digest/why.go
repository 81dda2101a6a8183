package digest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Why is what changed among a release's inputs, with what is most likely to matter first.
type Why struct {
	Values []plan.ValueChange
	// Defaults have another value, or come or go and show in a diff, or are switches that come and are on.
	Defaults []plan.DefaultChange
	// MinorDefaults come, go or are switched off, or are the versions of images, which have a list of their own.
	MinorDefaults []plan.DefaultChange
	Changelogs    []plan.Changelog
	// Causes is empty unless both the chart and the values change.
	Causes        map[plan.Cause][]plan.Object
	CausesUnknown bool
}

func whyOf(release plan.Release, changes []Change) Why {
	weightOf := changedFields(changes, release.Why.Defaults).weightOf
	why := Why{Values: release.Why.Values, CausesUnknown: release.Why.CausesUnknown, Causes: map[plan.Cause][]plan.Object{}}
	for _, change := range slices.SortedStableFunc(slices.Values(release.Why.Defaults), func(a, b plan.DefaultChange) int {
		// Of the many that a diff may show, one with a short key is the more general setting.
		if weightOf(a) == inDiff && weightOf(b) == inDiff {
			return len(a.Key) - len(b.Key)
		}
		return cmp.Compare(weightOf(a), weightOf(b))
	}) {
		if weightOf(change) < imageVersion {
			why.Defaults = append(why.Defaults, change)
		} else {
			why.MinorDefaults = append(why.MinorDefaults, change)
		}
	}
	for _, log := range release.Why.Changelogs {
		log.Entries = alarmingFirst(log.Entries)
		why.Changelogs = append(why.Changelogs, log)
	}
	for _, change := range release.Changes {
		if change.Cause != "" {
			why.Causes[change.Cause] = append(why.Causes[change.Cause], change.Object)
		}
	}
	return why
}

// alarmingFirst goes by Artifact Hub's kinds, and by how Conventional Commits mark a breaking change.
func alarmingFirst(entries []plan.ChangelogEntry) []plan.ChangelogEntry {
	var alarming, others []plan.ChangelogEntry
	for _, entry := range entries {
		breaks := strings.Contains(entry.Description, "!:") || strings.Contains(strings.ToLower(entry.Description), "breaking")
		if breaks || slices.Contains([]string{"removed", "deprecated", "security"}, entry.Kind) {
			alarming = append(alarming, entry)
		} else {
			others = append(others, entry)
		}
	}
	return append(alarming, others...)
}
