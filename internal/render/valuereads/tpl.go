package valuereads

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// A text for tpl may call tpl with another dot, and so on.
const mostTplRounds = 3

func (a *analysis) noteText(text string) {
	if strings.Contains(text, "{{") {
		a.texts[text] = true
	}
}

func (a *analysis) noteValues(table map[string]any) {
	fieldpath.Rewrite(table, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		a.noteText(path[len(path)-1].Key)
		a.noteText(fieldpath.Get[string](value))
		return nil, fieldpath.Descend
	})
}

// followTpl takes every text that looks like a template for one that tpl is given, with every dot that it is given.
func (a *analysis) followTpl() {
	followed := 0
	for round := 0; round < mostTplRounds && len(a.tplDots) > followed; round++ {
		dots := a.tplDots[followed:]
		followed = len(a.tplDots)
		for _, source := range slices.Sorted(maps.Keys(a.texts)) {
			if own, _ := a.parse("tpl", source, dots); own != nil {
				a.follow(own, dots)
			}
		}
	}
}
