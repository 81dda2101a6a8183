package report

import (
	"cmp"
	"slices"
	"strings"
)

// rank says how long a part of a comment is kept when it must shrink; the first is kept longest.
type rank int

const (
	rankBlocker rank = iota
	rankWarning
	rankNote
	rankFix
	rankRemoval
	rankPods
	rankCounts
	rankHighlight
	rankOverview
	rankWorkload
	rankChange
	rankFolded
	rankWholeObject
	rankDefinition
	rankSummarised
)

// Kept free for saying what was left out.
const omissionRoom = 300

// section is text that stands above some parts, and only if one of them does.
type section struct {
	text   string
	parent *section
}

// part is a piece of a comment that is kept or dropped whole, so that no cut falls inside markup.
type part struct {
	section *section
	rank    rank
	// noun is what the part is called when it is left out.
	noun string
	// short, if set, stands in for text where that is too long. shortened is what it then lacks.
	text, short, shortened string
	// chosen counts if kept is set. It may be empty, for a part that is all in its section.
	chosen string
	kept   bool
	// split, if set, returns the text in pieces of about this size.
	split func(size int) []string
}

type comment struct {
	head  string
	parts []*part
	// dropped holds the parts that are on no page, whatever room it has.
	dropped []*part
}

func (c *comment) add(in *section, rank rank, noun, text string) *part {
	c.parts = append(c.parts, &part{section: in, rank: rank, noun: noun, text: text})
	return c.parts[len(c.parts)-1]
}

// fit returns the comment in at most size bytes, which is never more characters.
func (c *comment) fit(size int) string {
	if c.fits(size) {
		return c.whole()
	}
	room, byRank := c.choose(size, func(p *part) string { return cmp.Or(p.short, p.text) }), c.byRank()
	// A shortened workload is made whole at the cost of CRD bodies, which are then dropped.
	for _, p := range byRank {
		extra := len(p.text) - len(p.chosen)
		if !p.kept || extra <= 0 {
			continue
		}
		spare := slices.DeleteFunc(slices.Clone(byRank), func(other *part) bool { return other.rank != rankDefinition || p.rank == rankDefinition })
		for _, other := range slices.Backward(spare) {
			if extra > room && other.kept {
				room, other.kept = room+len(other.chosen), false
			}
		}
		if extra <= room {
			p.chosen, room = p.text, room-extra
		}
	}
	return c.assemble() + c.omissions()
}

// leaveOutSummarised drops all the text that has a summary, unless the whole fits into one comment.
func (c *comment) leaveOutSummarised(size int) {
	if c.fits(size) {
		return
	}
	var parts []*part
	for _, p := range c.parts {
		if p.kept = false; p.rank == rankSummarised {
			c.dropped = append(c.dropped, p)
		} else {
			parts = append(parts, p)
		}
	}
	c.parts = parts
}

func (c *comment) fits(size int) bool { return len(c.whole()) <= size }

func (c *comment) whole() string {
	for _, p := range c.parts {
		p.chosen, p.kept = p.text, true
	}
	return c.assemble() + c.omissions()
}

func (c *comment) byRank() []*part {
	return slices.SortedStableFunc(slices.Values(c.parts), func(a, b *part) int { return cmp.Compare(a.rank, b.rank) })
}

// choose takes the parts that fit, by rank, and returns the room that is left.
func (c *comment) choose(size int, textOf func(*part) string) (room int) {
	for _, p := range c.parts {
		p.kept = false
	}
	room = size - len(c.head) - omissionRoom
	paid := map[*section]bool{}
	lowest := rankSummarised
	for _, p := range c.byRank() {
		text := textOf(p)
		cost := len(text)
		for s := p.section; s != nil && !paid[s]; s = s.parent {
			cost += len(s.text)
		}
		// Once something is left out, nothing of less importance takes its place.
		if cost > room || p.rank > lowest {
			lowest = min(lowest, p.rank)
			continue
		}
		for s := p.section; s != nil; s = s.parent {
			paid[s] = true
		}
		p.chosen, p.kept, room = text, true, room-cost
	}
	return room
}

func (c *comment) assemble() string {
	var text strings.Builder
	text.WriteString(c.head)
	written := map[*section]bool{}
	var open func(*section)
	open = func(s *section) {
		if s != nil && !written[s] {
			open(s.parent)
			text.WriteString(s.text)
			written[s] = true
		}
	}
	for _, p := range c.parts {
		if p.kept {
			open(p.section)
			text.WriteString(p.chosen)
		}
	}
	return text.String()
}

func (c *comment) omissions() string {
	var nouns []string
	counts := map[string]int{}
	for _, p := range append(c.byRank(), c.dropped...) {
		noun := p.noun
		if p.kept && p.chosen == p.text {
			continue
		} else if p.kept {
			noun = p.shortened
		}
		if counts[noun]++; counts[noun] == 1 {
			nouns = append(nouns, noun)
		}
	}
	if len(nouns) == 0 {
		return ""
	}
	for i, noun := range nouns {
		nouns[i] = count(counts[noun], noun)
	}
	return "\n> **Left out to fit:** " + clip(strings.Join(nouns, ", "), 200) + ". `--output html` shows everything.\n"
}
