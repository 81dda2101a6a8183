package diff

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// ignore takes ignored differences out of both sides, and reports whether the whole object is ignored.
// A rule for fields never hides that an object is added or removed.
func (r *Result) ignore(p *pair, rules []Rule) bool {
	rules = selecting(rules, p.subject())
	for _, rule := range rules {
		if rule.path == nil && (!p.renamed || len(selecting([]Rule{rule}, p.before)) > 0) {
			r.Ignored, r.Used[rule.text] = r.Ignored+1, true
			return true
		}
	}
	if len(rules) == 0 || p.before == nil || p.after == nil {
		return false
	}
	ignored := map[string]bool{}
	without := func(object, other *manifest.Object) map[string]any {
		fields, _ := fieldpath.Rewrite(object.Fields(), other.Fields(), func(path fieldpath.Path, value, otherValue any) (any, fieldpath.Edit) {
			for _, rule := range rules {
				if rule.path.Matches(path) && !reflect.DeepEqual(value, otherValue) {
					ignored[path.String()], r.Used[rule.text] = true, true
					return nil, fieldpath.Delete
				}
			}
			return nil, fieldpath.Descend
		})
		return fields
	}
	if before, after := without(p.before, p.after), without(p.after, p.before); len(ignored) > 0 {
		p.before, p.after = rewritten(p.before, before), rewritten(p.after, after)
		r.Ignored += len(ignored)
	}
	return false
}
