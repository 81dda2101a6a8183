package valuereads

import (
	"maps"
	"slices"
	"strings"
)

// Use says how much of a value the templates can read.
type Use int

// The uses, from least to most.
const (
	// Unread is a value that no template reaches.
	Unread Use = iota
	// Tested is one that is reached, as by an if, with no word on what is inside it.
	Tested
	// ByKey is a table of which certain keys are read.
	ByKey
	// Whole is one that is printed or passed on, with all that is inside it.
	Whole
)

// Reads is the tree of the keys that a chart can read.
type Reads struct{ root *place }

// Use returns the use of the value that these keys lead to.
func (r Reads) Use(keys []string) Use {
	use := Unread
	for _, p := range r.at(keys) {
		switch {
		case p.whole:
			return Whole
		case len(p.below) > 0:
			use = ByKey
		default:
			use = max(use, Tested)
		}
	}
	return use
}

// KeysIn returns the keys that templates name in this table.
func (r Reads) KeysIn(table []string) []string {
	var keys []string
	for _, p := range r.at(table) {
		keys = slices.AppendSeq(keys, maps.Keys(p.below))
	}
	return slices.DeleteFunc(keys, isGlob)
}

// at returns the places that the keys lead to, or one on the way that is read whole.
func (r Reads) at(keys []string) []*place {
	places := []*place{r.root}
	for _, key := range keys {
		var next []*place
		for _, p := range places {
			if p.whole {
				return []*place{p}
			}
			for glob, inner := range p.below {
				if matches(glob, key) {
					next = append(next, inner)
				}
			}
		}
		places = next
	}
	return places
}

// place is a key of the values that a template reaches. The keys below it are globs.
type place struct {
	below map[string]*place
	whole bool
	// parent, of a subchart's values, is those of its parent, from which it gets its globals.
	parent *place
}

func (p *place) child(key string) *place {
	if p.below == nil {
		p.below = map[string]*place{}
	}
	if p.below[key] == nil {
		p.below[key] = &place{}
	}
	return p.below[key]
}

// reach returns the places that the user can set to give this key its value.
func (p *place) reach(key string) []*place {
	places := []*place{p.child(key)}
	if p.parent != nil && matches(key, "global") {
		places = append(places, p.parent.reach("global")...)
	}
	return places
}

func (p *place) readWhole() {
	p.whole = true
	if p.parent != nil {
		for _, global := range p.parent.reach("global") {
			global.whole = true
		}
	}
}

func isGlob(text string) bool { return strings.Contains(text, anyText) }

// matches is called for each template that a computed name may stand for, too often to compile a pattern.
func matches(glob, text string) bool {
	start, rest, wild := strings.Cut(glob, anyText)
	text, starts := strings.CutPrefix(text, start)
	if !starts || !wild {
		return starts && text == ""
	}
	for {
		piece, after, more := strings.Cut(rest, anyText)
		if !more {
			return strings.HasSuffix(text, piece)
		}
		var found bool
		if _, text, found = strings.Cut(text, piece); !found {
			return false
		}
		rest = after
	}
}
