package entries

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// selection holds the uses of -l. An entry needs to match one, and with none all are selected.
type selection []labels.Selector

func parseSelection(flags []string) (all selection, _ error) {
	for _, flag := range flags {
		selector, err := labels.Parse(flag)
		if err != nil {
			return nil, fmt.Errorf("-l %s: %w; write KEY=VALUE or KEY!=VALUE, with commas between them", flag, err)
		}
		all = append(all, selector)
	}
	return all, nil
}

// selects goes by the labels of the declaring object, and by its name, its kind and the namespace to which it deploys.
func (s selection) selects(entry gitops.Entry) bool {
	set := labels.Set{}
	maps.Copy(set, entry.Labels)
	set["name"], set["kind"], set["namespace"] = entry.Object.Name, entry.Object.Kind, entry.Namespace
	return len(s) == 0 || slices.ContainsFunc(s, func(selector labels.Selector) bool { return selector.Matches(set) })
}

// narrow returns the batch with only those units selected whose entry is on either side.
func (s selection) narrow(batch source.Batch, found sides) (source.Batch, error) {
	if len(s) == 0 {
		return batch, nil
	}
	selected := declared(slices.DeleteFunc(slices.Concat(found.head, found.base), func(entry gitops.Entry) bool { return !s.selects(entry) }))
	if len(selected) == 0 {
		var written []string
		for _, selector := range s {
			written = append(written, selector.String())
		}
		return source.Batch{}, fmt.Errorf("no entry matches -l %s; it selects by name, namespace, kind and labels", strings.Join(written, " or "))
	}
	mark := func(units []source.Unit) {
		for i, unit := range units {
			units[i].Unselected = selected.find(unit.DeclaredBy) == nil
		}
	}
	if mark(batch.Head.Units); batch.Base != nil {
		mark(batch.Base.Units)
		return batch, nil
	}
	return source.Batch{Head: source.List{Units: withoutNeedless(batch.Head.Units)}}, nil
}

// withoutNeedless drops the units that no selected one needs, so that no cluster is asked about them.
func withoutNeedless(units []source.Unit) (kept []source.Unit) {
	isNeeded := make([]bool, len(units))
	var need func(int)
	need = func(i int) {
		if !isNeeded[i] {
			isNeeded[i] = true
			for _, other := range units[i].Needs {
				need(other)
			}
		}
	}
	for i, unit := range units {
		if !unit.Unselected {
			need(i)
		}
	}
	positions := map[int]int{}
	for i, unit := range units {
		if isNeeded[i] {
			positions[i], kept = len(kept), append(kept, unit)
		}
	}
	for i, unit := range kept {
		kept[i].Needs = nil
		for _, other := range unit.Needs {
			kept[i].Needs = append(kept[i].Needs, positions[other])
		}
	}
	return kept
}
