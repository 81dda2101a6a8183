package check

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/render/valuereads"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The objects of two applications of one team look much alike, so a rename needs more than likeness.
type renameEvidence struct {
	// chart is the new side's, if it has one.
	chart valuereads.Chart
	// replaced names what leaves with its software, and moved what leaves while something new runs the same.
	replaced, moved []string
}

func newRenameEvidence(in *Input, removed, added []*manifest.Object) renameEvidence {
	var e renameEvidence
	if in.To.Rendering != nil {
		e.chart = in.To.Rendering.Chart.Outline()
	}
	var arriving []software
	for _, object := range added {
		if runs := softwareOf(object); len(runs) > 0 {
			arriving = append(arriving, runs)
		}
	}
	for _, object := range removed {
		switch runs := softwareOf(object); {
		case len(runs) == 0 || len(arriving) == 0:
		case slices.ContainsFunc(arriving, runs.sameAs):
			e.moved = append(e.moved, object.Name)
		default:
			e.replaced = append(e.replaced, object.Name)
		}
	}
	return e
}

// confirms reports whether two objects that look alike are one.
func (e renameEvidence) confirms(old, next *manifest.Object) bool {
	relatedNames := hasWords(old.Name, next.Name) || hasWords(next.Name, old.Name)
	onlySwitchedOff := old.Source != next.Source && hasTemplate(e.chart, old.Source)
	if namedAnewByDesign(old, next) || onlySwitchedOff && !relatedNames {
		return false
	}
	if runs := softwareOf(old); len(runs) > 0 {
		return runs.sameAs(softwareOf(next))
	}
	isNamedAfter := func(name string) bool { return hasWords(old.Name, name) }
	switch {
	case slices.ContainsFunc(e.moved, isNamedAfter):
		return true
	case slices.ContainsFunc(e.replaced, isNamedAfter):
		return false
	}
	bare := nameless([]*manifest.Object{old, next})
	sameContent := len(bare[0].Fields()) > 0 && bare[0].Text == bare[1].Text
	return old.Source == next.Source || relatedNames || sameContent
}

// namedAnewByDesign is for a Job, which cannot be changed, and for a name that ends in a hash of the content.
func namedAnewByDesign(old, next *manifest.Object) bool {
	if old.Kind != "ConfigMap" && old.Kind != "Secret" {
		return old.Kind == "Job"
	}
	// That of kustomize, or one in hex.
	hash := regexp.MustCompile(`-([2456789bcdfghkmt]{10}|[0-9a-f]{7,})$`)
	return hash.MatchString(old.Name) && hash.MatchString(next.Name) && hash.ReplaceAllString(old.Name, "") == hash.ReplaceAllString(next.Name, "")
}

func hasWords(name, words string) bool { return strings.Contains("-"+name+"-", "-"+words+"-") }

// hasTemplate takes a path as Helm's comment has it: "shop/charts/db/templates/service.yaml".
func hasTemplate(chart valuereads.Chart, source string) bool {
	_, path, _ := strings.Cut(source, "/")
	below, inSubchart := strings.CutPrefix(path, "charts/")
	if !inSubchart {
		_, found := chart.Templates[path]
		return found
	}
	name, _, _ := strings.Cut(below, "/")
	for _, dependency := range chart.Dependencies {
		if dependency.Alias == name {
			name = dependency.Name
			break
		}
	}
	return slices.ContainsFunc(chart.Subcharts, func(subchart valuereads.Chart) bool { return subchart.Name == name && hasTemplate(subchart, below) })
}

// software is what something runs: images without their registry and tag, and what Flux or Argo CD is told to deploy.
type software []string

// sameAs allows for a sidecar that comes or goes.
func (s software) sameAs(other software) bool {
	within := func(few, many software) bool {
		return len(few) > 0 && !slices.ContainsFunc(few, func(name string) bool { return !slices.Contains(many, name) })
	}
	return within(s, other) || within(other, s)
}

func softwareOf(object *manifest.Object) software {
	if object.Kind == "ConfigMap" || object.Kind == "Secret" {
		return nil
	}
	return softwareIn(object.Fields())
}

func softwareIn(fields map[string]any) (found software) {
	fieldpath.Rewrite(fields, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		text, _ := value.(string)
		key, table := path[len(path)-1].Key, ""
		if len(path) > 1 {
			table = path[len(path)-2].Key
		}
		inSource := table == "spec" || path[0].Key == "spec" && len(path) > 1 && strings.HasPrefix(path[1].Key, "source")
		switch {
		case text == "":
		case key == "image", key == "repository", key == "name" && table == "image":
			found = append(found, repositoryOf(text))
		case inSource && (key == "path" || key == "chart"):
			found = append(found, text)
		case key == "values" && table == "helm":
			var values map[string]any
			_ = yaml.Unmarshal([]byte(text), &values) // What does not parse names nothing.
			found = append(found, softwareIn(values)...)
		}
		return nil, fieldpath.Descend
	})
	slices.Sort(found)
	return slices.Compact(found)
}

func repositoryOf(image string) string {
	if registry, rest, found := strings.Cut(image, "/"); found && strings.ContainsAny(registry, ".:") {
		image = rest
	}
	image, _, _ = strings.Cut(image, "@")
	image, _, _ = strings.Cut(image, ":")
	return strings.TrimPrefix(image, "library/")
}
