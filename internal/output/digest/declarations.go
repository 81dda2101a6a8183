package digest

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// WithoutEchoes is for Flux and Argo CD, where each bump changes a parent too: the HelmRelease or the Application that
// holds the values, or the source that names the chart's version. The release's own plan says that better. So this takes
// out each change that does nothing else, and each release of which nothing is left, and returns the objects apart.
func WithoutEchoes(releases []plan.Release) (rest []plan.Release, echoes []plan.Object) {
	changing := slices.DeleteFunc(slices.Clone(releases), func(r plan.Release) bool {
		return r.DeclaredBy == nil || r.Status == plan.Unchanged || r.Status == plan.Failed
	})
	for _, release := range releases {
		before := len(echoes)
		release.Changes = slices.DeleteFunc(slices.Clone(release.Changes), func(change plan.Change) bool {
			isEcho := isDeclaration(change) && slices.ContainsFunc(changing, func(child plan.Release) bool {
				return child.Target == release.Target && onlyDeclares(change, child)
			})
			if isEcho {
				echoes = append(echoes, change.Object)
			}
			return isEcho
		})
		if len(echoes) == before || len(release.Changes) > 0 || release.Status != plan.Changed {
			rest = append(rest, release)
		}
	}
	return rest, echoes
}

// IsParent reports whether a release changes what Flux or Argo CD is told to deploy.
func IsParent(release plan.Release) bool { return slices.ContainsFunc(release.Changes, isDeclaration) }

func isDeclaration(change plan.Change) bool {
	group, _, _ := strings.Cut(change.APIVersion, "/")
	return strings.HasSuffix(group, ".toolkit.fluxcd.io") || group == "argoproj.io" && strings.HasPrefix(change.Kind, "Application")
}

func onlyDeclares(change plan.Change, child plan.Release) bool {
	if change.Action != plan.Update || change.Suppressed || change.LinesSuppressed {
		return false
	}
	declarer := child.Declarer()
	isDeclarer := change.Kind == declarer.Kind && change.Namespace == declarer.Namespace && change.Name == declarer.Name
	isChartSource := (change.Kind == "OCIRepository" || change.Kind == "HelmChart") && declarer.Kind == "HelmRelease"
	if !isDeclarer && !isChartSource {
		return false
	}
	differences := fieldpath.Compare(change.Before, change.After)
	return len(differences) > 0 && !slices.ContainsFunc(differences, func(d fieldpath.Difference) bool {
		return !isChartVersion(d, child) && (!isDeclarer || !isValue(d.Path) && !isImageTag(d, child))
	})
}

// isValue reports whether a field is among the values, whose keys the release's own digest lists.
func isValue(path fieldpath.Path) bool {
	var keys string
	for _, step := range path {
		if !step.InList {
			keys += step.Key + "."
		}
	}
	keys = strings.Replace(keys, "spec.sources.", "spec.source.", 1)
	starts := []string{"spec.values.", "spec.source.helm.values.", "spec.source.helm.valuesObject.", "spec.source.helm.parameters."}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(keys, start) })
}

func isChartVersion(d fieldpath.Difference, child plan.Release) bool {
	is := func(value any, chart *plan.Chart) bool {
		// Flux adds the digest of an artifact to its version.
		version, _, _ := strings.Cut(chart.Version, "+")
		return version != "" && value == version
	}
	return child.From != nil && child.To != nil && is(d.Before, child.From) && is(d.After, child.To)
}

func isImageTag(d fieldpath.Difference, child plan.Release) bool {
	is := func(value any, image string) bool {
		text, _ := value.(string)
		return text != "" && strings.HasSuffix(":"+image, ":"+text)
	}
	return slices.ContainsFunc(images(Changes(child, nil)), func(image Image) bool { return is(d.Before, image.Before) && is(d.After, image.After) })
}
