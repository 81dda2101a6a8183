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
	// Defaults have another value, or are switches that come and are on.
	Defaults []plan.DefaultChange
	// MinorDefaults come, go or are switched off, or are the versions of images, which have a list of their own.
	MinorDefaults []plan.DefaultChange
	Changelogs    []plan.Changelog
	// Causes is empty unless both the chart and the values change.
	Causes        map[plan.Cause][]plan.Object
	CausesUnknown bool
}

func whyOf(release plan.Release) Why {
	why := Why{Values: release.Why.Values, CausesUnknown: release.Why.CausesUnknown, Causes: map[plan.Cause][]plan.Object{}}
	for _, change := range slices.SortedStableFunc(slices.Values(release.Why.Defaults), func(a, b plan.DefaultChange) int {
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

// weight orders defaults; the first matters most.
type weight int

const (
	flippedSwitch weight = iota
	otherValue
	newSwitchOn
	imageVersion
	comesOrGoes
	switchedOff
)

func weightOf(change plan.DefaultChange) weight {
	_, isSwitch := change.After.(bool)
	key := strings.ToLower(change.Key)
	switch {
	case change.SwitchedOff:
		return switchedOff
	case change.Before == nil && change.After == true:
		return newSwitchOn
	case change.Before == nil, change.After == nil:
		return comesOrGoes
	case isSwitch:
		return flippedSwitch
	case strings.HasSuffix(key, "image.tag"), strings.Contains(key, "image.digest"):
		return imageVersion
	}
	return otherValue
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
