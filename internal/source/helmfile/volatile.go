package helmfile

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// `now` and the random functions cannot be pinned inside helmfile, as they are in a chart. So each side is evaluated
// again, and a value is volatile if it differs from itself. Where the sides differ only in such a part of a value, the
// base is given the head's.

// mostRounds bounds the further evaluations. Most need none, unless random values happen to share a character.
const mostRounds = 4

// sampled is a release on one side. final has the values of the whole release, and samples those of other evaluations.
type sampled struct {
	outline outline
	whole   *source.Release
	final   evaluation
	samples []map[string]any
}

// sampledPair is a release whose values differ between the sides.
type sampledPair struct{ head, base sampled }

// mayBeVolatile reports whether a template has had a part in the release's values.
func (r outline) mayBeVolatile() bool {
	return r.needsEvaluation() || slices.ContainsFunc(r.state.evaluatedSettings(), isTemplate)
}

// newSampledPair reports false if there is nothing to find out.
func newSampledPair(head, base sampled) (_ *sampledPair, differs bool) {
	p := &sampledPair{head: head, base: base}
	for _, s := range []*sampled{&p.head, &p.base} {
		if s.whole.Err != nil || s.outline.evaluation.err != nil || !s.outline.mayBeVolatile() {
			return nil, false
		}
		var err error
		if s.final, err = evaluationOf(s.whole.Args); err != nil || s.final.severalDocuments {
			return nil, false
		}
		if earlier := s.outline.evaluation.values; earlier != nil {
			s.samples = append(s.samples, earlier)
		}
		// An evaluation leaves secrets encrypted, so they would seem to differ from themselves.
		if len(s.outline.Secrets) == 0 {
			s.samples = append(s.samples, s.final.values)
		}
	}
	return p, p.head.final.digest != p.base.final.digest
}

// alignVolatile is for the releases of one environment.
func (pr *pullRequest) alignVolatile(ctx context.Context, pairs []*sampledPair) {
	inDoubt := slices.Clone(pairs)
	for round := range mostRounds {
		if inDoubt = slices.DeleteFunc(inDoubt, (*sampledPair).isSettled); len(inDoubt) == 0 {
			break
		}
		if round > 0 {
			// A clock that counts seconds may have moved for one side only.
			time.Sleep(time.Second / 2)
		}
		heads := mapped(inDoubt, func(p *sampledPair) *sampled { return &p.head })
		bases := mapped(inDoubt, func(p *sampledPair) *sampled { return &p.base })
		_ = parallel.All(func() error { pr.head.sample(ctx, heads); return nil }, func() error { pr.base.sample(ctx, bases); return nil })
	}
	for _, p := range pairs {
		values, keys, _ := p.aligned()
		if len(keys) == 0 {
			continue
		}
		// Both are written alike, so that the same values are the same inputs.
		p.base.whole.Args, p.base.whole.Err = pr.base.withValues(p.base.whole.Args, values)
		p.head.whole.Args, p.head.whole.Err = pr.head.withValues(p.head.whole.Args, p.head.final.values)
		p.head.whole.Doubts = append(p.head.whole.Doubts, side.Unchecked{
			Message: "Each deploy changes the values that helmfile makes anew each time, and only their fixed parts are compared: " + strings.Join(keys, ", "),
			Fix:     "To deploy only what has changed, make the value from a version or a checksum",
		})
	}
}

func (o Options) sample(ctx context.Context, releases []*sampled) {
	for i, evaluated := range o.evaluate(ctx, mapped(releases, func(s *sampled) outline { return s.outline })) {
		if evaluated.err == nil {
			releases[i].samples = append(releases[i].samples, evaluated.values)
		}
	}
}

// isSettled reports whether more samples would tell nothing new.
func (p *sampledPair) isSettled() bool {
	_, _, doubts := p.aligned()
	return len(p.head.samples) > 1 && len(p.base.samples) > 1 && !doubts
}

// aligned returns the base's values with the head's under the keys that differ only by chance. doubts says that a
// volatile value differs in more than that, as far as the samples show.
func (p *sampledPair) aligned() (values map[string]any, keys []string, doubts bool) {
	values, _ = fieldpath.Rewrite(p.base.final.values, p.head.final.values, func(path fieldpath.Path, value, other any) (any, fieldpath.Edit) {
		if !isScalar(value) || !isScalar(other) || value == other {
			return nil, fieldpath.Descend
		}
		old, next := p.base.textsAt(path), p.head.textsAt(path)
		if allEqual(old) && allEqual(next) {
			return nil, fieldpath.Descend
		}
		if !sameButForChance(old, next) {
			doubts = true
			return nil, fieldpath.Descend
		}
		keys = append(keys, path[1:].String())
		return other, fieldpath.Replace
	})
	slices.Sort(keys)
	return values, keys, doubts
}

func isScalar(value any) bool {
	switch value.(type) {
	case nil, map[string]any, []any:
		return false
	}
	return true
}

func (s sampled) textsAt(path fieldpath.Path) (texts []string) {
	for _, sample := range s.samples {
		if value := path.Get(sample); value != nil {
			texts = append(texts, fmt.Sprint(value))
		}
	}
	return texts
}

func allEqual[T comparable](items []T) bool { return len(slices.Compact(slices.Clone(items))) <= 1 }

// sameButForChance reports whether the samples of a value on two sides agree in all that is the same each time.
func sameButForChance(old, next []string) bool {
	switch {
	case len(old) < 2 || len(next) < 2:
		return false
	case old[len(old)-1] == next[len(next)-1]:
		// A slow clock has moved between the first two.
		return true
	case allEqual(old) || allEqual(next):
		return false
	}
	countWords := func(text string) int { return len(strings.Fields(text)) }
	if alwaysDiffer(old, next, countWords) || alwaysDiffer(old, next, func(text string) int { return len(text) }) {
		return false
	}
	// A volatile word may vary in length, so each word is lined up by itself, from both of its ends.
	if !allEqual(mapped(slices.Concat(old, next), countWords)) {
		return sameCharacters(old, next)
	}
	oldWords, nextWords := mapped(old, strings.Fields), mapped(next, strings.Fields)
	for i := range oldWords[0] {
		word := func(words []string) string { return words[i] }
		if !sameCharacters(mapped(oldWords, word), mapped(nextWords, word)) {
			return false
		}
	}
	return true
}

func sameCharacters(old, next []string) bool {
	lengthOf := func(text string) int { return len(text) }
	for i := range slices.Min(mapped(slices.Concat(old, next), lengthOf)) {
		fromStart, fromEnd := func(text string) byte { return text[i] }, func(text string) byte { return text[len(text)-1-i] }
		if alwaysDiffer(old, next, fromStart) || alwaysDiffer(old, next, fromEnd) {
			return false
		}
	}
	return !alwaysDiffer(old, next, lengthOf)
}

// alwaysDiffer reports whether each side has one and the same measure in all of its samples, and the two are not equal.
func alwaysDiffer[T comparable](old, next []string, measure func(string) T) bool {
	before, after := mapped(old, measure), mapped(next, measure)
	return allEqual(before) && allEqual(after) && before[0] != after[0]
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
