package why

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// changelogs lists those of the chart and its subcharts that are newer than before.
func changelogs(before, after helm.Defaults) []plan.Changelog {
	old := map[string]string{}
	for _, edition := range editions(before) {
		old[edition.Name] = edition.Version
	}
	chartIsNewer := newer(before.Edition.Version, after.Edition.Version, before.Edition.Version != after.Edition.Version)
	var logs []plan.Changelog
	told := map[string]bool{}
	for _, edition := range editions(after) {
		entries := entriesOf(edition.Changes)
		// Where a record gives a range for a subchart, or nothing, the version of the whole chart decides.
		if len(entries) > 0 && !told[edition.Changes] && newer(old[edition.Name], edition.Version, chartIsNewer) {
			told[edition.Changes] = true
			logs = append(logs, plan.Changelog{Chart: edition.Name, Version: edition.Version, Entries: entries})
		}
	}
	return logs
}

func editions(defaults helm.Defaults) []helm.Edition {
	all := []helm.Edition{defaults.Edition}
	for _, name := range slices.Sorted(maps.Keys(defaults.Subcharts)) {
		all = append(all, editions(defaults.Subcharts[name])...)
	}
	return all
}

func newer(before, after string, ifUnknown bool) bool {
	old, oldErr := semver.NewVersion(before)
	current, err := semver.NewVersion(after)
	if errors.Join(oldErr, err) != nil {
		return ifUnknown
	}
	return current.GreaterThan(old)
}

// entriesOf reads Artifact Hub's two forms: a list of sentences, or of objects with a kind and a description.
// Text that is neither, as where a colon is not quoted, is taken line by line.
func entriesOf(text string) []plan.ChangelogEntry {
	var items []any
	err := yaml.Unmarshal([]byte(text), &items)
	var entries []plan.ChangelogEntry
	for _, item := range items {
		description := cmp.Or(fieldpath.Get[string](item), fieldpath.Get[string](item, "description"))
		if description != "" {
			entries = append(entries, plan.ChangelogEntry{Kind: fieldpath.Get[string](item, "kind"), Description: strings.TrimSpace(description)})
		}
	}
	if err == nil && len(entries) == len(items) {
		return entries
	}
	entries = nil
	for line := range strings.Lines(text) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "- "); line != "" {
			entries = append(entries, plan.ChangelogEntry{Description: line})
		}
	}
	return entries
}
