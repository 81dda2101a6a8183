package charts

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// remarks holds each chart's version against the plans of its cases. A library has none, so its remarks go to any plan.
func remarks(charts []comparison, plans []plan.Release) (all []source.Remark) {
	first, anyShown := 0, shown(plans)
	for _, c := range charts {
		if c.next == nil || len(plans) == 0 {
			continue
		}
		own, position := plans[first:first+len(c.cases)], anyShown
		if len(own) > 0 {
			position = first + shown(own)
		}
		for _, finding := range c.findings(own) {
			all = append(all, source.Remark{Position: position, Finding: finding})
		}
		for i, one := range c.cases {
			if harm := harmOf(own[i]); harm != "" && one.old != nil && one.sameValues && promisesNoBreak(c.pair) {
				all = append(all, source.Remark{Position: first + i, Finding: check.BrokenPromise(c.old.Version, c.next.Version, harm, nextBreaking(c.old.Version))})
			}
		}
		first += len(c.cases)
	}
	return all
}

// shown returns the position of the first plan that changes, or else of the first that has not failed.
func shown(plans []plan.Release) int {
	if i := slices.IndexFunc(plans, func(p plan.Release) bool { return p.Status == plan.Changed || p.Status == plan.Blocked }); i >= 0 {
		return i
	}
	return max(0, slices.IndexFunc(plans, func(p plan.Release) bool { return p.Status == plan.Unchanged }))
}

// findings returns those about the chart as a whole.
func (c comparison) findings(plans []plan.Release) (findings []plan.Finding) {
	published := slices.DeleteFunc(slices.Clone(c.edited), func(file chartdir.File) bool { return !bearsOnUsers(file.Name) })
	if len(published) == 0 {
		return nil
	}
	if from, to, areVersions := versions(c.pair); c.old.Version == c.next.Version {
		isOwn := func(file chartdir.File) bool { return file.Dependency == 0 }
		findings = append(findings, check.SameVersion(c.next.Name, c.next.Version, !slices.ContainsFunc(published, isOwn)))
	} else if areVersions && to.LessThan(from) {
		findings = append(findings, check.VersionGoesDown(c.next.Name, c.old.Version, c.next.Version))
	}
	if c.needsValuesNow != "" {
		findings = append(findings, check.NeedsValuesNow(c.needsValuesNow))
	}
	if templates := c.notShown(plans); len(templates) > 0 {
		findings = append(findings, check.NoCaseShows(templates))
	}
	return findings
}

// bearsOnUsers is false for the chart's tests and its manual.
func bearsOnUsers(name string) bool {
	folder, _, isInFolder := strings.Cut(name, "/")
	if isInFolder {
		return !slices.Contains([]string{"ci", "tests", "unittests"}, folder)
	}
	return !strings.HasSuffix(name, ".md") && !strings.HasSuffix(name, ".md.gotmpl") && name != ".helmignore" && name != "OWNERS"
}

// notShown returns the chart's own edited templates from which no object comes that changes.
func (c comparison) notShown(plans []plan.Release) (templates []string) {
	changing := map[string]bool{}
	for _, p := range plans {
		if p.Status == plan.Failed || p.Ignored > 0 {
			return nil
		}
		for _, change := range p.Changes {
			for _, text := range []string{change.BeforeText, change.AfterText} {
				_, template, _ := strings.Cut(strings.TrimSpace(secrets.SourceLine(text)), "/")
				changing[template] = true
			}
		}
	}
	for _, file := range c.edited {
		givesObjects := strings.HasPrefix(file.Name, "templates/") && !strings.HasPrefix(path.Base(file.Name), "_") && path.Ext(file.Name) != ".txt"
		isTried := file.Dependency == 0 && len(plans) > 0 && !strings.HasPrefix(file.Name, "templates/tests/")
		if givesObjects && isTried && !changing[file.Name] && !c.onlyCommentsDiffer(file.Name) {
			templates = append(templates, file.Name)
		}
	}
	slices.Sort(templates)
	return templates
}

// onlyCommentsDiffer is true of generated templates whose header names another commit.
func (p pair) onlyCommentsDiffer(template string) bool {
	comment := regexp.MustCompile(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}`)
	code := func(c *chart) []byte {
		path := filepath.Join(c.dir, template)
		if c.at.Guard.Check(path, c.dir) != nil {
			return nil
		}
		text, _ := os.ReadFile(path) // One side may lack it.
		return comment.ReplaceAll(text, nil)
	}
	return bytes.Equal(code(p.old), code(p.next))
}

func harmOf(release plan.Release) string {
	var harms []string
	if release.Status == plan.Blocked {
		harms = append(harms, "is blocked")
	}
	if slices.ContainsFunc(release.Findings, func(f plan.Finding) bool { return f.Code == plan.DataLoss }) {
		harms = append(harms, "loses data")
	}
	return strings.Join(harms, " and ")
}

func versions(p pair) (from, to *semver.Version, areVersions bool) {
	from, fromErr := semver.NewVersion(p.old.Version)
	to, toErr := semver.NewVersion(p.next.Version)
	return from, to, fromErr == nil && toErr == nil
}

// promisesNoBreak reports whether the range ^OLD has the new version. Below 1.0.0, the minor number tells of a break.
func promisesNoBreak(p pair) bool {
	from, to, areVersions := versions(p)
	if !areVersions || from.Prerelease() != "" {
		return false
	}
	return from.Major() == to.Major() && (from.Major() > 0 || from.Minor() == to.Minor())
}

func nextBreaking(version string) string {
	from := semver.MustParse(version)
	if from.Major() == 0 {
		return from.IncMinor().String()
	}
	return from.IncMajor().String()
}
