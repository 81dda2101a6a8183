package argocd

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

type ignoreDifferences struct {
	Group                 string   `json:"group"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name"`
	Namespace             string   `json:"namespace"`
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

// ignoreRules also names what no rule can say, and so is shown.
func ignoreRules(all []ignoreDifferences) (rules []diff.Rule, unexpressed []gitops.Unchecked) {
	for _, ignore := range all {
		add := func(path, written string) {
			objects := "*"
			if !strings.ContainsAny(ignore.Kind, "{[?") {
				objects = ignore.Kind
			}
			if rule, err := diff.ParseRule(objects + " " + path); err == nil && path != "" {
				rules = append(rules, rule.Only(ignore.selects()))
				return
			}
			unexpressed = append(unexpressed, gitops.Unchecked{
				Message: fmt.Sprintf("Argo CD ignores %s of %s, which this plan cannot tell, so differences there are shown.", written, cmp.Or(ignore.Kind, "objects")),
				Fix:     "To hide them, name the fields with --ignore.",
			})
		}
		for _, pointer := range ignore.JSONPointers {
			add(pointerPath(pointer), pointer)
		}
		for _, expression := range ignore.JQPathExpressions {
			add(jqPath(expression), strings.Join(strings.Fields(expression), " "))
		}
		for _, manager := range ignore.ManagedFieldsManagers {
			add("", "the fields that "+manager+" manages")
		}
	}
	return rules, unexpressed
}

func (i ignoreDifferences) selects() func(*manifest.Object) bool {
	isGroup, isKind := matcher(i.Group), matcher(i.Kind)
	return func(o *manifest.Object) bool {
		return isGroup(o.Group()) && isKind(o.Kind) && cmp.Or(i.Name, o.Name) == o.Name && cmp.Or(i.Namespace, o.Namespace) == o.Namespace
	}
}

// pointerPath spells a JSON pointer as a rule's path, or returns nothing.
func pointerPath(pointer string) string {
	// In a pointer * is a key like any other, and in a rule it would hide more than Argo CD does.
	if !strings.HasPrefix(pointer, "/") || strings.Contains(pointer, "*") {
		return ""
	}
	var path strings.Builder
	for step := range strings.SplitSeq(pointer[1:], "/") {
		if _, err := strconv.ParseUint(step, 10, 31); err == nil {
			path.WriteString("[" + step + "]")
		} else {
			path.WriteString(keyStep(strings.NewReplacer("~1", "/", "~0", "~").Replace(step)))
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func keyStep(key string) string {
	if key == "" || strings.ContainsAny(key, `.[]" `) {
		return "[" + strconv.Quote(key) + "]"
	}
	return "." + key
}

//nolint:gochecknoglobals // It never changes.
var jqStep = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:\|\s*)?(?:` +
		`\.?\[\]\??\s*\|\s*select\(\s*\.name\s*==\s*"(?P<name>[^"\\*\]]+)"\s*\)|` +
		`\.?\[(?P<index>\d*)\]|\.(?P<key>[A-Za-z_]\w*)|\."(?P<quoted>[^"\\*]+)"|\.?\["(?P<bracketed>[^"\\*]+)"\])\??\s*`)
})

// jqPath does the same for an expression of keys, items and items selected by name.
func jqPath(expression string) string {
	var path strings.Builder
	for expression != "" {
		match := jqStep().FindStringSubmatch(expression)
		if match == nil {
			return ""
		}
		switch name, index, key := match[1], match[2], cmp.Or(match[3:]...); {
		case name != "":
			path.WriteString("[name=" + name + "]")
		case key != "":
			path.WriteString(keyStep(key))
		default:
			path.WriteString("[" + cmp.Or(index, "*") + "]")
		}
		expression = expression[len(match[0]):]
	}
	return strings.TrimPrefix(path.String(), ".")
}
