package terraform

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// module is one of the plan's configuration. Of an expression, that tells only the references, or the value if it is constant.
type module struct {
	Resources   []*block
	Outputs     map[string]*block
	Variables   map[string]struct{ Sensitive bool }
	ModuleCalls map[string]*block `json:"module_calls"`
}

// block is a resource, an output or the call of a module.
type block struct {
	Address     string
	Provider    string `json:"provider_config_key"`
	Expressions map[string]any
	Expression  any
	Count       any      `json:"count_expression"`
	ForEach     any      `json:"for_each_expression"`
	DependsOn   []string `json:"depends_on"`
	Module      module
}

// writeOnly returns the items of set_wo, if that is a constant.
func (b *block) writeOnly() (items []assignment) {
	if b != nil {
		text, _ := json.Marshal(fieldpath.Get[any](b.Expressions, "set_wo", "constant_value")) // It has come from JSON.
		// A value that is a number is passed over, and its name still read.
		_ = json.Unmarshal(text, &items)
	}
	return items
}

// graph is what depends on what. A node is the address of a block or a variable, without the keys of instances.
type graph struct {
	resources   map[string]*block
	edges       map[string][]string
	instanceKey *regexp.Regexp
}

// anyLocal stands for the locals, of which a plan does not tell what they refer to.
const anyLocal = "local"

func newGraph(file *planFile) graph {
	g := graph{resources: map[string]*block{}, edges: map[string][]string{}, instanceKey: regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^\]"]*)\]`)}
	g.add(file.Configuration.RootModule, "")
	// The state has what the locals refer to, for the resources that exist.
	viaLocals := g.reaching(func(node string) bool { return node == anyLocal })
	recorded := map[string][]string{}
	for _, module := range file.PriorState.Values.RootModule.all() {
		for _, resource := range module.Resources {
			if node := g.node(resource.Address); resource.Type == releaseType && viaLocals(node) {
				recorded[node] = resource.DependsOn
			}
		}
	}
	for node, dependencies := range recorded {
		g.edges[node] = append(g.edges[node], dependencies...)
	}
	return g
}

func (g graph) node(address string) string { return g.instanceKey.ReplaceAllString(address, "") }

// add takes in a module whose addresses start with the prefix. The node PREFIX is what its call waits for, PREFIXoutput
// is all its outputs, and PREFIX* all its resources.
func (g graph) add(m module, prefix string) {
	for _, resource := range m.Resources {
		if resource != nil {
			node := prefix + resource.Address
			g.resources[node], g.edges[prefix+"*"] = resource, append(g.edges[prefix+"*"], node)
			g.edges[node] = append(g.waitsFor(resource, prefix), g.referredTo(resource.Expressions, prefix)...)
		}
	}
	for name, output := range m.Outputs {
		if output != nil {
			node := prefix + "output." + name
			g.edges[node], g.edges[prefix+"output"] = g.waitsFor(output, prefix), append(g.edges[prefix+"output"], node)
		}
	}
	for name, call := range m.ModuleCalls {
		if call == nil {
			continue
		}
		inner := prefix + "module." + name + "."
		g.edges[inner], g.edges[prefix+"*"] = g.waitsFor(call, prefix), append(g.edges[prefix+"*"], inner+"*")
		for variable, expression := range call.Expressions {
			g.edges[inner+"var."+variable] = g.referredTo(expression, prefix)
		}
		g.add(call.Module, inner)
	}
}

// waitsFor returns the nodes that a block depends on as a whole.
func (g graph) waitsFor(b *block, prefix string) []string {
	nodes := append(g.referredTo([]any{b.Expression, b.Count, b.ForEach}, prefix), prefix)
	for _, address := range b.DependsOn {
		if words := strings.Split(g.node(address), "."); words[0] == "module" && len(words) > 1 {
			nodes = append(nodes, prefix+"module."+words[1]+".*")
		} else {
			nodes = append(nodes, resolve(g.node(address), prefix))
		}
	}
	return nodes
}

// referredTo returns the nodes that an expression, or any in a block of them, refers to.
func (g graph) referredTo(expression any, prefix string) (nodes []string) {
	for _, item := range fieldpath.Get[[]any](expression) {
		nodes = append(nodes, g.referredTo(item, prefix)...)
	}
	for key, value := range fieldpath.Get[map[string]any](expression) {
		switch key {
		case "constant_value":
		case "references":
			longer := ""
			for _, item := range fieldpath.Get[[]any](value) {
				// Each reference is followed by its own beginnings, such as the module of an output.
				if reference := g.node(fieldpath.Get[string](item)); !strings.HasPrefix(longer+".", reference+".") {
					nodes, longer = append(nodes, resolve(reference, prefix)), reference
				}
			}
		default:
			nodes = append(nodes, g.referredTo(value, prefix)...)
		}
	}
	return nodes
}

func resolve(reference, prefix string) string {
	words := strings.Split(reference, ".")
	length := 2
	switch {
	case words[0] == "local":
		return anyLocal
	case words[0] == "module" && len(words) > 1:
		words, length = slices.Insert(words, 2, "output"), 4
	case words[0] == "data" || words[0] == "ephemeral":
		length = 3
	}
	return prefix + strings.Join(words[:min(length, len(words))], ".")
}

// reaching returns a test of whether a node depends, directly or not, on one that is wanted.
func (g graph) reaching(isWanted func(node string) bool) func(node string) bool {
	answers := map[string]bool{}
	var reaches func(node string) bool
	reaches = func(node string) bool {
		if _, asked := answers[node]; !asked {
			answers[node] = false
			answers[node] = slices.ContainsFunc(g.edges[node], func(next string) bool { return isWanted(next) || reaches(next) })
		}
		return answers[node]
	}
	return reaches
}

// nearest returns a function that gives the first of the wanted nodes on each way from a node. The state may still
// have a dependency that the configuration has turned round, so an edge that closes a cycle is left out.
func (g graph) nearest(isWanted func(node string) bool) func(node string) []string {
	answers, isOpen := map[string][]string{}, map[string]bool{}
	var from func(node string) []string
	from = func(node string) []string {
		if found, asked := answers[node]; asked {
			return found
		}
		isOpen[node] = true
		var found []string
		for _, next := range g.edges[node] {
			if isOpen[next] {
				continue
			}
			if further := from(next); isWanted(next) {
				found = append(found, next)
			} else {
				found = append(found, further...)
			}
		}
		isOpen[node], answers[node] = false, slices.Compact(slices.Sorted(slices.Values(found)))
		return answers[node]
	}
	return from
}
