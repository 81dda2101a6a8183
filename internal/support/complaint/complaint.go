// Package complaint passes on of another program's error only what is known to hold no secret.
//
// helmfile, its hooks, getters, post-renderers and git quote values, files and command lines, and so secrets that this
// program has never seen and cannot mask. Where the error is and of what kind it is can be told without those.
package complaint

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Gist returns the known phrases of what a program has said, in their order. It is empty if there is none.
func Gist(said string) string {
	// What follows these is the user's data, which may spell anything.
	said, _, _ = strings.Cut(said, "Offending YAML:")
	said = regexp.MustCompile(`map\[.*`).ReplaceAllString(said, "")

	type found struct {
		start, end int
		text       string
	}
	var all []found
	for _, p := range phrases() {
		pattern := regexp.MustCompile("(?m)" + p.pattern)
		for _, match := range pattern.FindAllStringSubmatchIndex(said, -1) {
			text := pattern.ExpandString(nil, cmp.Or(p.wording, "$0"), said, match)
			all = append(all, found{start: match[0], end: match[1], text: strings.TrimSpace(string(text))})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int { return a.start - b.start })

	const most = 12
	var parts []string
	done := 0
	for _, f := range all {
		if f.start >= done && !slices.Contains(parts, f.text) && len(parts) < most {
			parts = append(parts, f.text)
		}
		done = max(done, f.end)
	}
	return strings.Join(parts, ": ")
}

// Retold returns what a message may add about a program's error: its gist, and how to read all of it. That is
// "run `helmfile build`" or the like.
func Retold(said, how string) string {
	if strings.TrimSpace(said) == "" {
		return ""
	}
	hint := "\nIts own words may hold secrets and are left out. To read them, " + how + " on your own machine."
	if gist := Gist(said); gist != "" {
		return ": " + gist + hint
	}
	return hint
}
