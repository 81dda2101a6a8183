package diff_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aryann/difflib"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/diff"
)

func randomText(random *rand.Rand, lines, alphabet int) []string {
	text := make([]string, 1+random.IntN(lines))
	for i := range text {
		text[i] = strconv.Itoa(random.IntN(alphabet))
	}
	return text
}

func edited(random *rand.Rand, text []string, edits int) []string {
	text = slices.Clone(text)
	for range edits {
		at := random.IntN(len(text))
		text = slices.Replace(text, at, at+random.IntN(2), randomText(random, 2, 5)...)
	}
	return text
}

func TestLinesAreThoseOfDifflib(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		a := randomText(random, 12, 3)
		b := edited(random, a, random.IntN(4))
		var want []diff.Line
		for _, record := range difflib.Diff(a, b) {
			want = append(want, diff.Line{Op: diff.Op(record.Delta.String()[0]), Text: record.Payload})
		}
		require.Equal(t, want, diff.Lines(strings.Join(a, "\n"), strings.Join(b, "\n")), "%q to %q", a, b)
	}
}

func TestDiffAppliedToOldGivesNew(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for round := range 90 {
		a, edits := randomText(random, 6000, []int{3, 300, 1 << 30}[round%3]), []int{2, 20, 2000}[round/3%3]
		b := edited(random, a, edits)
		var before, after []string
		changed := 0
		for _, line := range diff.Lines(strings.Join(a, "\n"), strings.Join(b, "\n")) {
			if line.Op != diff.Added {
				before = append(before, line.Text)
			}
			if line.Op != diff.Removed {
				after = append(after, line.Text)
			}
			if line.Op != diff.Same {
				changed++
			}
		}
		require.Equal(t, a, before)
		require.Equal(t, b, after)
		if edits <= 20 {
			require.LessOrEqual(t, changed, 5*edits, "a few edits must stay a small diff")
		}
	}
}

func BenchmarkLines(b *testing.B) {
	random := rand.New(rand.NewPCG(3, 3))
	text := randomText(random, 200_000, 1<<30)
	before, after := strings.Join(text, "\n"), strings.Join(edited(random, text, 100), "\n")
	for b.Loop() {
		diff.Lines(before, after)
	}
}
