package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// shareAmong deals the lines and hunks of a release's environments out to one chapter for each set of environments
// that has them, the largest sets first.
func shareAmong(environments []chapter) []chapter {
	if len(environments) == 1 {
		return environments
	}
	holders := map[string][]int{}
	for i, c := range environments {
		c.keeping(func(key string) bool { holders[key] = append(holders[key], i); return false })
	}
	sets := slices.SortedFunc(maps.Values(holders), func(a, b []int) int { return cmp.Or(len(b)-len(a), slices.Compare(a, b)) })
	var chapters []chapter
	for _, set := range slices.CompactFunc(sets, slices.Equal) {
		shared := environments[set[0]].keeping(func(key string) bool { return slices.Equal(holders[key], set) })
		shared.releases = nil
		for _, i := range set {
			shared.releases = append(shared.releases, environments[i].releases...)
		}
		// Each environment has its own causes.
		for _, e := range shared.diffs {
			if len(set) > 1 {
				e.Cause = ""
			}
		}
		chapters = append(chapters, shared)
	}
	return chapters
}

// keeping returns the chapter with the lines and hunks that pass the test. It gives each a key of its own, which is
// the same in another environment that has the like.
func (c chapter) keeping(test func(key string) bool) chapter {
	seen := map[string]int{}
	fails := func(words ...string) bool {
		key := strings.Join(words, "\x00")
		seen[key]++
		return !test(key + "\x00" + strconv.Itoa(seen[key]))
	}
	kept := chapter{releases: c.releases, voice: c.voice}
	for _, t := range c.topics {
		lineFails := func(line string) bool { return fails(t.title, line) }
		t.lines = slices.DeleteFunc(slices.Clone(t.lines), lineFails)
		// A title counts its folded lines, so they stay together.
		if len(t.folded) > 0 && lineFails(strings.Join(t.folded, "\n")) {
			t.folded = nil
		}
		kept.topics = append(kept.topics, t)
	}
	for _, e := range c.diffs {
		left, name := *e, string(e.Action)+" "+c.voice.object(e.Object)
		left.hunks = slices.DeleteFunc(slices.Clone(e.hunks), func(h hunk) bool { return fails(name, e.changesIn(h)) })
		hasNoDiff := len(e.hunks) == 0
		if len(left.hunks) > 0 || hasNoDiff && !fails(name) {
			kept.diffs = append(kept.diffs, &left)
		}
	}
	return kept
}
