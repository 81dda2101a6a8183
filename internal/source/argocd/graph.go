package argocd

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// node is an Application or an ApplicationSet.
type node struct {
	declaration
	// invalid says why the API server would refuse it.
	invalid error

	// parent deploys or generates it, and is nil if nothing is known to. cluster is where it lives, and file where it is written.
	parent        *node
	cluster, file string
	wave          int
	// isKept says that it has left the repository, and stays in the cluster.
	isKept bool
	// sentWithNulls says that it is applied in a way that keeps them.
	sentWithNulls bool
	// superseded says that it is a file's text, which its parent changes on the way, or that it is kept with nothing to sync.
	superseded bool

	entry gitops.Entry
	// standsFor holds the inputs of the Applications that its set may make for clusters that are not known.
	standsFor string
	// folders are those of the side that its sources build.
	folders []string
	// declares says that its objects may hold more Applications.
	declares bool
	// builds are its kustomizations.
	builds []buildRefusal
}

func (n *node) keepsNulls() bool {
	if n.parent != nil && n.parent.set != nil && !n.isKept {
		return n.parent.keepsNulls()
	}
	return n.sentWithNulls
}

func (n *node) String() string { return "the " + n.entry.Object.Kind + " " + n.entry.Object.Name }

func (n *node) depth() (depth int) {
	for ; n.parent != nil && depth <= maxDepth; n = n.parent {
		depth++
	}
	return depth
}

// place says where it is declared.
func (n *node) place() string {
	if n.parent != nil && n.parent.set != nil {
		return n.parent.String() + " of " + n.parent.place()
	}
	if n.file == "" && n.parent != nil {
		return n.parent.String()
	}
	return cmp.Or(n.file, "a kustomization")
}

// graph holds each declaration once, in the order in which they were found.
type graph struct {
	nodes        []*node
	applications int
	byObject     map[plan.Object][]*node
	cycle        error
}

// add reports whether the node is new.
func (g *graph) add(n *node) bool {
	object := n.entry.Object
	for _, known := range g.byObject[object] {
		if known.digest == n.digest {
			g.adopt(known, n)
			return false
		}
	}
	for _, known := range g.byObject[object] {
		known.superseded = known.superseded || known.isPatchedInto(n)
	}
	g.byObject[object], g.nodes = append(g.byObject[object], n), append(g.nodes, n)
	if n.app != nil {
		g.applications++
	}
	return true
}

func (n *node) isPatchedInto(other *node) bool {
	isBuilt := other.parent != nil && other.parent.app != nil && other.file == ""
	return n.parent == nil && isBuilt && other.parent != n
}

// adopt learns from a second declaration who deploys a node. An Application may deploy itself, as most roots do.
func (g *graph) adopt(known, again *node) {
	if again.parent == nil || again.parent == known {
		return
	}
	if again.parent == known.parent && again.parent.set != nil {
		known.invalid = fmt.Errorf("%s makes it twice, and Argo CD then writes neither; put a parameter that differs into the name", again.parent)
	}
	names := []string{known.entry.Name}
	for above := again.parent; above != nil; above = above.parent {
		if names = append(names, above.entry.Name); above != known {
			continue
		}
		// So may an ApplicationSet, through an Application that it generates.
		if isPair := again.parent.parent == known; !isPair || cmp.Or(known.set, again.parent.set) == nil {
			slices.Reverse(names)
			g.cycle = cmp.Or(g.cycle, fmt.Errorf("these Applications deploy each other in a cycle: %s; take one out of the folder that the other deploys",
				strings.Join(names, " → ")))
		}
		return
	}
	if known.parent == nil {
		known.parent, known.sentWithNulls = again.parent, again.sentWithNulls
	}
}

func (n *node) isSuperseded() bool {
	return n != nil && cmp.Or(n.superseded, n.parent.isSuperseded())
}

