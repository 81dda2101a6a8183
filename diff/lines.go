package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aryann/difflib"
	"github.com/aymanbagabas/go-udiff/lcs"
	anchored "github.com/rogpeppe/go-internal/diff"
)

// Op says on which side of a diff a line stands.
type Op byte

// The sides, as the characters that mark them in a diff.
const (
	Same    Op = ' '
	Removed Op = '-'
	Added   Op = '+'
)

// Line is one line of a diff, without its line end.
type Line struct {
	Op   Op
	Text string
}

// difflib defines the lines that helm-diff's formats are made of, but fills a table with a cell for each pair of lines.
const maxTableCells = 1 << 20

// Bounds the work on input that is made to split badly.
const maxDepth = 8

// Lines compares two texts line by line. As in helm-diff, an empty text is one empty line.
func Lines(before, after string) []Line {
	a, b := strings.Split(before, "\n"), strings.Split(after, "\n")
	return align(make([]Line, 0, max(len(a), len(b))+1), a, b, 0)
}

func align(lines []Line, a, b []string, depth int) []Line {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	// difflib never counts the first differing line into the common end; doing the same keeps its alignment.
	for end < min(len(a), len(b))-start-1 && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	lines = appendLines(lines, Same, a[:start])
	common := a[len(a)-end:]
	a, b = a[start:len(a)-end], b[start:len(b)-end]
	if cells := int64(len(a)) * int64(len(b)); cells <= maxTableCells>>(2*min(depth, 4)) {
		for _, record := range difflib.Diff(a, b) {
			lines = append(lines, Line{Op: Op(record.Delta.String()[0]), Text: record.Payload})
		}
	} else {
		lines = alignLarge(lines, a, b, depth)
	}
	return appendLines(lines, Same, common)
}

// alignLarge cuts the texts at lines that are unique in both, and aligns the pieces.
//
// Neither of its two libraries can stand in for the other. The search of lcs gives up after a fixed number of edits,
// so with it alone the diff of a large CRD is half as long again. The anchored diff cannot cut a text in which no
// line is unique, and would show all of it as replaced.
func alignLarge(lines []Line, a, b []string, depth int) []Line {
	pieces, cut := anchoredPieces(a, b), true
	if whole := (lcs.Diff{End: len(a), ReplEnd: len(b)}); depth >= maxDepth || slices.Contains(pieces, whole) {
		pieces, cut = lcs.DiffLines(a, b), false
	}
	done := 0
	for _, piece := range pieces {
		lines = appendLines(lines, Same, a[done:piece.Start])
		removed, added := a[piece.Start:piece.End], b[piece.ReplStart:piece.ReplEnd]
		if cut {
			lines = align(lines, removed, added, depth+1)
		} else {
			lines = appendLines(appendLines(lines, Removed, removed), Added, added)
		}
		done = piece.End
	}
	return appendLines(lines, Same, a[done:])
}

// anchoredPieces reads the ranges that differ off the hunk headers of an anchored diff.
func anchoredPieces(a, b []string) []lcs.Diff {
	text := func(lines []string) []byte { return []byte(strings.Join(lines, "\n") + "\n") }
	var pieces []lcs.Diff
	for line := range strings.Lines(string(anchored.Diff("", text(a), "", text(b)))) {
		if line[0] != '@' {
			continue
		}
		var startA, countA, startB, countB int
		if _, err := fmt.Sscanf(line, "@@ -%d,%d +%d,%d @@", &startA, &countA, &startB, &countB); err == nil {
			// Lines count from 1, but an empty range names the line before it.
			startA, startB = startA-min(countA, 1), startB-min(countB, 1)
			pieces = append(pieces, lcs.Diff{Start: startA, End: startA + countA, ReplStart: startB, ReplEnd: startB + countB})
		}
	}
	return pieces
}

func appendLines(lines []Line, op Op, texts []string) []Line {
	for _, text := range texts {
		lines = append(lines, Line{Op: op, Text: text})
	}
	return lines
}
