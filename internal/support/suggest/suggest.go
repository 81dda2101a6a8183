// Package suggest finds the word that a mistyped one was meant to be.
package suggest

import (
	"strings"

	"github.com/texttheater/golang-levenshtein/levenshtein"
)

// Nearest returns the word that is a slip or two from what was typed, or else the shortest that starts with it.
// It is empty if none is near. Of equals the first counts.
func Nearest(typed string, words []string) string {
	const shortest, longest = 3, 64
	if len(typed) < shortest || len(typed) > longest {
		return ""
	}
	typed = strings.ToLower(typed)
	var nearest, completed string
	// One slip in a short word, and two in a longer, leave it recognisable.
	limit := min(1+len(typed)/6, 2)
	for _, word := range words {
		if slips := slipsBetween(typed, strings.ToLower(word)); slips <= limit {
			nearest, limit = word, slips-1
		}
		shorter := completed == "" || len(word) < len(completed)
		if shorter && strings.HasPrefix(strings.ToLower(word), typed) {
			completed = word
		}
	}
	if nearest == "" {
		return completed
	}
	return nearest
}

// slipsBetween counts two letters that have changed places as one slip.
func slipsBetween(a, b string) int {
	for i := 1; i < len(a) && len(a) == len(b); i++ {
		if a != b && a[:i-1]+a[i:i+1]+a[i-1:i]+a[i+1:] == b {
			return 1
		}
	}
	return levenshtein.DistanceForStrings([]rune(a), []rune(b), levenshtein.DefaultOptionsWithSub)
}

// Hint returns the end of a message that names the nearest word, or nothing.
func Hint(typed string, words []string) string {
	if nearest := Nearest(typed, words); nearest != "" {
		return " (did you mean " + nearest + "?)"
	}
	return ""
}
