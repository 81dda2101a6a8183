package report

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/plan"
)

// Pages returns the Markdown as up to most comments of at most MaxSize each. What matters most is in the first,
// and the last says what fits in none.
func Pages(p plan.Plan, options Options, most int) ([][]byte, error) {
	format, err := Named("markdown")
	if err != nil {
		return nil, err
	}
	p, options = format.prepared(p, options)
	c := markdownOf(p, options)
	if most > 1 && !c.fits(options.MaxSize) {
		c.splitDiffs(options.MaxSize / 2)
	}
	var pages [][]byte
	for len(pages)+1 < most && !c.fits(options.MaxSize) {
		c.choose(options.MaxSize, func(p *part) string { return p.text })
		rest := slices.DeleteFunc(slices.Clone(c.parts), func(p *part) bool { return p.kept })
		// What comes next is too large for any page.
		if len(rest) == len(c.parts) {
			break
		}
		pages = append(pages, []byte(c.assemble()+"\n> Continued in the next comment.\n"))
		number := len(pages) + 1
		c = &comment{head: fmt.Sprintf("%s\n## %s: page %d\n", Marker(options.Marker, number), verdict(p), number), parts: rest, dropped: c.dropped}
	}
	return append(pages, []byte(c.fit(options.MaxSize))), nil
}

// splitDiffs replaces each diff that is larger than size by its pieces.
func (c *comment) splitDiffs(size int) {
	var parts []*part
	for _, whole := range c.parts {
		if whole.split == nil || len(whole.text) <= size {
			parts = append(parts, whole)
			continue
		}
		for _, text := range whole.split(size) {
			parts = append(parts, &part{section: whole.section, rank: whole.rank, noun: "diff piece", text: text})
		}
	}
	c.parts = parts
}
