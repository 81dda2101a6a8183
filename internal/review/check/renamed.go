package check

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// A removal and an addition look like one object when less than this share of their lines differ,
// their names aside.
const renameThreshold = 0.4

// Past this many pairs of one kind, only objects that are equal but for their names are looked for.
const maxRenamePairs = 10_000

func renamed(in *Input) []plan.Finding {
	type sides struct{ removed, added []*manifest.Object }
	var kinds []string
	byKind := map[string]*sides{}
	for _, o := range in.Outcomes {
		kind := o.Object().Kind
		if byKind[kind] == nil {
			kinds, byKind[kind] = append(kinds, kind), &sides{}
		}
		if o.Managed() && o.Leaves() && !crd.Is(o.Stored) {
			byKind[kind].removed = append(byKind[kind].removed, o.Stored)
		} else if o.Managed() && o.Stored == nil && !o.Repeat {
			byKind[kind].added = append(byKind[kind].added, o.Desired)
		}
	}
	cure := "If that is not meant, set the old name in the values (often fullnameOverride)."
	if in.KeepsNoRecord {
		cure = "If that is not meant, keep the old name."
	}
	evidence := sync.OnceValue(func() renameEvidence {
		var all sides
		for _, kind := range kinds {
			all.removed, all.added = append(all.removed, byKind[kind].removed...), append(all.added, byKind[kind].added...)
		}
		return newRenameEvidence(in, all.removed, all.added)
	})
	var findings []plan.Finding
	for _, kind := range kinds {
		removed, added := byKind[kind].removed, byKind[kind].added
		for i, j := range lookAlikes(removed, added) {
			if old := diff.Name(removed[i]); j >= 0 && evidence().confirms(removed[i], added[j]) {
				findings = append(findings, plan.Finding{
					Code: plan.Renamed, Severity: plan.Warning, Object: &old,
					Message: fmt.Sprintf("It looks renamed to %s. %s creates that anew; nothing moves over.", diff.Name(added[j]), in.Writer),
					Fix:     advice(cure),
				})
			}
		}
	}
	return findings
}

func lookAlikes(removed, added []*manifest.Object) []int {
	if len(removed) == 0 || len(added) == 0 {
		return nil
	}
	if len(removed)*len(added) <= maxRenamePairs {
		return diff.Renames(nameless(removed), nameless(added), renameThreshold)
	}
	unnamed := func(object *manifest.Object) string { return strings.ReplaceAll(object.Text, object.Name, "") }
	free := map[string][]int{}
	for j, object := range added {
		text := unnamed(object)
		free[text] = append(free[text], j)
	}
	matches := make([]int, len(removed))
	for i, object := range removed {
		matches[i] = -1
		if text := unnamed(object); len(free[text]) > 0 {
			matches[i], free[text] = free[text][0], free[text][1:]
		}
	}
	return matches
}

// nameless keeps of each object what makes it itself. All objects of a kind and a chart share the rest,
// so that would make any two small ones look alike.
func nameless(objects []*manifest.Object) []*manifest.Object {
	bare := make([]*manifest.Object, len(objects))
	for i, object := range objects {
		fields := maps.Clone(object.Fields())
		maps.DeleteFunc(fields, func(key string, _ any) bool { return key == "apiVersion" || key == "kind" || key == "metadata" })
		text := object.Source
		if len(fields) > 0 {
			text = strings.ReplaceAll(strings.TrimSpace(manifest.Format(fields)), " "+object.Name+"\n", "\n")
		}
		bare[i] = object.With(fields, text)
	}
	return bare
}
