package gate

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Allowed holds the rules that accept findings.
type Allowed []Rule

// Rule accepts the findings of one code. Its kind and name are nil if it is for all of them.
type Rule struct {
	code       plan.Code
	kind, name func(string) bool
}

// ParseRule reads "CODE [KIND[/NAME]]". In the kind and the name "*" stands for any text; the kind's case does not matter.
func ParseRule(text string) (Rule, error) {
	words := strings.Fields(text)
	malformed := errors.New("write CODE [KIND[/NAME]], such as 'data-loss PersistentVolumeClaim/cache', with no namespace")
	if len(words) == 0 || len(words) > 2 {
		return Rule{}, malformed
	}
	rule := Rule{code: plan.Code(words[0])}
	switch {
	case !slices.Contains(plan.Codes(), rule.code):
		return Rule{}, &UnknownError{word: words[0]}
	case rule.code == plan.PlanDiffers:
		return Rule{}, errors.New("plan-differs cannot be accepted; review the new plan, or leave out --expect")
	case len(words) == 1:
		return rule, nil
	}
	object := regexp.MustCompile(`^([A-Za-z0-9*]+)(?:/([^/]+))?$`).FindStringSubmatch(words[1])
	if object == nil {
		return Rule{}, malformed
	}
	var kindErr, nameErr error
	rule.kind, kindErr = fieldpath.Glob(strings.ToLower(object[1]))
	rule.name, nameErr = fieldpath.Glob(cmp.Or(object[2], "*"))
	return rule, cmp.Or(kindErr, nameErr)
}

// ParseRules reads one rule from each line, with comments as in a file of --ignore-file.
func ParseRules(text string) (Allowed, error) { return textfile.ParseLines(text, ParseRule) }

func (r Rule) accepts(finding plan.Finding) bool {
	if finding.Code != r.code || r.kind == nil {
		return finding.Code == r.code
	}
	return finding.Object != nil && r.kind(strings.ToLower(finding.Object.Kind)) && r.name(finding.Object.Name)
}

// Accept returns the release with each finding marked that a rule names.
func (a Allowed) Accept(release plan.Release) plan.Release {
	release.Findings = slices.Clone(release.Findings)
	for i, finding := range release.Findings {
		if slices.ContainsFunc(a, func(rule Rule) bool { return rule.accepts(finding) }) {
			release.Findings[i].Accepted = true
		}
	}
	return release
}
