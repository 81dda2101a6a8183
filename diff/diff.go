// Package diff turns two sets of objects into changes: it pairs them, finds renames, applies ignore
// rules, redacts secrets and compares lines.
package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// SecretMode says how the values of Secrets are shown.
type SecretMode int

// The ways to show a Secret.
const (
	// Redact shows of each value only its size and whether it changes.
	Redact SecretMode = iota
	// Show shows Secrets as they were written.
	Show
	// Decode shows the values of Secrets as plain text.
	Decode
)

// Options says how to compare. The zero value compares text and redacts Secrets.
type Options struct {
	Secrets SecretMode
	// Normalize rewrites each object in normal form first, so that style and comments are no change.
	Normalize bool
	// StripTrailingCR makes CRLF line ends equal to LF.
	StripTrailingCR bool
	// FindRenames is the threshold for Renames; 0 looks for none.
	FindRenames float64
	// ByTemplate pairs objects by the template that made them, as their names differ between two releases.
	ByTemplate bool
	// Ignore selects objects and fields whose differences do not count.
	Ignore []Rule
	// Mask selects fields that show only whether they change.
	Mask []Rule
	// Actions marks objects as adopted or orphaned. They are reported even if nothing in them changes.
	Actions map[manifest.ID]plan.Action
	// TextOnly leaves Before and After out of the changes, which spares decoding large objects.
	TextOnly bool
}

// Result is the outcome of a comparison.
type Result struct {
	// Changes are sorted by namespace, name and kind.
	Changes []plan.Change
	// Ignored counts the fields and whole objects that differ and that an ignore rule took out.
	Ignored int
	// Used holds the text of each rule that selected a difference, or masked a field of a change.
	Used map[string]bool
}

// Objects compares two sets of objects. Their order does not matter.
func Objects(before, after []*manifest.Object, options Options) Result {
	result := Result{Used: map[string]bool{}}
	for _, p := range options.pairs(before, after) {
		action := options.Actions[p.subject().ID()]
		same := func() bool {
			return action == "" && !p.renamed && p.before != nil && p.after != nil && p.before.Text == p.after.Text
		}
		if same() {
			continue
		}
		p.before, p.after = options.restyle(p.before), options.restyle(p.after)
		if same() || result.ignore(&p, options.Ignore) {
			continue
		}
		if options.Secrets != Show {
			p = redact(p, options.Secrets)
		}
		if p = result.mask(p, options.Mask); !same() {
			result.Changes = append(result.Changes, options.changes(p)...)
		}
	}
	slices.SortStableFunc(result.Changes, func(a, b plan.Change) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
	})
	return result
}

func (options Options) restyle(object *manifest.Object) *manifest.Object {
	if object == nil || !options.Normalize && !options.StripTrailingCR {
		return object
	}
	restyled := *object
	if options.Normalize {
		restyled.Text = manifest.Format(object.Fields())
	} else {
		restyled.Text = strings.ReplaceAll(object.Text, "\r\n", "\n")
	}
	return &restyled
}

func (options Options) changes(p pair) []plan.Change {
	if p.renamed {
		removal, addition := options.change(pair{before: p.before}), options.change(pair{after: p.after})
		removal.RenamedTo = &addition.Object
		return []plan.Change{removal, addition}
	}
	return []plan.Change{options.change(p)}
}

func (options Options) change(p pair) plan.Change {
	subject := p.subject()
	change := plan.Change{Action: plan.Update, Object: Name(subject), Hook: subject.Hook != nil, Alias: aliasOf(subject)}
	change.Alias.Template = p.template
	if p.before == nil {
		change.Action = plan.Add
	} else if change.BeforeText = p.before.Text; !options.TextOnly {
		change.Before = p.before.Fields()
	}
	if p.after == nil {
		change.Action = plan.Remove
	} else if change.AfterText = p.after.Text; !options.TextOnly {
		change.After = p.after.Fields()
	}
	change.Action = cmp.Or(options.Actions[subject.ID()], change.Action)
	return change
}

// Name returns how a plan names the object.
func Name(object *manifest.Object) plan.Object {
	return plan.Object{APIVersion: object.APIVersion, Kind: object.Kind, Namespace: object.Namespace, Name: object.Name}
}

// rewritten returns the object with other fields. Of the old text only Helm's comment stays, as any
// other may repeat what was taken out.
func rewritten(object *manifest.Object, fields map[string]any) *manifest.Object {
	return object.With(fields, secrets.SourceLine(object.Text)+manifest.Format(fields))
}

func fieldsOf(object *manifest.Object) map[string]any {
	if object == nil {
		return nil
	}
	return object.Fields()
}
