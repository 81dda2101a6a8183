package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Instance is a release with what it is made of.
type Instance struct {
	KubeContext string
	Release     merge.Release
	Chart       string
	Values      map[string]any
	// Uninstalled says that the batch removes it. Unrelated says that nothing shows that the batch ever listed it.
	Uninstalled, Unrelated bool
}

func (i Instance) helm(verb string) string {
	in := Input{Wording: Wording{KubeContext: i.KubeContext}}
	in.Release = i.Release
	return in.helm(verb, i.Release.Name)
}

// Many releases are of one general chart, so two are taken for one only if this share of their values is the same.
const sameValuesShare = 0.5

// RenamedReleases returns, by their positions, a warning for the new releases that seem to take the place of one that
// is gone from the list.
func RenamedReleases(fresh, gone []Instance) map[int]plan.Finding {
	type match struct {
		fresh, gone int
		likeness    float64
	}
	var matches []match
	for i, next := range fresh {
		for j, old := range gone {
			if likeness := likeness(old, next); likeness >= sameValuesShare {
				matches = append(matches, match{i, j, likeness})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	findings, taken := map[int]plan.Finding{}, map[int]bool{}
	for _, m := range matches {
		if _, found := findings[m.fresh]; !found && !taken[m.gone] {
			findings[m.fresh], taken[m.gone] = renamedRelease(gone[m.gone], fresh[m.fresh]), true
		}
	}
	return findings
}

// likeness is the share of the values that two releases of one chart have in common, and more if they share a name.
// Two that differ in their names and in their images are two applications, however alike they are set up.
func likeness(old, next Instance) float64 {
	if old.Chart != next.Chart {
		return 0
	}
	before, after := leaves("", old.Values), leaves("", next.Values)
	share := 1.0
	if most := max(len(before), len(after)); most > 0 {
		renamed := strings.NewReplacer(old.Release.Name, next.Release.Name, old.Release.Namespace, next.Release.Namespace)
		same := 0
		for path, value := range before {
			if other, found := after[path]; found && slices.Contains([]string{value, renamed.Replace(value)}, other) {
				same++
			}
		}
		share = float64(same) / float64(most)
	}
	sameName := old.Release.Name == next.Release.Name
	runsOtherImages := !slices.Equal(softwareIn(old.Values), softwareIn(next.Values))
	if old.Unrelated && share < sameValuesShare || runsOtherImages && !sameName {
		return 0
	}
	if sameName {
		share++
	}
	return share
}

func leaves(prefix string, values map[string]any) map[string]string {
	found := map[string]string{}
	for key, value := range values {
		if table, isTable := value.(map[string]any); isTable {
			maps.Copy(found, leaves(prefix+key+".", table))
		} else {
			// A record holds numbers as floats, and --set gives integers.
			text, _ := json.Marshal(value)
			found[prefix+key] = string(text)
		}
	}
	return found
}

func renamedRelease(old, next Instance) plan.Finding {
	name, how := old.Release.String(), "renamed"
	if old.Release.Name == next.Release.Name {
		how = "moved"
	}
	if old.KubeContext != next.KubeContext {
		name += " of the context " + cmp.Or(old.KubeContext, "in use")
	}
	fate := "beside the old one, which stays"
	if old.Uninstalled {
		fate = "and uninstalls the old one"
	}
	return plan.Finding{
		Code: plan.Renamed, Severity: plan.Warning,
		Message: fmt.Sprintf("It looks like the release %s, %s. Helm installs it anew, %s; nothing moves over, so a database starts empty.", name, how, fate),
		Fix:     advice("If that is not meant, keep the old name and namespace. If it is, copy the data before the old release is uninstalled."),
	}
}
