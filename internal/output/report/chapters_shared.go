package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// hunkKey is the same for two hunks that make the same change.
type hunkKey struct {
	action plan.Action
	text   string
	// repeat counts the hunks of one object that have the same text.
	repeat int
	// onlyImages marks the change of an image, which is the same wherever it stands.
	onlyImages bool
	// butForNames says that the text is without the release's name and namespace.
	butForNames bool
}

// keyedDiff has a key for each hunk of an entry, or a single one if that has no hunks.
type keyedDiff struct {
	*entry
	keys []hunkKey
}

func keyed(e *entry) keyedDiff {
	if len(e.hunks) == 0 {
		return keyedDiff{e, []hunkKey{{action: e.Action, text: e.Object.String()}}}
	}
	d, places, seen := keyedDiff{entry: e}, placesOf(e.lines), map[string]int{}
	for _, h := range e.hunks {
		key := hunkKey{action: e.Action}
		if key.text, key.onlyImages = e.changesIn(h, places); !key.onlyImages {
			key.repeat = seen[key.text]
			seen[key.text]++
		}
		d.keys = append(d.keys, key)
	}
	return d
}

// matchButForNames gives the hunks that no other release has a second chance, without the names of their own.
func matchButForNames(members []*member) {
	if len(members) == 1 {
		return
	}
	holders := holdersOf(members)
	for _, m := range members {
		for _, d := range m.diffs {
			for i, key := range d.keys {
				if key.onlyImages || holders[key].releases() > 1 {
					continue
				}
				d.keys[i].text = replaceWord(replaceWord(key.text, m.Name, "\x00"), m.Namespace, "\x01")
				d.keys[i].butForNames = d.keys[i].text != key.text
			}
		}
	}
}

// replaceWord replaces the word wherever no letter or digit stands next to it.
func replaceWord(text, word, with string) string {
	if word == "" {
		return text
	}
	var replaced strings.Builder
	for start := 0; ; {
		i := strings.Index(text[start:], word)
		if i < 0 {
			return replaced.String() + text[start:]
		}
		replaced.WriteString(text[start : start+i])
		if digest.WordAt(text, start+i, word) {
			replaced.WriteString(with)
		} else {
			replaced.WriteString(word)
		}
		start += i + len(word)
	}
}

// holder is an object that has a hunk: the position of its release, and that of its diff there.
type holder struct{ member, diff int }

type holders []holder

func (h holders) members() []int {
	return slices.Compact(each(h, func(one holder) int { return one.member }))
}

func (h holders) releases() int { return len(h.members()) }

func holdersOf(members []*member) map[hunkKey]holders {
	all := map[hunkKey]holders{}
	for i, m := range members {
		for j, d := range m.diffs {
			for _, key := range distinct(d.keys) {
				all[key] = append(all[key], holder{i, j})
			}
		}
	}
	return all
}

// sharedDiff is some hunks of one object, which stand for those of all its holders.
type sharedDiff struct {
	*entry
	// objects are named as their chapter names them. members are the positions of their releases.
	objects []plan.Object
	members []int
	// onlyImages says that the list of images tells as much.
	onlyImages, butForNames bool
}

// sharedDiffs deals the hunks out to one diff for each set of objects that has them, the most important first.
func (c chapter) sharedDiffs() (diffs []sharedDiff) {
	all := holdersOf(c.members)
	for i, m := range c.members {
		for j, d := range m.diffs {
			positions, told := map[string]int{}, map[hunkKey]bool{}
			for n, key := range d.keys {
				set := all[key]
				// Two objects of one release are easier to read each by itself.
				if set.releases() == 1 && len(set) < digest.ManyObjects {
					set = holders{{i, j}}
				}
				if set[0] != (holder{i, j}) || told[key] && len(set) > 1 {
					continue
				}
				told[key] = true
				id := fmt.Sprint(set)
				if _, seen := positions[id]; !seen {
					positions[id], diffs = len(diffs), append(diffs, c.newSharedDiff(d.entry, set))
				}
				shared := &diffs[positions[id]]
				shared.onlyImages = shared.onlyImages && key.onlyImages
				shared.butForNames = shared.butForNames || key.butForNames && set.releases() > 1
				if len(d.hunks) > 0 {
					shared.hunks = append(shared.hunks, d.shownPart(d.hunks[n], key.onlyImages && len(set) > 1))
				}
			}
		}
	}
	slices.SortStableFunc(diffs, func(a, b sharedDiff) int {
		first, _ := a.importance()
		second, _ := b.importance()
		return cmp.Compare(first, second)
	})
	return diffs
}

func (c chapter) newSharedDiff(first *entry, set holders) sharedDiff {
	shared := sharedDiff{entry: new(*first), members: set.members(), onlyImages: true}
	shared.hunks = nil
	for _, h := range set {
		m := c.members[h.member]
		e := m.diffs[h.diff]
		shared.objects, shared.Hook = append(shared.objects, m.voice.local(e.Object)), shared.Hook && e.Hook
		if e.Cause != first.Cause {
			shared.Cause = ""
		}
	}
	if shared.objects = distinct(shared.objects); first.RenamedTo != nil {
		shared.RenamedTo = new(c.members[set[0].member].voice.local(*first.RenamedTo))
	}
	shared.Object = shared.objects[0]
	return shared
}

// title names the first few objects, and their releases unless all of the chapter have them.
func (d sharedDiff) title(c chapter, v voice) string {
	text := d.titleFor(v, v.objects(d.objects, mostInLine))
	if d.onlySchema {
		text += ": its schema"
	}
	if d.butForNames {
		text += ", each with its own release's name and namespace"
	}
	return text + c.onlyIn(v, d.members)
}

// others names the objects that the title has no room for.
func (d sharedDiff) others(v voice) string {
	if len(d.objects) <= mostInLine || d.onlyImages {
		return ""
	}
	return "Also " + v.objects(d.objects[mostInLine:], 100) + "."
}