// entries returns those of the Applications, and of the ApplicationSets that leave a gap.
func (g *graph) entries() ([]gitops.Entry, error) {
	if g.cycle != nil {
		return nil, g.cycle
	}
	nodes := slices.DeleteFunc(slices.Clone(g.nodes), func(n *node) bool {
		isExpanded := n.set != nil && n.entry.Unrenderable == nil
		return isExpanded || n.isSuperseded()
	})
	positions, first := map[*node]int{}, map[plan.Object]*node{}
	children := map[*node]waves{}
	for i, n := range nodes {
		positions[n] = i
		if parent, wave := n.deployer(); n.app != nil {
			children[parent] = children[parent].with(wave, n)
		}
	}
	entries := make([]gitops.Entry, len(nodes))
	for i, n := range nodes {
		entries[i] = n.finished()
		if earlier := first[n.entry.Object]; earlier != nil {
			entries[i].Object.Name, entries[i].Declaration = entries[i].Object.Name+" in "+n.place(), nil
			entries[i].Parts, entries[i].Unrenderable = nil, cmp.Or(n.entry.Unrenderable, fmt.Errorf(
				"%s is declared by %s, and otherwise by %s; rename one, or plan a folder that holds only one", n, earlier.place(), n.place()))
		} else {
			first[n.entry.Object] = n
		}
		for _, needed := range n.needs(children) {
			entries[i].Needs = append(entries[i].Needs, positions[needed])
		}
	}
	return entries, nil
}

// finished returns the entry with what hangs on who deploys it.
func (n *node) finished() gitops.Entry {
	entry := n.entry
	entry.Declaration = n.asDeployed()
	if isOfKeptSet := n.parent != nil && n.parent.set != nil && n.parent.isKept; n.isKept || isOfKeptSet {
		entry = doubting(entry, gitops.Unchecked{
			Message: "The repository no longer declares it, and nothing deletes it, so it goes on syncing as it was last written.",
			Fix:     "If it is to go, delete it by hand.",
		})
	}
	parent := n.parent
	if parent != nil && parent.set != nil {
		entry.Generator, parent = &parent.entry.Object, parent.parent
	}
	if parent != nil {
		entry.Parent = &parent.entry.Object
	}
	return entry
}

// doubting returns the entry with a note that is told whether or not it is rendered.
func doubting(entry gitops.Entry, doubt gitops.Unchecked) gitops.Entry {
	entry.Unchecked, entry.Doubts = append(slices.Clip(entry.Unchecked), doubt), append(slices.Clip(entry.Doubts), doubt)
	return entry
}

// doubt gives a note to the first Application among the objects.
func (g *graph) doubt(objects []*manifest.Object, doubt gitops.Unchecked) {
	for _, object := range objects {
		if n := g.find(identity("Application", "", cmp.Or(object.Namespace, usualNamespace), object.Name)); n != nil && object.Kind == "Application" {
			n.entry = doubting(n.entry, doubt)
			return
		}
	}
}

// find returns the node that counts for an object, or nil.
func (g *graph) find(object plan.Object) *node {
	if at := slices.IndexFunc(g.byObject[object], func(n *node) bool { return !n.isSuperseded() }); at >= 0 {
		return g.byObject[object][at]
	}
	return nil
}

// folders returns those of the side that the Applications build.
func (g *graph) folders() map[string]bool {
	used := map[string]bool{}
	for _, n := range g.nodes {
		for _, folder := range n.folders {
			used[folder] = used[folder] || !n.app.byHand
		}
	}
	return used
}

// deployer returns the nearest Application above, and the wave in which that one brings the node about.
func (n *node) deployer() (*node, int) {
	if n.parent != nil && n.parent.set != nil {
		return n.parent.deployer()
	}
	return n.parent, n.wave
}

// waves holds the Applications that one deploys, by their wave.
type waves map[int][]*node

func (w waves) with(wave int, n *node) waves {
	if w == nil {
		w = waves{}
	}
	w[wave] = append(w[wave], n)
	return w
}

// needs returns the Application that deploys the node, and those of the wave before its own.
func (n *node) needs(children map[*node]waves) (before []*node) {
	parent, own := n.deployer()
	latest := 0
	for wave, siblings := range children[parent] {
		if isNearer := before == nil || wave > latest; wave < own && isNearer {
			before, latest = siblings, wave
		}
	}
	if parent != nil {
		return append(slices.Clip(before), parent)
	}
	return before
}

// addGap names a folder that may declare Applications, and cannot be built.
func (g *graph) addGap(root *node) {
	if root.declares {
		root.entry.Name, root.entry.Object = root.app.Metadata.Name, plan.Object{Kind: "Folder", Name: root.file}
		g.nodes = append(g.nodes, root)
	}
}
