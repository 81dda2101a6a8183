package report

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// chapter is the digest of one release, or what several environments of one have in common.
type chapter struct {
	releases []plan.Release
	// voice is the one that its topics were written in.
	voice  voice
	topics []topic
	diffs  []*entry
}

// narration says how a format tells the chapters.
type narration struct {
	voice
	// omitsNamespace says that an object in its release's namespace goes without.
	omitsNamespace bool
	// diffs returns the entries to show of a release, with their hunks.
	diffs func(plan.Release, digest.Digest) []*entry
}

// chapters tells of the releases that change. What the environments of a release share comes first, and only once.
func (n narration) chapters(p plan.Plan, options Options) []chapter {
	releases := p.Releases
	if len(releases) > 1 {
		releases = slices.DeleteFunc(slices.Clone(releases), func(r plan.Release) bool { return r.Status == plan.Unchanged })
	}
	var chapters []chapter
	for _, environments := range digest.Environments(releases) {
		namespacesDiffer := slices.ContainsFunc(environments, func(r plan.Release) bool { return r.Namespace != environments[0].Namespace })
		var own []chapter
		for _, release := range environments {
			v, d := n.voice, digest.Of(release, options.Suppress)
			if n.omitsNamespace || namespacesDiffer {
				v.namespace = release.Namespace
			}
			own = append(own, chapter{releases: []plan.Release{release}, voice: v, topics: v.topics(release, d), diffs: n.diffs(release, d)})
		}
		for _, c := range shareAmong(own) {
			if c.topics = slices.DeleteFunc(c.topics, topic.isEmpty); len(c.topics)+len(c.diffs) > 0 {
				chapters = append(chapters, c)
			}
		}
	}
	return chapters
}

func (c chapter) names(p plan.Plan, quote func(string) string) string {
	return strings.Join(each(c.releases, func(release plan.Release) string { return quote(qualifiedName(p, release)) }), " and ")
}

// overview has a line for each release of several that changes, and one for all the others.
func (v voice) overview(p plan.Plan) []string {
	var lines []string
	for _, release := range p.Releases {
		if len(p.Releases) > 1 && release.Status != plan.Unchanged {
			lines = append(lines, v.releaseSubject(qualifiedName(p, release), release)+": "+tallyOf(release).String())
		}
	}
	return append(lines, v.quietReleases(p)...)
}

// quietReleases tells in a line each of the releases that are unchanged, and of those that were not even rendered.
func (v voice) quietReleases(p plan.Plan) []string {
	var unchanged, lines []string
	for _, release := range p.Releases {
		if release.Status == plan.Unchanged && !release.SameInputs {
			unchanged = append(unchanged, qualifiedName(p, release))
		}
	}
	if len(unchanged) > 0 && len(p.Releases) > 1 {
		lines = append(lines, count(len(unchanged), "release")+" unchanged: "+v.codes(unchanged, 5)+".")
	}
	if same := tallyOf(p.Releases...).sameInputs; same > 0 {
		lines = append(lines, notRendered(same))
	}
	return lines
}
