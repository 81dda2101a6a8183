package report

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// chapter is the digest of one release, or of several that have something in common.
type chapter struct {
	plan    plan.Plan
	members []*member
	// voice is the one that its topics were written in.
	voice  voice
	topics []listing
	diffs  []sharedDiff
}

// member is one release of a chapter.
type member struct {
	plan.Release
	digest digest.Digest
	voice  voice
	diffs  []keyedDiff
}

func (m *member) place() string {
	return fmt.Sprint(m.KubeContext, "/", m.Namespace, "/", placeOf(m.Release))
}

// narration says how a format tells the chapters.
type narration struct {
	voice
	// omitsNamespace says that an object in its release's namespace goes without.
	omitsNamespace bool
	// diffs returns the entries to show of a release, with their hunks.
	diffs func(plan.Release, digest.Digest) []*entry
}

// story is all that is told of the releases of a plan.
type story struct {
	chapters []chapter
	// asides has a sentence for each kind of release that has no chapter.
	asides []string
}

// tell puts the releases that share a change into one chapter, which tells it once. The parents of Flux and Argo CD come
// last, as what they deploy is what a reviewer looks for.
func (n narration) tell(p plan.Plan, options Options) story {
	releases, echoes := digest.WithoutEchoes(p.Releases)
	var children, parents []*member
	for _, release := range releases {
		if release.Status == plan.Failed || release.Status == plan.Unchanged && len(p.Releases) > 1 {
			continue
		}
		m := &member{Release: release, digest: digest.Of(release, options.Suppress)}
		m.diffs = each(n.diffs(release, m.digest), keyed)
		if digest.IsParent(release) {
			parents = append(parents, m)
		} else {
			children = append(children, m)
		}
	}
	members := slices.Concat(children, parents)
	matchButForNames(members)
	s := story{asides: n.asides(p, distinct(echoes))}
	for _, group := range grouped(members) {
		s.chapters = append(s.chapters, n.chapter(p, group))
	}
	return s
}

func (n narration) chapter(p plan.Plan, members []*member) chapter {
	c := chapter{plan: p, members: members, voice: n.voice}
	for _, m := range members {
		if m.voice = n.voice; n.omitsNamespace || len(members) > 1 {
			m.voice.namespace = m.Namespace
		}
	}
	c.topics = c.listings(each(members, func(m *member) []topic { return m.voice.topics(m.Release, m.digest) }))
	c.diffs = c.sharedDiffs()
	return c
}

// grouped puts two releases into one group if they are environments of one, or share an image, a key of the values, a repeat or a hunk.
func grouped(members []*member) (groups [][]*member) {
	// leader leads from each member to an earlier one of its group, or to itself.
	leader, firstWith := make([]int, len(members)), map[any]int{}
	leaderOf := func(i int) int {
		for leader[i] != i {
			i = leader[i]
		}
		return i
	}
	for i, m := range members {
		leader[i] = i
		for _, trait := range m.traits() {
			if first, found := firstWith[trait]; found {
				a, b := leaderOf(first), leaderOf(i)
				leader[max(a, b)] = min(a, b)
			} else {
				firstWith[trait] = i
			}
		}
	}
	positions := map[int]int{}
	for i, m := range members {
		if leaderOf(i) == i {
			positions[i], groups = len(groups), append(groups, nil)
		}
		groups[positions[leaderOf(i)]] = append(groups[positions[leaderOf(i)]], m)
	}
	return groups
}

func (m *member) traits() []any {
	traits := []any{kinOf(m.Release)}
	for _, image := range m.digest.Images {
		// That two releases start to use busybox makes them no kin.
		if image.Before != "" {
			traits = append(traits, image.ImageChange)
		}
	}
	// Several bumps are best read as one list of images. An upgrade of a chart has too much to tell of its own.
	for _, value := range m.Why.Values {
		if chartChange(m.Release) == "" {
			traits = append(traits, value)
		}
	}
	for _, repeat := range m.digest.Repeats {
		traits = append(traits, repeat.FieldChange)
	}
	for _, d := range m.diffs {
		for _, key := range d.keys {
			traits = append(traits, key)
		}
	}
	return traits
}

func releasesOf(members []*member) []plan.Release {
	return each(members, func(m *member) plan.Release { return m.Release })
}

// heading names the releases, and their change of chart if they share one. Many are counted there, and named in a
// sentence of their own.
func (c chapter) heading(v voice) (title, names string) {
	const mostInHeading, most = 3, 50
	releases := releasesOf(c.members)
	if title = v.who(c.plan, releases, most); len(distinct(each(releases, kinOf))) > mostInHeading {
		title, names = count(len(releases), "release"), title
	}
	if chart := chartOf(releases, v.code); chart != "" && chartChange(releases[0]) != "" {
		title += ", " + chart
	}
	return title, names
}

// onlyIn ends a line that only some of the chapter's releases have. It names them without what all have in common.
func (c chapter) onlyIn(v voice, positions []int) string {
	if len(positions) == len(c.members) {
		return ""
	}
	all := releasesOf(c.members)
	sameNamespace := len(distinct(each(all, func(r plan.Release) string { return r.Namespace }))) == 1
	samePlace := len(distinct(each(all, func(r plan.Release) string { return r.KubeContext + "/" + placeOf(r) }))) == 1
	var having, lacking []plan.Release
	for i, release := range all {
		if sameNamespace {
			release.Namespace = ""
		}
		if samePlace {
			release.KubeContext, release.Target, release.Environment = "", "", ""
		}
		if slices.Contains(positions, i) {
			having = append(having, release)
		} else {
			lacking = append(lacking, release)
		}
	}
	if len(having) > mostInLine && len(lacking) < len(having) {
		return " — all but " + v.who(c.plan, lacking, 6)
	}
	return " — " + v.who(c.plan, having, 6)
}

// asides tells of the parents that only pass a change on, of the releases that are unchanged, and of those that were not even rendered.
func (v voice) asides(p plan.Plan, echoes []plan.Object) (lines []string) {
	if len(echoes) > 0 {
		lines = append(lines, "Declared in "+v.objects(echoes, 3)+", where nothing else changes.")
	}
	unchanged := slices.DeleteFunc(slices.Clone(p.Releases), func(r plan.Release) bool { return r.Status != plan.Unchanged || r.SameInputs })
	if len(unchanged) > 0 && len(p.Releases) > 1 {
		lines = append(lines, count(len(unchanged), "release")+" unchanged: "+v.who(p, unchanged, 3)+".")
	}
	if same := tallyOf(p.Releases...).sameInputs; same > 0 {
		lines = append(lines, notRendered(same))
	}
	return lines
}
