package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// line is one statement of the digest. Its objects stand apart from its words, so that the releases which have the same
// words can share it.
type line struct {
	before, after string
	objects       []plan.Object
	// most is how many objects are named. With 0 they are only counted.
	most int
}

func plain(text string) line { return line{before: text} }

func plainLines(texts []string) []line { return each(texts, plain) }

// about reads "Deployment a, b: what".
func about(objects []plan.Object, what string) line {
	return line{objects: objects, most: 3, after: ": " + what}
}

// naming returns a line of nothing but the objects, if there are any.
func naming(objects []plan.Object, most int) []line {
	if len(objects) == 0 {
		return nil
	}
	return []line{{objects: objects, most: most}}
}

// topic is one list of a release's digest.
type topic struct {
	title string
	// folded lines are there for those who ask. So are those after the first few, if showing is set.
	lines, folded []line
	showing       int
	// more says what so many folded lines are called, if not "N more".
	more func(int) string
	// quiet says that the folded lines are seldom wanted: not on a terminal, nor in a comment on several releases.
	quiet bool
	// joined says that its lines are printed as one.
	joined bool
	// rank and noun are for a comment that must shrink.
	rank rank
	noun string
}

// listing is a topic as it is printed, for all releases of a chapter.
type listing struct {
	title, foldTitle string
	lines, folded    []string
	quiet            bool
	rank             rank
	noun             string
}

// listings unites the topics of the chapter's releases, which all have the same titles in the same order.
func (c chapter) listings(topics [][]topic) (listings []listing) {
	for i, first := range topics[0] {
		l := listing{title: first.title, quiet: first.quiet, rank: first.rank, noun: first.noun}
		l.lines = c.unite(each(topics, func(own []topic) []line { return own[i].lines }))
		if first.joined && len(l.lines) > 1 {
			l.lines = []string{strings.Join(l.lines, "; ")}
		}
		if !first.quiet || c.voice.complete || len(c.members) == 1 {
			l.folded = c.unite(each(topics, func(own []topic) []line { return own[i].folded }))
		}
		// To fold only one line saves nothing.
		overflows := first.showing > 0 && len(l.lines) > first.showing+1
		if overflows {
			l.lines, l.folded = l.lines[:first.showing], slices.Concat(l.lines[first.showing:], l.folded)
		}
		if l.foldTitle = strconv.Itoa(len(l.folded)) + " more"; first.more != nil && !overflows {
			l.foldTitle = first.more(len(l.folded))
		}
		if len(l.lines)+len(l.folded) > 0 {
			listings = append(listings, l)
		}
	}
	return listings
}

// unite tells each line once, with the objects of all releases that have it, and with those releases unless all do.
// Objects that only some environments of a release have get a line of their own.
func (c chapter) unite(byMember [][]line) []string {
	type words struct{ before, after string }
	type statement struct {
		words
		release string
		object  plan.Object
	}
	statements := func(visit func(member int, l line, s statement)) {
		for member, lines := range byMember {
			for _, l := range lines {
				s := statement{words: words{l.before, l.after}, release: kinOf(c.members[member].Release)}
				for _, object := range l.objects {
					s.object = c.members[member].voice.local(object)
					visit(member, l, s)
				}
				if len(l.objects) == 0 {
					visit(member, l, s)
				}
			}
		}
	}
	holders, environments := map[statement][]int{}, map[string]int{}
	statements(func(member int, _ line, s statement) { holders[s] = slices.Compact(append(holders[s], member)) })
	for _, m := range c.members {
		environments[kinOf(m.Release)]++
	}

	type scoped struct {
		words
		places string
	}
	type united struct {
		line
		members []int
	}
	var all []*united
	found := map[scoped]*united{}
	statements(func(member int, l line, s statement) {
		key := scoped{words: s.words}
		if isNamed := l.most > 0; isNamed && len(holders[s]) < environments[s.release] {
			key.places = fmt.Sprint(each(holders[s], func(i int) string { return c.members[i].place() }))
		}
		if found[key] == nil {
			found[key] = &united{line: line{before: l.before, after: l.after, most: l.most}}
			all = append(all, found[key])
		}
		u := found[key]
		if u.members = slices.Compact(append(u.members, member)); len(l.objects) > 0 {
			u.objects = append(u.objects, s.object)
		}
	})
	return each(all, func(u *united) string { return c.voice.line(u.line) + c.onlyIn(c.voice, u.members) })
}

func (v voice) line(l line) string {
	objects := v.objects(distinct(l.objects), l.most)
	if l.most == 0 && len(l.objects) > 0 {
		objects = count(len(l.objects), "object")
	}
	return l.before + objects + l.after
}

// distinct keeps the first of each.
func distinct[T comparable](things []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(slices.Clone(things), func(thing T) bool {
		repeats := seen[thing]
		seen[thing] = true
		return repeats
	})
}

// kinOf is the same for one release in several targets, environments or clusters.
func kinOf(release plan.Release) string {
	return cmp.Or(release.Declarer().Kind, "release") + " " + release.Name
}
