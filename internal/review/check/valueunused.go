package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// valueUnused gives one finding for the keys that are new, and one for those that did nothing on the old side either.
func valueUnused(in *Input) (findings []plan.Finding) {
	if in.To.Rendering == nil {
		return nil
	}
	next := newValuesInUse(in.To, in.To.Rendering.Chart.Outline)
	unused := next.unused(obsoleteKeys(in))
	if len(unused) == 0 {
		return nil
	}
	before, byAge := unusedBefore(in), map[bool][][]string{}
	for _, path := range unused {
		wasUnused := slices.ContainsFunc(before, func(old []string) bool { return slices.Equal(old, path) })
		existing := wasUnused && hasNoNewKey(fieldpath.Get[any](in.From.Values, path...), fieldpath.Get[any](in.To.Values, path...))
		byAge[existing] = append(byAge[existing], path)
	}
	for _, existing := range []bool{false, true} {
		if paths := byAge[existing]; len(paths) > 0 {
			findings = append(findings, plan.Finding{
				Code: plan.ValueUnused, Severity: plan.Warning, Existing: existing,
				Message: fmt.Sprintf("You set %s. No chart has a default for that and no template reads it, so it does nothing.", next.spell(paths)),
				Fix:     advice("Correct the key, or take it out of your values."),
			})
		}
	}
	return findings
}

// valuesInUse holds the user's values of one side against its chart.
type valuesInUse struct {
	values   map[string]any
	defaults helm.Defaults
	reads    func() valuereads.Reads
}

func newValuesInUse(one side.Side, outline func() valuereads.Chart) valuesInUse {
	// Most values have a default, and then no template needs to be read.
	return valuesInUse{values: one.Values, defaults: one.Defaults, reads: sync.OnceValue(func() valuereads.Reads {
		return valuereads.Of(outline(), append(allDefaults(one.Defaults), one.Values)...)
	})}
}

func (v valuesInUse) unused(except []string) (unused [][]string) {
	var walk func(keys []string, given map[string]any)
	walk = func(keys []string, given map[string]any) {
		for _, key := range slices.Sorted(maps.Keys(given)) {
			path, table := append(slices.Clip(keys), key), fieldpath.Get[map[string]any](given, key)
			switch {
			case given[key] == nil, holdsAnchors(path), slices.Contains(except, strings.Join(path, ".")):
			case hasDefault(v.defaults, path), v.reads().Use(path) == valuereads.ByKey:
				walk(path, table)
			case v.reads().Use(path) == valuereads.Unread:
				unused = append(unused, path)
			}
		}
	}
	walk(nil, v.values)
	return unused
}

func (v valuesInUse) spell(paths [][]string) string {
	const most = 30
	var named []string
	for _, path := range paths[:min(most, len(paths))] {
		named = append(named, v.withNearestKey(path))
	}
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(named, ", "), len(paths)-most)
	}
	return strings.Join(named, ", ")
}

// unusedBefore returns the keys that did nothing on the old side, as far as its chart is known.
func unusedBefore(in *Input) [][]string {
	from, next := in.From, in.To.Rendering.Chart.Outline()
	if from.Rendering != nil {
		return newValuesInUse(from, from.Rendering.Chart.Outline).unused(nil)
	}
	// A record has only the versions of its subcharts. Where all are the same, the new chart's stand for them.
	sameVersion := func(a, b helm.Defaults) bool { return a.Edition.Version == b.Edition.Version }
	inForce := cmp.Or(in.To.Defaults.InForce, &in.To.Defaults)
	if from.Defaults.Outline == nil || in.Old == deploy.OldNotDeployed || !maps.EqualFunc(from.Defaults.Subcharts, inForce.Subcharts, sameVersion) {
		return nil
	}
	stored := from.Defaults.Outline()
	next.Templates, next.Files, from.Defaults.Subcharts = stored.Templates, stored.Files, in.To.Defaults.Subcharts
	return newValuesInUse(from, func() valuereads.Chart { return next }).unused(nil)
}

// hasNoNewKey reports whether a value has no key, at any depth, that the old one lacks.
func hasNoNewKey(old, next any) bool {
	for key, value := range fieldpath.Get[map[string]any](next) {
		if was, found := fieldpath.Get[map[string]any](old)[key]; !found || !hasNoNewKey(was, value) {
			return false
		}
	}
	return true
}

// holdsAnchors goes by the names that people give a key whose value they only refer to elsewhere in the file.
func holdsAnchors(path []string) bool {
	return len(path) == 1 && slices.ContainsFunc([]string{"x-", "_", "."}, func(start string) bool { return strings.HasPrefix(path[0], start) })
}

// hasDefault also looks for a global in each subchart.
func hasDefault(defaults helm.Defaults, path []string) bool {
	if defaults.Allows(path) {
		return true
	}
	return path[0] == "global" && slices.ContainsFunc(slices.Collect(maps.Values(defaults.Subcharts)), func(subchart helm.Defaults) bool {
		return hasDefault(subchart, path)
	})
}

func allDefaults(defaults helm.Defaults) []map[string]any {
	all := []map[string]any{defaults.Values}
	for _, subchart := range defaults.Subcharts {
		all = append(all, allDefaults(subchart)...)
	}
	return all
}
