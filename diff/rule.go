package diff

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Rule selects objects, or fields of objects, to ignore or to mask.
type Rule struct {
	text       string
	kind, name func(string) bool
	// path is nil in a rule for whole objects.
	path fieldpath.Pattern
	// only, if it is set, narrows the objects further.
	only func(*manifest.Object) bool
}

// RuleError says why a rule does not parse.
type RuleError struct {
	Rule string
	Err  error
}

func (e *RuleError) Error() string {
	return fmt.Sprintf("bad rule %q: %v; write KIND[/NAME] [PATH], such as 'Deployment/web spec.replicas'", e.Rule, e.Err)
}

func (e *RuleError) Unwrap() error { return e.Err }

// ParseRule reads "KIND[/NAME] [PATH]". In the kind, the name and each key, "*" stands for any text;
// the kind's case does not matter. A path is keys joined by dots, ["keys.with.dots"], list items as
// [0], [*] or [name=NAME], and "**" for any number of steps.
func ParseRule(text string) (Rule, error) {
	rule := Rule{text: strings.TrimSpace(text)}
	objects, path, _ := strings.Cut(strings.ReplaceAll(rule.text, "\t", " "), " ")
	kind, name, named := strings.Cut(objects, "/")
	var kindErr, nameErr, pathErr error
	if valid, _ := regexp.MatchString(`^[A-Za-z0-9*]+$`, kind); !valid {
		kindErr = fmt.Errorf("%q is no kind", kind)
	} else if rule.kind, kindErr = fieldpath.Glob(strings.ToLower(kind)); named && (name == "" || strings.Contains(name, "/")) {
		nameErr = errors.New("one name must follow the /")
	} else {
		rule.name, nameErr = fieldpath.Glob(cmp.Or(name, "*"))
	}
	if path = strings.TrimSpace(path); path != "" {
		rule.path, pathErr = fieldpath.ParsePattern(path)
	}
	if err := cmp.Or(kindErr, nameErr, pathErr); err != nil {
		return Rule{}, &RuleError{Rule: rule.text, Err: err}
	}
	return rule, nil
}

// String returns the rule as it was written.
func (r Rule) String() string { return r.text }

// Only returns the rule for those of its objects that pass a test.
func (r Rule) Only(test func(*manifest.Object) bool) Rule {
	r.only = test
	return r
}

// selecting returns the rules that are about this object.
func selecting(rules []Rule, object *manifest.Object) []Rule {
	var selected []Rule
	for _, rule := range rules {
		if rule.only != nil && !rule.only(object) {
			continue
		}
		if rule.kind != nil && rule.kind(strings.ToLower(object.Kind)) && rule.name(object.Name) {
			selected = append(selected, rule)
		}
	}
	return selected
}

// ParseRules reads one rule from each line. Empty lines do not count, nor what follows a "#" that starts
// a line or stands after a space.
func ParseRules(text string) ([]Rule, error) { return textfile.ParseLines(text, ParseRule) }
