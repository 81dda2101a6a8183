package helm

import (
	"slices"
	"strings"
	"text/template/parse"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"

	"k8s.io/apimachinery/pkg/util/validation"
)

// probes is what the templates of a chart may ask of .Capabilities. It is more than they do: a render tells which answers matter.
type probes struct {
	readsCapabilities bool
	// apis are the custom ones that are quoted or written in a template which reads .Capabilities.APIVersions, itself or
	// through one that it includes.
	apis             []string
	readsAPIVersions bool
}

// ReadsCapabilities reports whether a template may, itself or by text that it gives to tpl.
func (c *Chart) ReadsCapabilities() bool { return c.probes().readsCapabilities }

// ProbedAPIs returns the custom APIs that the chart may ask the cluster for: those that its templates name, and those among
// its defaults and the user's values.
func (c *Chart) ProbedAPIs(values map[string]any) []string {
	found := c.probes()
	if !found.readsAPIVersions {
		return nil
	}
	apis := slices.Clone(found.apis)
	for _, table := range append(c.DefaultValues(), values) {
		fieldpath.Rewrite(table, nil, func(_ fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
			if text, _ := value.(string); isCustomAPI(text) {
				apis = append(apis, text)
			}
			return nil, fieldpath.Descend
		})
	}
	return apis
}

// ProbedGroups returns the groups of the APIs that the templates name.
func (c *Chart) ProbedGroups() (groups []string) {
	for _, api := range c.probes().apis {
		group, _, _ := strings.Cut(api, "/")
		groups = append(groups, group)
	}
	return slices.Compact(groups)
}

// templateFacts is what the parse tree of a file or of a named template shows.
type templateFacts struct {
	name string
	// quoted holds its string constants, among which are the names of the templates that it includes.
	quoted []string
	// written holds the API versions in its plain text.
	written                             []string
	readsCapabilities, readsAPIVersions bool
}

func probesOf(files []File) (found probes) {
	rest, asking := factsOfTemplates(files), map[string]bool{}
	found.readsCapabilities = slices.ContainsFunc(rest, func(t templateFacts) bool { return t.readsCapabilities })
	asks := func(t templateFacts) bool {
		return t.readsAPIVersions || slices.ContainsFunc(t.quoted, func(name string) bool { return name != "" && asking[name] })
	}
	for i := slices.IndexFunc(rest, asks); i >= 0; i = slices.IndexFunc(rest, asks) {
		asking[rest[i].name], found.readsAPIVersions = true, true
		named := slices.Concat(rest[i].quoted, rest[i].written)
		found.apis = append(found.apis, slices.DeleteFunc(named, func(text string) bool { return !isCustomAPI(text) })...)
		rest = slices.Delete(rest, i, i+1)
	}
	found.apis = slices.Compact(slices.Sorted(slices.Values(found.apis)))
	return found
}

func factsOfTemplates(files []File) (all []templateFacts) {
	for _, file := range files {
		if !strings.HasPrefix(file.Path, "templates/") {
			continue
		}
		trees, _ := ParseTemplate(string(file.Data)) // The render tells of a template that does not parse.
		for name, tree := range trees {
			facts := templateFacts{name: name}
			WalkTemplate(tree.Root, facts.note)
			all = append(all, facts)
		}
	}
	return all
}

func (t *templateFacts) note(node parse.Node) {
	var fields []string
	switch node := node.(type) {
	case *parse.StringNode:
		t.quoted = append(t.quoted, node.Text)
	case *parse.TextNode:
		for _, rest := range strings.Split(string(node.Text), "apiVersion:")[1:] {
			line, _, _ := strings.Cut(rest, "\n")
			t.written = append(t.written, strings.Trim(line, " \r\"'"))
		}
	case *parse.IdentifierNode:
		t.readsCapabilities = t.readsCapabilities || node.Ident == "tpl"
	case *parse.TemplateNode:
		t.quoted = append(t.quoted, node.Name)
	case *parse.FieldNode:
		fields = node.Ident
	case *parse.VariableNode:
		fields = node.Ident
	case *parse.ChainNode:
		fields = node.Field
	}
	t.readsCapabilities = t.readsCapabilities || slices.Contains(fields, "Capabilities")
	t.readsAPIVersions = t.readsAPIVersions || slices.Contains(fields, "APIVersions")
}

// isCustomAPI takes GROUP/VERSION or GROUP/VERSION/KIND. The group of a CRD always has a dot.
func isCustomAPI(api string) bool {
	group, version, _ := strings.Cut(api, "/")
	isVersion := len(version) > 1 && version[0] == 'v' && '0' <= version[1] && version[1] <= '9'
	isBuiltIn := scheme.Scheme.IsGroupRegistered(group) || group == "apiextensions.k8s.io" || group == "apiregistration.k8s.io"
	return isVersion && !isBuiltIn && strings.Contains(group, ".") && len(validation.IsDNS1123Subdomain(group)) == 0
}
