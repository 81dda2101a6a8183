package rules

import (
	"fmt"
	"slices"
)

// Rules are told apart by how they are written.
func asText[Rule fmt.Stringer](rule Rule) string { return rule.String() }

func asIs(text string) string { return text }

// both returns those of the rules that the others have too.
func both[Rule any](rules, others []Rule, text func(Rule) string) []Rule {
	has := written(others, text)
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { return has[text(rule)] == 0 })
}

// only returns, once each, those of the rules that the others lack.
func only[Rule any](rules, others []Rule, text func(Rule) string) []Rule {
	seen := written(others, text)
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { seen[text(rule)]++; return seen[text(rule)] > 1 })
}

// lessOnce takes out one rule for each of the others, so that one which is also written elsewhere stays.
func lessOnce[Rule fmt.Stringer](rules, others []Rule) []Rule {
	left := written(others, asText)
	return slices.DeleteFunc(slices.Clone(rules), func(rule Rule) bool { left[rule.String()]--; return left[rule.String()] >= 0 })
}

func written[Rule any](rules []Rule, text func(Rule) string) map[string]int {
	times := map[string]int{}
	for _, rule := range rules {
		times[text(rule)]++
	}
	return times
}
