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
	numbers := map[string]int{}
	bags := make([][]int, len(added))
	for i, object := range added {
		bags[i] = bagOfLines(object.Text, numbers)
	}
	type candidate struct {
		position int
		atLeast  float64
	}
	var candidates []candidate
	matches := make([]int, len(removed))
	for i, old := range removed {
		// Lines in common, in any order, bound the share from below, which spares most of the diffs.
		bag := bagOfLines(old.Text, numbers)
		candidates = candidates[:0]
		for j, other := range bags {
			if other != nil && added[j].Kind == old.Kind {
				if bound := changedShare(len(bag), len(other), countCommon(bag, other)); bound < threshold {
					candidates = append(candidates, candidate{j, bound})
				}
			}
		}
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.atLeast, b.atLeast) })
		best, bestShare := -1, threshold
		for _, c := range candidates {
			if c.atLeast > bestShare || c.atLeast == bestShare && c.position > best {
				break
			}
			lines := len(Lines(old.Text, added[c.position].Text))
			share := changedShare(len(bag), len(bags[c.position]), len(bag)+len(bags[c.position])-lines)
			if share < bestShare || share == bestShare && c.position < best {
				best, bestShare = c.position, share
			}
		}
		if matches[i] = best; best >= 0 {
			bags[best] = nil
		}
	}
	return matches
}

func changedShare(a, b, common int) float64 { return float64(a+b-2*common) / float64(a+b-common) }

// bagOfLines gives each distinct line a number, and returns the numbers of the text's lines, sorted.
func bagOfLines(text string, numbers map[string]int) []int {
	var bag []int
	for line := range strings.SplitSeq(text, "\n") {
		number, known := numbers[line]
		if !known {
			number = len(numbers)
			numbers[line] = number
		}
		bag = append(bag, number)
	}
	slices.Sort(bag)
	return bag
}

func countCommon(a, b []int) (common int) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			i, j, common = i+1, j+1, common+1
		}
	}
	return common
}
