package helm

import (
	"slices"
	"strings"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/validation"
)

// ProbedGroups returns the custom API groups that the chart may ask the cluster for: those whose versions are quoted in
// a template that reads .Capabilities.APIVersions, itself or through one that it includes.
func (c *Chart) ProbedGroups() []string { return c.probedGroups() }

// templateFacts is what the parse tree of a file or of a named template shows.
type templateFacts struct {
	name string
	// quoted holds its string constants, among which are the names of the templates that it includes.
	quoted           []string
	readsAPIVersions bool
}

func probedGroups(files []File) (groups []string) {
	rest, asking := factsOfTemplates(files), map[string]bool{}
	asks := func(t templateFacts) bool {
		return t.readsAPIVersions || slices.ContainsFunc(t.quoted, func(name string) bool { return name != "" && asking[name] })
	}
	for i := slices.IndexFunc(rest, asks); i >= 0; i = slices.IndexFunc(rest, asks) {
		asking[rest[i].name] = true
		for _, text := range rest[i].quoted {
			if group, isCustom := customGroupOf(text); isCustom {
				groups = append(groups, group)
			}
		}
		rest = slices.Delete(rest, i, i+1)
	}
	return slices.Compact(slices.Sorted(slices.Values(groups)))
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
	case *parse.TemplateNode:
		t.quoted = append(t.quoted, node.Name)
	case *parse.FieldNode:
		fields = node.Ident
	case *parse.VariableNode:
		fields = node.Ident
	case *parse.ChainNode:
		fields = node.Field
	}
	t.readsAPIVersions = t.readsAPIVersions || slices.Contains(fields, "APIVersions")
}

// customGroupOf takes GROUP/VERSION or GROUP/VERSION/KIND. The group of a CRD always has a dot.
func customGroupOf(api string) (group string, isCustom bool) {
	group, version, _ := strings.Cut(api, "/")
	isVersion := len(version) > 1 && version[0] == 'v' && '0' <= version[1] && version[1] <= '9'
	return group, isVersion && strings.Contains(group, ".") && len(validation.IsDNS1123Subdomain(group)) == 0
}
