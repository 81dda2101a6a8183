package flux

import (
	"fmt"
	"slices"
	"strings"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// graph holds what each node needs.
type graph struct {
	nodes []node
	needs [][]int
}

// ordered gives each entry its Needs: its dependsOn, the Kustomization that declares it, and all that a Kustomization
// of its dependsOn deploys.
func ordered(nodes []node) ([]gitops.Entry, error) {
	g := graph{nodes: nodes, needs: make([][]int, len(nodes))}
	positions, children := map[key]int{}, make([][]int, len(nodes))
	for i, n := range nodes {
		positions[n.key] = i
	}
	for i, n := range nodes {
		for _, ref := range n.dependsOn {
			// A ResourceSet may depend on an object of any kind.
			if n.kind != kindResourceSet {
				ref.Kind = n.kind
			}
			need, found := positions[ref.from(n.key)]
			if !found && n.kind != kindResourceSet && !n.isStoppedBy(ref.from(n.key)) {
				nodes[i].Unchecked = append(slices.Clip(nodes[i].Unchecked), gitops.Unchecked{
					Message: fmt.Sprintf("It depends on %s, which was not found in the repository. Flux waits until that is ready.", ref.from(n.key)),
					Fix:     "Correct dependsOn, unless it is deployed from elsewhere.",
				})
			}
			if !found {
				continue
			}
			// A ResourceSet may only want the other to exist.
			if n.kind == kindResourceSet {
				g.addUnlessCycle(i, need)
				continue
			}
			if cycle := g.path(need, i, make([]bool, len(nodes))); cycle != nil {
				return nil, fmt.Errorf("dependsOn leads in a circle, in which Flux deploys nothing: %s; take one of them out", g.spell(append(cycle, i)))
			}
			g.needs[i] = union(g.needs[i], []int{need})
		}
	}
	written := slices.Clone(g.needs)
	for i, n := range nodes {
		if n.parent != nil {
			parent := positions[n.parent.key]
			children[parent] = append(children[parent], i)
			g.addUnlessCycle(i, parent)
		}
	}
	entries := make([]gitops.Entry, len(nodes))
	for i := range nodes {
		for below := slices.Clone(written[i]); len(below) > 0; below = below[1:] {
			g.addUnlessCycle(i, below[0])
			below = append(below, children[below[0]]...)
		}
		entries[i] = nodes[i].Entry
		entries[i].Needs = g.needs[i]
	}
	return entries, nil
}

func (n node) isStoppedBy(k key) bool {
	return slices.ContainsFunc(n.stops, func(stop byflux.Stop) bool { return stop.Name == k.String() })
}

// addUnlessCycle is for an order that Flux does not insist on.
func (g graph) addUnlessCycle(from, to int) {
	if !slices.Contains(g.needs[from], to) && g.path(to, from, make([]bool, len(g.nodes))) == nil {
		g.needs[from] = append(slices.Clip(g.needs[from]), to)
	}
}

// path returns the way by which one node needs another, backwards, or nil.
func (g graph) path(from, to int, visited []bool) []int {
	if from == to {
		return []int{to}
	}
	visited[from] = true
	for _, next := range g.needs[from] {
		if visited[next] {
			continue
		}
		if rest := g.path(next, to, visited); rest != nil {
			return append(rest, from)
		}
	}
	return nil
}

func (g graph) spell(backwards []int) string {
	var names []string
	for _, i := range slices.Backward(backwards) {
		names = append(names, g.nodes[i].key.String())
	}
	return strings.Join(names, " → ")
}
