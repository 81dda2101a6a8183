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

// Rule accepts the findings of one code. Each of its tests is nil if it is for all of them.
type Rule struct {
	text                 string
	code                 plan.Code
	kind, name           func(string) bool
	release, environment func(string) bool
}

// String returns the rule as it was written, with single spaces.
func (r Rule) String() string { return r.text }

// ParseRule reads "CODE [KIND[/NAME]] [release=[NAMESPACE/]NAME] [environment=NAME]". In all but the code "*" stands for
// any text; the kind's case does not matter.
func ParseRule(text string) (Rule, error) {
	words := strings.Fields(text)
	rule := Rule{text: strings.Join(words, " ")}
	for len(words) > 1 && strings.Contains(words[len(words)-1], "=") {
		if err := rule.narrow(words[len(words)-1]); err != nil {
			return Rule{}, err
		}
		words = words[:len(words)-1]
	}
	malformed := errors.New("write CODE [KIND[/NAME]], such as 'data-loss PersistentVolumeClaim/cache', with no namespace; release=NAME and environment=NAME may follow")
	if len(words) == 0 || len(words) > 2 {
		return Rule{}, malformed
	}
	rule.code = plan.Code(words[0])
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

// narrow takes a word that names a release or an environment.
func (r *Rule) narrow(word string) (err error) {
	switch key, name, _ := strings.Cut(word, "="); {
	case key == "release" && name != "" && r.release == nil:
		if !strings.Contains(name, "/") {
			name = "*/" + name
		}
		r.release, err = fieldpath.Glob(name)
	case key == "environment" && name != "" && r.environment == nil:
		r.environment, err = fieldpath.Glob(name)
	default:
		err = errors.New("a rule may end with one release=[NAMESPACE/]NAME and one environment=NAME")
	}
	return err
}

// ParseRules reads one rule from each line, with comments as in a file of --ignore-file.
func ParseRules(text string) (Allowed, error) { return textfile.ParseLines(text, ParseRule) }

func (r Rule) accepts(finding plan.Finding) bool {
	if finding.Code != r.code || r.kind == nil {
		return finding.Code == r.code
	}
	return finding.Object != nil && r.kind(strings.ToLower(finding.Object.Kind)) && r.name(finding.Object.Name)
}

func (r Rule) holdsFor(release plan.Release) bool {
	isRelease := r.release == nil || r.release(release.Namespace+"/"+release.Name)
	return isRelease && (r.environment == nil || r.environment(release.Environment))
}

// Accepts reports whether a rule names a finding of a release.
func (a Allowed) Accepts(release plan.Release, finding plan.Finding) bool {
	return slices.ContainsFunc(a, func(rule Rule) bool { return rule.holdsFor(release) && rule.accepts(finding) })
}

// Accept returns the release with each finding marked that a rule names. That on an edit to the rules is left as it is,
// as these rules may be the edited ones.
func (a Allowed) Accept(release plan.Release) plan.Release {
	release.Findings = slices.Clone(release.Findings)
	for i, finding := range release.Findings {
		if finding.Code != plan.RulesChanged && a.Accepts(release, finding) {
			release.Findings[i].Accepted = true
		}
	}
	return release
}
