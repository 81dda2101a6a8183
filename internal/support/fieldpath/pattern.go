package fieldpath

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const maxPatternSteps = 60

// Pattern selects paths: keys joined by dots, ["keys.with.dots"], list items as [0], [name=x] or [*],
// "*" for any text within a key or name, and "**" for any number of steps.
type Pattern []matcher

// A nil matcher stands for "**".
type matcher func(Step) bool

// Glob returns a test for text in which "*" stands for any run of characters.
func Glob(glob string) (func(string) bool, error) {
	expression, err := regexp.Compile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*") + "$")
	if err != nil {
		return nil, errors.New("it is not valid text")
	}
	return expression.MatchString, nil
}

// ParsePattern reads a pattern.
func ParsePattern(text string) (Pattern, error) {
	var pattern Pattern
	for rest := strings.TrimPrefix(text, "."); ; {
		next, after, err := parseStep(rest)
		if err != nil {
			return nil, err
		}
		if pattern = append(pattern, next); len(pattern) > maxPatternSteps {
			return nil, fmt.Errorf("the path has more than %d steps", maxPatternSteps)
		}
		if after == "" {
			return pattern, nil
		}
		if after[0] != '.' && after[0] != '[' {
			return nil, fmt.Errorf("expected . or [ before %q", after)
		}
		rest = strings.TrimPrefix(after, ".")
	}
}

func parseStep(text string) (next matcher, rest string, err error) {
	inside, bracket := strings.CutPrefix(text, "[")
	if !bracket {
		end := strings.IndexAny(text+".", `.[]" `)
		switch key := text[:end]; key {
		case "":
			return nil, "", errors.New("a key is missing")
		case "**":
			return nil, text[end:], nil
		default:
			next, err = keyMatcher(key)
			return next, text[end:], err
		}
	}
	if quoted, quoteErr := strconv.QuotedPrefix(inside); quoteErr == nil && strings.HasPrefix(inside[len(quoted):], "]") {
		key, _ := strconv.Unquote(quoted)
		next, err = keyMatcher(key)
		return next, inside[len(quoted)+1:], err
	}
	selector, rest, closed := strings.Cut(inside, "]")
	if !closed {
		return nil, "", errors.New("a [ is not closed")
	}
	next, err = itemMatcher(selector)
	return next, rest, err
}

func keyMatcher(glob string) (matcher, error) {
	matches, err := Glob(glob)
	return func(s Step) bool { return !s.InList && matches(s.Key) }, err
}

func itemMatcher(selector string) (matcher, error) {
	if selector == "*" {
		return func(s Step) bool { return s.InList }, nil
	}
	if index, err := strconv.Atoi(selector); err == nil && index >= 0 {
		return func(s Step) bool { return s.InList && s.Index == index }, nil
	}
	name, named := strings.CutPrefix(selector, "name=")
	if !named || name == "" {
		return nil, fmt.Errorf(`[%s] is none of [0], [*], [name=NAME] and ["KEY"]`, selector)
	}
	matches, err := Glob(name)
	return func(s Step) bool { return s.InList && s.Name != "" && matches(s.Name) }, err
}

// Matches reports whether the pattern selects exactly this path.
func (p Pattern) Matches(path Path) bool {
	// Bit i of states is set while the steps so far can have used up p[:i].
	states := p.skipWildcards(1)
	for _, step := range path {
		var next uint64
		for i, matches := range p {
			switch {
			case states&(1<<i) == 0:
			case matches == nil:
				next |= 1 << i
			case matches(step):
				next |= 2 << i
			}
		}
		states = p.skipWildcards(next)
	}
	return states&(1<<len(p)) != 0
}

func (p Pattern) skipWildcards(states uint64) uint64 {
	for i, matches := range p {
		if matches == nil && states&(1<<i) != 0 {
			states |= 2 << i
		}
	}
	return states
}
