package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// NamesKind reports whether a value of --suppress stands for the kind: in any case, in the plural, or as *.
func NamesKind(name, kind string) bool {
	spellings := []string{"*", kind, kind + "s", kind + "es", strings.TrimSuffix(kind, "y") + "ies"}
	return slices.ContainsFunc(spellings, func(spelling string) bool { return strings.EqualFold(name, spelling) })
}

// Suppresses reports whether the content of this kind is to be left out.
func (options Options) Suppresses(kind string) bool {
	return slices.ContainsFunc(options.Suppress, func(name string) bool { return NamesKind(name, kind) })
}

// Suppressed returns the release without what Suppress and SuppressLines leave out, so that no format can show it.
func (options Options) Suppressed(release plan.Release) plan.Release {
	if len(options.Suppress) == 0 && len(options.SuppressLines) == 0 {
		return release
	}
	release.Changes = slices.Clone(release.Changes)
	for i := range release.Changes {
		if change := &release.Changes[i]; options.Suppresses(change.Kind) {
			change.Before, change.After, change.BeforeText, change.AfterText, change.Suppressed = nil, nil, "", "", true
		} else if len(options.SuppressLines) > 0 {
			*change = linePatterns(options.SuppressLines).suppress(*change)
		}
	}
	if slices.ContainsFunc(release.Changes, func(c plan.Change) bool { return c.Suppressed || c.LinesSuppressed }) {
		release.Why = secrets.ShownDefaults(release)
	}
	return release
}

// suppressedKinds spells Suppress as the plan does.
func (options Options) suppressedKinds(p plan.Plan) []string {
	var kinds []string
	for _, release := range p.Releases {
		for _, change := range release.Changes {
			if options.Suppresses(change.Kind) && !slices.Contains(kinds, change.Kind) {
				kinds = append(kinds, change.Kind)
			}
		}
	}
	return kinds
}

// linePatterns are those of --suppress-output-line-regex.
type linePatterns []*regexp.Regexp

func (patterns linePatterns) match(line string) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
}
