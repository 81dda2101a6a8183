package diff

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// mask replaces each value at or below a masked path by a marker that says whether it changes.
func (r *Result) mask(p pair, rules []Rule) pair {
	var selected []Rule
	for _, object := range []*manifest.Object{p.before, p.after} {
		if object != nil {
			selected = append(selected, selecting(rules, object)...)
		}
	}
	if len(selected) == 0 {
		return p
	}
	before, beforeMasked := fieldpath.Rewrite(fieldsOf(p.before), fieldsOf(p.after), r.masker(selected, secrets.Old))
	after, afterMasked := fieldpath.Rewrite(fieldsOf(p.after), fieldsOf(p.before), r.masker(selected, secrets.New))
	// Both sides are rewritten or neither, so that style makes no difference between them.
	if masked := beforeMasked || afterMasked; masked && p.before != nil {
		p.before = rewritten(p.before, before)
	}
	if masked := beforeMasked || afterMasked; masked && p.after != nil {
		p.after = rewritten(p.after, after)
	}
	return p
}

func (r *Result) masker(rules []Rule, changed string) fieldpath.Editor {
	return func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
		switch value.(type) {
		case map[string]any, []any, nil:
			return nil, fieldpath.Descend
		}
		for _, rule := range rules {
			if rule.covers(path) {
				r.Used[rule.text] = true
				return secrets.Marker(reflect.DeepEqual(value, other), changed), fieldpath.Replace
			}
		}
		// kubectl's copy of the object would give the masked fields away.
		if path[len(path)-1].Key == secrets.LastApplied {
			return secrets.Marker(reflect.DeepEqual(value, other), changed), fieldpath.Replace
		}
		return nil, fieldpath.Descend
	}
}

// covers reports whether the rule selects the path or one that leads to it. No rule covers what
// names the object.
func (r Rule) covers(path fieldpath.Path) bool {
	if secrets.NamesObject(path) {
		return false
	}
	for length := 1; length <= len(path); length++ {
		if r.path == nil || r.path.Matches(path[:length]) {
			return true
		}
	}
	return false
}
