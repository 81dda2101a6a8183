package helmfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyChanceIsNoDifference(t *testing.T) {
	for _, c := range []struct {
		name, old, next string
		same            bool
	}{
		{"seconds", "10:14:58|10:15:01", "10:14:59|10:15:02", true},
		{"midnight between the sides", "May 1|May 2", "May 2|May 2", true},
		{"fractions of any length", "at 1.25 UTC|at 2.125 UTC", "at 1.3 UTC|at 2.75 UTC", true},
		{"random", "k-abc|k-def", "k-ghi|k-jkl", true},
		{"one sample", "abc", "def", false},
		{"before the clock", "v1-58|v1-61", "v2-59|v2-62", false},
		{"after the clock", "1.25a|2.125a", "1.3b|2.75b", false},
		{"between two clocks", "1.25 a 1.5|2.125 a 2.75", "1.3 b 1.25|2.75 b 2.5", false},
		{"a word more", "1.25 1.5|2.125 2.75", "1.3 b 1.25|2.75 b 2.5", false},
		{"longer", "abc|def", "ghij|klmn", false},
		{"no longer random", "abc|def", "ghi|ghi", false},
	} {
		assert.Equal(t, c.same, sameButForChance(strings.Split(c.old, "|"), strings.Split(c.next, "|")), c.name)
	}
}
