package crd

import (
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Abridged returns two editions of a definition without the parts of their schemas that are written alike, which Breaks
// has no use for. Of a large one that is nearly all, and decoding it takes as long as rendering its chart. Where the
// layout leaves a doubt, it returns them whole.
func Abridged(before, after *manifest.Object) (_, _ *manifest.Object) {
	was, is := aroundSchemas(before.Text), aroundSchemas(after.Text)
	if len(was) != len(is) || hasAnchor(before.Text) || hasAnchor(after.Text) {
		return before, after
	}
	for i := 1; i < len(was); i += 2 {
		was[i], is[i] = withoutCommon(was[i], is[i])
	}
	shortBefore, shortAfter := decoded(before, was), decoded(after, is)
	versions := versionNames(shortBefore)
	schemasPair := len(versions) == len(was)/2 && slices.Equal(versions, versionNames(shortAfter))
	if !schemasPair || len(versions) == 0 {
		return before, after
	}
	return shortBefore, shortAfter
}

// decoded gives an object with no fields if the text does not decode.
func decoded(whole *manifest.Object, pieces []string) *manifest.Object {
	objects, err := manifest.Parse(strings.Join(pieces, ""), manifest.Options{NoHooks: true})
	if err != nil || len(objects) != 1 {
		return whole.With(nil, "")
	}
	return whole.With(objects[0].Fields(), objects[0].Text)
}

func versionNames(definition *manifest.Object) (names []string) {
	for _, version := range fieldpath.Get[[]any](definition.Fields(), "spec", "versions") {
		names = append(names, fieldpath.Get[string](version, "name"))
	}
	return names
}

var (
	anchor   = regexp.MustCompile(`&[\w-]+\s`)
	plainKey = regexp.MustCompile(`^[\w$.-]+:(\s|$)`)
)

// hasAnchor errs towards yes. Text that is written alike can mean different things if it refers to an anchor.
func hasAnchor(text string) bool {
	return slices.ContainsFunc(anchor.FindAllStringIndex(text, -1), func(at []int) bool {
		return strings.Contains(text, "*"+text[at[0]+1:at[1]-1])
	})
}

// aroundSchemas cuts a definition so that the pieces with an odd index are the lines of its schemas.
func aroundSchemas(text string) (pieces []string) {
	for text += "\n"; ; {
		const key = " openAPIV3Schema:\n"
		start := strings.Index(text, key)
		if start < 0 {
			return append(pieces, text)
		}
		margin := strings.Repeat(" ", start-strings.LastIndex(text[:start], "\n")+1)
		start += len(key)
		end := start
		for line := range strings.Lines(text[start:]) {
			if !strings.HasPrefix(line, margin) && !isBlank(line) {
				break
			}
			end += len(line)
		}
		pieces, text = append(pieces, text[:start], text[start:end]), text[end:]
	}
}

func marginOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// isBlank counts a comment too. The line has its line end.
func isBlank(line string) bool { return strings.IndexByte("#\r\n", line[len(marginOf(line))]) >= 0 }

// entry is one key of a map: the line that names it, and those below that belong to it.
type entry struct{ key, line, below string }

func (e entry) holdsBlock() bool { return strings.HasSuffix(e.line, ":\n") && e.key != "default" }

// entriesOf gives nil for all but a map in block style, whose keys are plain and stand once.
func entriesOf(block string) (entries []entry) {
	margin, start, end := marginOf(block), 0, 0
	for line := range strings.Lines(block) {
		end += len(line)
		rest, inBlock := strings.CutPrefix(line, margin)
		if continues := inBlock && (rest[0] == ' ' || strings.HasPrefix(rest, "- ")) || isBlank(line); continues && len(entries) > 0 {
			entries[len(entries)-1].below = block[start:end]
			continue
		}
		key, _, _ := strings.Cut(rest, ":")
		if _, repeated := find(entries, key); repeated || !inBlock || !plainKey.MatchString(rest) {
			return nil
		}
		entries, start = append(entries, entry{key: key, line: line}), end
	}
	return entries
}

func find(entries []entry, key string) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}

// withoutCommon takes the entries that are written alike out of two maps, and out of the maps in them.
func withoutCommon(a, b string) (shortA, shortB string) {
	entriesA, entriesB := entriesOf(a), entriesOf(b)
	if entriesA == nil || entriesB == nil {
		return a, b
	}
	for _, e := range entriesA {
		twin, paired := find(entriesB, e.key)
		switch {
		case paired && e == twin:
			// Whether a field that becomes required has a default stands two levels down, in properties.FIELD.
			kept := defaultsOf(e, 2)
			shortA, shortB = shortA+kept, shortB+kept
			continue
		case paired && e.holdsBlock() && twin.holdsBlock():
			e.below, twin.below = withoutCommon(e.below, twin.below)
		}
		shortA, shortB = shortA+e.line+e.below, shortB+twin.line+twin.below
	}
	for _, e := range entriesB {
		if _, paired := find(entriesA, e.key); !paired {
			shortB += e.line + e.below
		}
	}
	return orEmptyMap(shortA, a), orEmptyMap(shortB, b)
}

func orEmptyMap(short, whole string) string {
	if short != "" {
		return short
	}
	return marginOf(whole) + "{}\n"
}

// defaultsOf keeps of an entry the keys named default that lie at most so many levels below it.
func defaultsOf(e entry, levels int) string {
	if !strings.Contains(e.line, "default") && !strings.Contains(e.below, "default") || levels == 0 && e.key != "default" {
		return ""
	}
	entries := entriesOf(e.below)
	if entries == nil || !e.holdsBlock() {
		return e.line + e.below
	}
	kept := ""
	for _, inner := range entries {
		kept += defaultsOf(inner, levels-1)
	}
	return e.line + orEmptyMap(kept, e.below)
}
