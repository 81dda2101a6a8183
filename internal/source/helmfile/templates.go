package helmfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

func isTemplate(path string) bool { return strings.HasSuffix(path, ".gotmpl") }

// templated reports whether helmfile evaluates some of the release's values.
func (r release) templated() bool {
	return slices.ContainsFunc(r.Values, func(entry any) bool { name, _ := entry.(string); return isTemplate(name) })
}

// mayEvaluateOtherwise reports whether the same templates may give other values on the other side.
func (r outline) mayEvaluateOtherwise(other outline) bool {
	templates := slices.DeleteFunc(r.valuesFiles(r.state), func(path string) bool { return !isTemplate(path) })
	if len(templates) == 0 && !r.templated() {
		return false
	}
	sameData := reflect.DeepEqual(r.state.Values, other.state.Values) && maps.Equal(r.Labels, other.Labels)
	return !sameData || r.hasRemoteValues() || slices.ContainsFunc(templates, readsMore)
}

func (r release) hasRemoteValues() bool {
	return slices.ContainsFunc(r.Values, func(entry any) bool { name, _ := entry.(string); return isRemote(name) })
}

// readsMore reports whether a template may read other files, or run a program.
func readsMore(path string) bool {
	text, err := os.ReadFile(path)
	reader := regexp.MustCompile(`\b(exec|envExec|isFile|isDir|readFile|readDir\w*|tpl|include|template|fetchSecretValue|expandSecretRefs)\b`)
	// Outside actions such words are keys of Kubernetes.
	inActions := regexp.MustCompile(`(?s)\{\{(?:"(?:[^"\\]|\\.)*"|.)*?\}\}`).FindAll(text, -1)
	return err != nil || slices.ContainsFunc(inActions, reader.Match)
}

// settleTemplates has helmfile evaluate the values of the releases that only those could tell apart.
func settleTemplates(ctx context.Context, head, base *sideListing) {
	var inHead, inBase []int
	for i, next := range head.outlines {
		j := slices.IndexFunc(base.outlines, func(old outline) bool { return old.id() == next.id() })
		if j < 0 || head.releases[i].Unselected {
			continue
		}
		inputs := head.releases[i].Inputs
		if inputs != "" && inputs == base.releases[j].Inputs && next.mayEvaluateOtherwise(base.outlines[j]) {
			inHead, inBase = append(inHead, i), append(inBase, j)
		}
	}
	if len(inHead) > 0 {
		_ = parallel.All(func() error { return head.embed(ctx, inHead) }, func() error { return base.embed(ctx, inBase) })
	}
}

// embed adds the evaluated values to the inputs of some releases. If that fails, the diff of each tells why.
func (l *sideListing) embed(ctx context.Context, positions []int) error {
	wanted := make([]outline, len(positions))
	for i, position := range positions {
		wanted[i] = l.outlines[position]
	}
	states, err := l.states(ctx, wanted[0].environment, selectors(wanted), "--embed-values")
	evaluated := byID(states)
	for _, position := range positions {
		if found := evaluated[l.outlines[position].id()]; found != nil {
			values, _ := yaml.Marshal(found.Values) // They were decoded from YAML.
			l.releases[position].Inputs += fmt.Sprintf(" %x", sha256.Sum256(values))
		} else {
			l.releases[position].Inputs = ""
		}
	}
	return err
}
