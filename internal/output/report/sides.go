package report

import (
	"bytes"
	"fmt"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Sides returns the text before and after that the default format shows, for another program to compare. Both are empty
// if nothing changes.
func Sides(p plan.Plan, options Options) (before, after []byte) {
	p, options = Format{}.prepared(p, options)
	var old, next bytes.Buffer
	for _, release := range p.Releases {
		options := options.of(release)
		all := entries(release, options)
		compare(all, options, options.ExpandEmbedded)
		for _, e := range all {
			e.writeSide(&old, diff.Added)
			e.writeSide(&next, diff.Removed)
		}
	}
	return old.Bytes(), next.Bytes()
}

// writeSide writes the entry without the lines of the other side.
func (e *entry) writeSide(out *bytes.Buffer, other diff.Op) {
	fmt.Fprintf(out, "---\n# Resource: %s\n# Change: %s\n", oneLine(e.key), e.style().changeType)
	if e.Suppressed {
		fmt.Fprintf(out, "# Changes suppressed on sensitive content of type %s\n", oneLine(e.Kind))
		return
	}
	for _, line := range e.lines {
		if line.Op != other {
			out.WriteString(printableLine(line.Text) + "\n")
		}
	}
}
