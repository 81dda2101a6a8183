package checkout

import (
	"regexp"
	"strings"
)

// AtBase returns a text in which each absolute path into the working tree names the base's file instead.
func (b *Base) AtBase(text string) string {
	if !strings.Contains(text, b.working) {
		return text
	}
	// A path starts a word, or follows a scheme as in file:///src, and runs to the end of the word.
	paths := regexp.MustCompile(`(^|://|[^\w./-])(` + regexp.QuoteMeta(b.working) + `[\w./-]*)`)
	return paths.ReplaceAllStringFunc(text, func(match string) string {
		parts := paths.FindStringSubmatch(match)
		before, path := parts[1], parts[2]
		if !Within(b.working, path) || Within(b.root, path) || !Within(b.root, b.Path(path)) {
			return match
		}
		return before + b.root + strings.TrimPrefix(path, b.working)
	})
}

// AsDeployed returns a text that was made at the base as it would be in the checkout, where the base was deployed from.
func (b *Base) AsDeployed(text string) string {
	if b == nil {
		return text
	}
	return strings.ReplaceAll(text, b.root, b.working)
}
