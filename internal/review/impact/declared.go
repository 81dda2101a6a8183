package impact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// inputs are those fields of an object that only say what another release is rendered from.
type inputs struct {
	// versions choose a chart or a commit, and values shape what is made of it.
	versions, values []string
}

func inputsOf(object plan.Object) inputs {
	switch kindOf(object) {
	case "HelmRelease.helm.toolkit.fluxcd.io":
		return inputs{versions: []string{"spec.chart.spec.version"}, values: []string{"spec.values", "spec.postRenderers"}}
	case "OCIRepository.source.toolkit.fluxcd.io":
		return inputs{versions: []string{"spec.ref.tag"}}
	case "Kustomization.kustomize.toolkit.fluxcd.io":
		return inputs{values: []string{"spec.images", "spec.patches", "spec.postBuild.substitute"}}
	case "Application.argoproj.io":
		var all inputs
		for _, source := range []string{"spec.source.", "spec.sources.[]."} {
			all.versions = append(all.versions, source+"targetRevision")
			all.values = append(all.values, source+"helm.values", source+"helm.valuesObject", source+"helm.parameters", source+"kustomize.images")
		}
		return all
	}
	return inputs{}
}

func (i inputs) cover(path fieldpath.Path) bool {
	return isBelowAny(path, i.versions) || isBelowAny(path, i.values)
}

func isBelowAny(path fieldpath.Path, fields []string) bool {
	return slices.ContainsFunc(fields, func(field string) bool { return startsWith(path, strings.Split(field, ".")...) })
}

// ofDeclaration leaves an edit to a HelmRelease or its like to the plan of what that deploys. Any other edit needs review.
func (j *judge) ofDeclaration(change plan.Change, difference fieldpath.Difference) Verdict {
	inputs := inputsOf(change.Object)
	isVersion := isBelowAny(difference.Path, inputs.versions)
	switch {
	case !inputs.cover(difference.Path):
		return changed(change.Object, difference.Path)
	case isVersion && !isPinned(fieldpath.Get[string](difference.After)):
		return review("%s gets a range or a branch in %s", change.Object, difference.Path)
	}
	declared := j.declaredBy(change.Object)
	if len(declared) == 0 || slices.ContainsFunc(declared, func(i int) bool { return !j.others[i].followsEdit(isVersion) }) {
		return review("%s changes, and the plan does not show what that does", change.Object)
	}
	j.leftTo = append(j.leftTo, declared...)
	return Verdict{Impact: plan.ImpactMetadata, Reason: "the version or the values in " + change.Object.String() + " change"}
}

// isPinned reports whether a text is one version or one commit. Anything else will bring changes that nobody has seen.
func isPinned(version string) bool {
	return regexp.MustCompile(`^(v?\d+\.\d+\.\d+([-+_][\w.+-]+)?|[0-9a-f]{40})$`).MatchString(version)
}

// followsEdit reports whether the release's plan shows what an edit to its declaration does.
func (s Subject) followsEdit(toVersion bool) bool {
	if s.Release.Status != plan.Unchanged {
		return true
	}
	// "No changes" is also the answer where a stand-in has served both sides, or where nothing could be read.
	inDoubt := slices.ContainsFunc(s.Release.Findings, func(f plan.Finding) bool { return f.Code == plan.NotChecked })
	sameChart := chartVersion(s.Release.From) == chartVersion(s.Release.To)
	return s.Changes != nil && !inDoubt && (!toVersion || !sameChart)
}

// declaredBy returns the positions of the releases that an object of this one declares, or whose chart it is.
func (j *judge) declaredBy(object plan.Object) (positions []int) {
	declarers := []plan.Object{object}
	for _, other := range j.To.Objects {
		if other.Kind != "HelmRelease" {
			continue
		}
		reference := func(key string) string { return fieldpath.Get[string](other.Fields(), "spec", "chartRef", key) }
		if reference("kind") == object.Kind && reference("name") == object.Name && cmp.Or(reference("namespace"), other.Namespace) == object.Namespace {
			declarers = append(declarers, diff.Name(other))
		}
	}
	for i, other := range j.others {
		declarer := other.Release.Declarer()
		isIt := func(o plan.Object) bool {
			return kindOf(o) == kindOf(declarer) && o.Namespace == declarer.Namespace && o.Name == declarer.Name
		}
		if other.Release.Target == j.Release.Target && slices.ContainsFunc(declarers, isIt) {
			positions = append(positions, i)
		}
	}
	return positions
}
