package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// Renames finds, for each removed object in turn, the most similar added one of its kind that is
// still free. The result holds positions in added, or -1. A pair qualifies when the share of
// changed lines in its diff is below the threshold.
func Renames(removed, added []*manifest.Object, threshold float64) []int {
	// sizes holds each added object's number of lines, or 0 once it is taken.
	index, sizes := indexLines(added)
	type candidate struct {
		position int
		atLeast  float64
	}
	var candidates []candidate
	matches, common := make([]int, len(removed)), make([]int, len(added))
	for i, old := range removed {
		// Lines in common, in any order, bound the share from below, which spares most of the diffs.
		lines := index.countCommon(i, old, common)
		candidates = candidates[:0]
		tooFew := int(float64(lines)*(1-min(threshold, 1))) - 1
		for j, size := range sizes {
			if common[j] <= tooFew {
				continue
			}
			if bound := changedShare(lines, size, common[j]); size > 0 && bound < threshold && added[j].Kind == old.Kind {
				candidates = append(candidates, candidate{j, bound})
			}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.atLeast, b.atLeast) })
		best, bestShare := -1, threshold
		for _, c := range candidates {
			if c.atLeast > bestShare || c.atLeast == bestShare && c.position > best {
				break
			}
			size := sizes[c.position]
			share := changedShare(lines, size, lines+size-len(Lines(old.Text, added[c.position].Text)))
			if share < bestShare || share == bestShare && c.position < best {
				best, bestShare = c.position, share
			}
		}
		if matches[i] = best; best >= 0 {
			sizes[best] = 0
		}
	}
	return matches
}

func changedShare(a, b, common int) float64 { return float64(a+b-2*common) / float64(a+b-common) }

// lineIndex tells, for the text of a line, which objects have it.
type lineIndex map[string]*holders

type holders struct {
	objects []holder
	// asker numbers the latest object that was looked up, which has had the line asked times so far.
	asker, asked int
}

type holder struct{ position, times int }

// indexLines also returns each object's number of lines.
func indexLines(objects []*manifest.Object) (lineIndex, []int) {
	index, sizes := lineIndex{}, make([]int, len(objects))
	for j, object := range objects {
		for line := range strings.SplitSeq(object.Text, "\n") {
			sizes[j]++
			h := index[line]
			if h == nil {
				h = &holders{}
				index[line] = h
			}
			if len(h.objects) == 0 || h.objects[len(h.objects)-1].position != j {
				h.objects = append(h.objects, holder{position: j})
			}
			h.objects[len(h.objects)-1].times++
		}
	}
	return index, sizes
}

// countCommon fills in how many lines each indexed object has in common with this one, whose own number
// of lines it returns.
func (index lineIndex) countCommon(asker int, object *manifest.Object, common []int) (lines int) {
	clear(common)
	everywhere := 0
	for line := range strings.SplitSeq(object.Text, "\n") {
		lines++
		h := index[line]
		if h == nil {
			continue
		}
		if h.asker != asker {
			h.asker, h.asked = asker, 0
		}
		if h.asked++; h.asked == 1 && len(h.objects) == len(common) {
			everywhere++
			continue
		}
		for _, other := range h.objects {
			if other.times >= h.asked {
				common[other.position]++
			}
		}
	}
	for j := range common {
		common[j] += everywhere
	}
	return lines
}
