package digest

import (
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/plan"
)

// foldNames is for two releases side by side. It takes out what differs only by their names and namespaces, and
// returns what is left of the changes, and the objects of which nothing is.
func foldNames(changes []Change, release plan.Release) (rest []Change, onlyNames []plan.Object) {
	old := release.Why.OldRelease
	if old == nil {
		return changes, nil
	}
	names := renamings{{old.Name, release.Name}, {old.Namespace, release.Namespace}}
	// The usual full name is the release's and the chart's, but only the first where that holds the second.
	if chart := release.To; chart != nil {
		names = append(names, renamings{{old.Name, release.Name + "-" + chart.Name}, {old.Name + "-" + chart.Name, release.Name}}...)
	}
	for _, change := range changes {
		if change.Type != Modified || change.Suppressed {
			rest = append(rest, change)
			continue
		}
		renamed := names.apply(change.BeforeText, change.AfterText)
		if renamed == change.AfterText {
			onlyNames = append(onlyNames, change.Object)
			continue
		}
		var fields map[string]any
		if renamed != change.BeforeText && yaml.Unmarshal([]byte(renamed), &fields) == nil {
			change.Before, change.BeforeText = fields, renamed
		}
		rest = append(rest, change)
	}
	return rest, onlyNames
}

type renamings []struct{ before, after string }

// apply returns the old text, with the new line in the place of each that differs from it only by the names.
func (r renamings) apply(before, after string) string {
	var added, renamed []string
	lines := diff.Lines(before, after)
	for _, line := range lines {
		if line.Op == diff.Added {
			added = append(added, line.Text)
		}
	}
	for _, line := range lines {
		if line.Op == diff.Removed && r.occurIn(line.Text) {
			if i := slices.IndexFunc(added, func(other string) bool { return r.explain(line.Text, other) }); i >= 0 {
				line.Text = added[i]
				added = slices.Delete(added, i, i+1)
			}
		}
		if line.Op != diff.Added {
			renamed = append(renamed, line.Text)
		}
	}
	return strings.Join(renamed, "\n")
}

func (r renamings) occurIn(line string) bool {
	for _, name := range r {
		if name.before != name.after && strings.Contains(line, name.before) {
			return true
		}
	}
	return false
}

// explain reports whether the lines are alike but for whole words that go from an old name to the new one. A name
// may also stay, as where it is the chart's too.
func (r renamings) explain(before, after string) bool {
	failed := map[[2]int]bool{}
	var from func(i, j int) bool
	from = func(i, j int) bool {
		for ; !failed[[2]int{i, j}]; i, j = i+1, j+1 {
			for _, name := range r {
				if name.before == name.after || !WordAt(before, i, name.before) || !WordAt(after, j, name.after) {
					continue
				}
				next := [2]int{i + len(name.before), j + len(name.after)}
				if from(next[0], next[1]) {
					return true
				}
				failed[next] = true
			}
			if i == len(before) || j == len(after) || before[i] != after[j] {
				return i == len(before) && j == len(after)
			}
		}
		return false
	}
	return from(0, 0)
}

// WordAt reports whether the word starts at this place of the text, with no letter or digit before or after it.
func WordAt(text string, start int, word string) bool {
	inWord := func(i int) bool {
		return 0 <= i && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	return strings.HasPrefix(text[start:], word) && !inWord(start-1) && !inWord(start+len(word))
}
