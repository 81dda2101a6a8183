package impact

import (
	"path"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// ofLabel judges a label or an annotation.
func (j *judge) ofLabel(object plan.Object, difference fieldpath.Difference) Verdict {
	steps := difference.Path
	key, isLabel := steps[len(steps)-1].Key, steps[len(steps)-2].Key == "labels"
	if !j.namesVersion(key, difference) {
		return changed(object, steps)
	}
	if isLabel {
		if selector := j.selectorOf(key); selector != nil {
			return review("%s changes the label %s, by which %s %s selects", object, key, selector.Kind, selector.Name)
		}
	}
	return Verdict{Impact: plan.ImpactMetadata, Reason: "version labels change"}
}

// namesVersion does not go by the word alone, as many settings have it too, such as a proxy's version of HTTP.
func (j *judge) namesVersion(key string, difference fieldpath.Difference) bool {
	if slices.Contains([]string{"helm.sh/chart", "chart", "app.kubernetes.io/version", "controller-gen.kubebuilder.io/version"}, key) {
		return true
	}
	name := strings.ToLower(path.Base(key))
	if !strings.Contains(name, "version") && !strings.Contains(name, "chart") {
		return false
	}
	return slices.Contains(j.versionSteps(), stepOf(difference))
}

// step is a version before and after, with no "v" in front.
type step struct{ before, after string }

func newStep(before, after string) step {
	return step{strings.TrimPrefix(before, "v"), strings.TrimPrefix(after, "v")}
}

func stepOf(difference fieldpath.Difference) step {
	return newStep(fieldpath.Get[string](difference.Before), fieldpath.Get[string](difference.After))
}

// versionSteps returns those of the chart, of its application, and of each image that changes.
func (j *judge) versionSteps() (steps []step) {
	if from, to := j.Release.From, j.Release.To; from != nil && to != nil {
		steps = []step{newStep(from.Version, to.Version), newStep(from.AppVersion, to.AppVersion), {chartVersion(from), chartVersion(to)}}
	}
	for _, change := range j.changes {
		steps = append(steps, tagSteps(change)...)
	}
	return slices.DeleteFunc(steps, func(s step) bool { return s.before == s.after })
}

// tagSteps returns those of the images that change in one object.
func tagSteps(change plan.Change) (steps []step) {
	pods := podsOf(change)
	if !pods.found {
		return nil
	}
	for _, difference := range fieldpath.CompareByPosition(change.Before, change.After) {
		if inPod, _ := pods.within(difference.Path); isImage(inPod) {
			steps = append(steps, newStep(imageIn(difference.Before).Tag, imageIn(difference.After).Tag))
		}
	}
	return steps
}

// selectorOf returns an object of the release that selects by a label, or nil.
func (j *judge) selectorOf(key string) *manifest.Object {
	selector, known := j.selectors[key]
	if !known {
		if i := slices.IndexFunc(j.To.Objects, func(object *manifest.Object) bool { return selectsBy(object, key) }); i >= 0 {
			selector = j.To.Objects[i]
		}
		j.selectors[key] = selector
	}
	return selector
}

// selectsBy looks at all kinds alike: for the key below a field that is named as selectors are, or in a text such as "key=value".
func selectsBy(object *manifest.Object, key string) (selects bool) {
	if object.Kind == "CustomResourceDefinition" || !strings.Contains(object.Text, key) {
		return false
	}
	fieldpath.Rewrite(object.Fields(), nil, func(steps fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		last := steps[len(steps)-1].Key
		if last == "labels" && len(steps) > 1 && steps[len(steps)-2].Key == "metadata" {
			return value, fieldpath.Replace
		}
		text, _ := value.(string)
		namesKey := last == key || text == key
		// A short key such as "version" is a word of many a setting.
		spellsSelector := strings.Contains(key, "/") && strings.Contains(text, key+"=")
		selects = selects || spellsSelector || namesKey && slices.ContainsFunc(steps, leadsToSelector)
		return nil, fieldpath.Descend
	})
	return selects
}

// leadsToSelector knows Istio's subsets too.
func leadsToSelector(step fieldpath.Step) bool {
	name := strings.ToLower(step.Key)
	return strings.Contains(name, "selector") || strings.HasPrefix(name, "match") || name == "subsets"
}
