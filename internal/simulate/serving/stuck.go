package serving

import (
	"cmp"
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Stuck is the fact that new pods of a workload cannot start.
type Stuck struct {
	Obstacle Obstacle
	// Name is that of the claim, the host port or the resource, or the topology key of the anti-affinity.
	Name string
	// Rival is the kind and the name of another workload that holds it, if one does.
	Rival string
	// ByOldPods says that the old pods are in the way, so that all is well if they stop first. Otherwise there is no place for as
	// many new ones as are Wanted.
	ByOldPods       bool
	Started, Wanted int32
	// Spare is the number of pods that the strategy lets be unavailable.
	Spare int32
	// Certain says that the pods which are in the way were seen, and that no other node can help.
	Certain bool
}

// Obstacle is what keeps a pod from starting.
type Obstacle int

// The obstacles.
const (
	// podsFail is Change.PodsFail, which is no harm that the model tells.
	podsFail Obstacle = iota
	// ClaimForOnePod is ReadWriteOncePod, and ClaimForOneNode ReadWriteOnce.
	ClaimForOnePod
	ClaimForOneNode
	HostPort
	AntiAffinity
	// NoNodeMatches is by labels, and NodesTainted is where those that match are tainted or cordoned.
	NoNodeMatches
	NodesTainted
	NodesTooSmall
)

func claimKind() Kind { return Kind{Kind: "PersistentVolumeClaim"} }

// placement asks where new pods can start.
type placement struct{ *model }

// findStuck settles for each of the release's workloads whether its new pods start.
func (m placement) findStuck() (harms []Harm) {
	for _, w := range m.workloads {
		if !w.changes() || w.Phase != WithManifest {
			continue
		}
		if m.followNodes(w); !w.makesPods() {
			continue
		}
		// What is not whole now is not broken by this deploy.
		if wasWhole := w.before == nil || w.before.ready >= w.before.Count && !w.before.mixed; w.PodsFail {
			w.stuck = &Stuck{Obstacle: podsFail}
		} else if wasWhole {
			w.stuck = m.obstacle(w)
		}
		if w.stuck != nil && w.stuck.Obstacle != podsFail {
			w.stuck.Wanted, w.stuck.Spare = w.after.Count, w.unavailable
			harms = append(harms, Harm{w.After, *w.stuck})
		} else if w.stuck == nil && w.moves() && m.list(nodeKind(), "", InCluster).answer == Refused {
			harms = append(harms, Harm{w.After, Unlisted{nodeKind()}})
		}
	}
	return harms
}

// moves reports whether the pods ask for other nodes than before.
func (w *workload) moves() bool {
	if w.before == nil {
		return false
	}
	was, is := w.before.Pod.Spec, w.after.Pod.Spec
	required := func(spec core.PodSpec) *core.NodeSelector {
		if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
			return nil
		}
		return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return !maps.Equal(was.NodeSelector, is.NodeSelector) || !equality.Semantic.DeepEqual(required(was), required(is))
}

func (m placement) obstacle(w *workload) *Stuck {
	byNodes := m.nodeObstacle(w)
	if w.after.Count == 0 || byNodes != nil && byNodes.Started == 0 && !w.is("DaemonSet") {
		return byNodes
	}
	return cmp.Or(surgeOnItsNode(w), m.claimObstacle(w), byNodes)
}

// sharedClaims returns those that all the pods name. Each pod of a StatefulSet has its own of a template.
func (p *pods) sharedClaims() (claims []string) {
	if p == nil || p.Count == 0 {
		return nil
	}
	for _, volume := range p.Pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil && !slices.Contains(p.ClaimTemplates, volume.Name) {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return claims
}

func (m placement) claimObstacle(w *workload) *Stuck {
	namespace := w.After.Namespace
	for _, name := range w.after.sharedClaims() {
		held := slices.Contains(w.before.sharedClaims(), name)
		byOldPods := held && w.replaced && w.gap == NoGap && w.is("Deployment")
		// Pods that have shared it so far have a way to.
		newlyShared := w.after.Count > 1 && (!held || w.before.Count == 1)
		stuck := &Stuck{Name: name, ByOldPods: byOldPods && !newlyShared}
		switch holder := m.holderOf(namespace, name); {
		case !held && holder != w:
			stuck.Rival = holder.After.Kind + " " + holder.After.Name
		case !byOldPods && !newlyShared:
			continue
		case !byOldPods:
			stuck.Started = 1
		}
		one, found := m.list(claimKind(), namespace, InBatch).find(namespace, name)
		if !found {
			one, _ = m.list(claimKind(), namespace, InCluster).find(namespace, name)
		}
		switch claim := typed[core.PersistentVolumeClaim](m.model, one.After); {
		case claim == nil:
		case slices.Contains(claim.Spec.AccessModes, core.ReadWriteOncePod):
			stuck.Obstacle, stuck.Certain = ClaimForOnePod, !stuck.ByOldPods || w.before.observed
			return stuck
		case forOneNode(claim) && !m.staysOnOneNode(w, claim):
			stuck.Obstacle = ClaimForOneNode
			return stuck
		}
	}
	return nil
}

// holderOf returns the workload that gets a claim first in the end: one that has it already, if there is one.
func (m placement) holderOf(namespace, claim string) *workload {
	c := m.crowd(namespace, InBatch)
	if c.holders == nil {
		c.holders = map[string]*workload{}
		for _, w := range c.all {
			for _, name := range w.after.sharedClaims() {
				if w.after.last() && (c.holders[name] == nil || slices.Contains(w.before.sharedClaims(), name)) {
					c.holders[name] = w
				}
			}
		}
	}
	return c.holders[claim]
}

// forOneNode goes by the modes of the bound volume if they are known, which may be more than the claim has asked for.
func forOneNode(claim *core.PersistentVolumeClaim) bool {
	modes := slices.Concat(claim.Spec.AccessModes, claim.Status.AccessModes)
	return len(modes) > 0 && !slices.ContainsFunc(modes, func(mode core.PersistentVolumeAccessMode) bool { return mode != core.ReadWriteOnce })
}

// staysOnOneNode reports whether the pods, their volume or the cluster see to it that a new pod comes to the node of the old.
func (m placement) staysOnOneNode(w *workload, claim *core.PersistentVolumeClaim) bool {
	spec := w.after.Pod.Spec
	if spec.NodeName != "" || spec.NodeSelector[core.LabelHostname] != "" || w.after.seekEachOther() {
		return true
	}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil && namesOneNode(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution) {
		return true
	}
	nodes := m.nodesFor(w.after)
	volume := m.outside.Get(Kind{Kind: "PersistentVolume"}, "", claim.Spec.VolumeName)
	if required := fieldpath.Get[map[string]any](volume, "spec", "nodeAffinity", "required"); required != nil {
		pinned := decoded[core.NodeSelector](required)
		if nodes = matching(nodes, pinned); namesOneNode(pinned) {
			return true
		}
	}
	return len(nodes) == 1
}

func namesOneNode(selector *core.NodeSelector) bool {
	if selector == nil || len(selector.NodeSelectorTerms) != 1 {
		return false
	}
	term := selector.NodeSelectorTerms[0]
	return slices.ContainsFunc(slices.Concat(term.MatchExpressions, term.MatchFields), func(r core.NodeSelectorRequirement) bool {
		return (r.Key == core.LabelHostname || r.Key == "metadata.name") && r.Operator == core.NodeSelectorOpIn && len(r.Values) == 1
	})
}

// surgeOnItsNode needs no nodes: the new pod of a DaemonSet must start beside the old one.
func surgeOnItsNode(w *workload) *Stuck {
	if !w.is("DaemonSet") || !w.needsSurge() {
		return nil
	}
	stuck := &Stuck{Obstacle: HostPort, Name: w.after.hostPortOf(w.before), ByOldPods: true, Certain: w.before.observed}
	if stuck.Name == "" && slices.Contains(slices.Concat(w.after.avoid(w.before), w.before.avoid(w.after)), core.LabelHostname) {
		stuck.Obstacle, stuck.Name = AntiAffinity, core.LabelHostname
	}
	if stuck.Name == "" {
		return nil
	}
	return stuck
}
