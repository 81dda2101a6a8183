package helmfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// isTemplate is also for a URL, which may end in a query.
func isTemplate(name string) bool {
	name, _, _ = strings.Cut(name, "?")
	return strings.HasSuffix(name, ".gotmpl")
}

// hasTemplates reports whether helmfile evaluates some of the release's values.
func (r outline) hasTemplates() bool {
	namesOne := func(entry any) bool { name, _ := entry.(string); return isTemplate(name) }
	return slices.ContainsFunc(r.Values, namesOne) || slices.ContainsFunc(r.valuesFiles(r.state), isTemplate)
}

// addEvaluatedValues adds to the inputs of the releases what their templates come to. A template can read any file and
// run any program, so its text proves nothing. Where helmfile fails, they have no inputs, and the diff of each tells why.
func (o Options) addEvaluatedValues(ctx context.Context, releases []source.Release, outlines []outline) {
	var positions []int
	var wanted []outline
	for i, r := range outlines {
		if releases[i].Inputs != "" && !releases[i].Unselected && r.hasTemplates() {
			positions, wanted = append(positions, i), append(wanted, r)
		}
	}
	if len(wanted) == 0 {
		return
	}
	states, err := o.states(ctx, wanted[0].environment, selectors(wanted), "--embed-values")
	// Two files may each have a release of one name, for two clusters. Both then count for either.
	evaluated := map[string][][]any{}
	for _, s := range states {
		for _, r := range s.Releases {
			evaluated[r.id()] = append(evaluated[r.id()], r.Values)
		}
	}
	for _, i := range positions {
		values, found := evaluated[outlines[i].id()]
		if err != nil || !found {
			releases[i].Inputs = ""
			continue
		}
		text, _ := yaml.Marshal(values) // They were decoded from YAML.
		releases[i].Inputs += fmt.Sprintf(" %x", sha256.Sum256([]byte(o.Guard.Base.Plain(string(text)))))
	}
}
