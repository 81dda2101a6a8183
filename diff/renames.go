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
	holders, sizes := map[occurrence][]int{}, make([]int, len(added))
	for j, object := range added {
		for _, line := range occurrences(object) {
			holders[line], sizes[j] = append(holders[line], j), sizes[j]+1
		}
	}
	type candidate struct {
		position int
		atLeast  float64
	}
	var candidates []candidate
	matches, common := make([]int, len(removed)), make([]int, len(added))
	for i, old := range removed {
		// Lines in common, in any order, bound the share from below, which spares most of the diffs.
		lines := occurrences(old)
		clear(common)
		for _, line := range lines {
			for _, j := range holders[line] {
				common[j]++
			}
		}
		candidates = candidates[:0]
		for j, size := range sizes {
			if bound := changedShare(len(lines), size, common[j]); size > 0 && bound < threshold && added[j].Kind == old.Kind {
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
			share := changedShare(len(lines), size, len(lines)+size-len(Lines(old.Text, added[c.position].Text)))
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

// occurrence is a line, and how many equal lines stand before it in its object.
type occurrence struct {
	text   string
	repeat int
}

func occurrences(object *manifest.Object) []occurrence {
	texts := strings.Split(object.Text, "\n")
	slices.Sort(texts)
	lines := make([]occurrence, len(texts))
	for i, text := range texts {
		if lines[i].text = text; i > 0 && text == texts[i-1] {
			lines[i].repeat = lines[i-1].repeat + 1
		}
	}
	return lines
}
