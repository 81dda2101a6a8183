package serving

import (
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// DataLeftBehind is the fact that claims which a workload wrote to stay, and that no pod will see what is on them.
type DataLeftBehind struct {
	Claims []string
	// OtherSubPath says that they are still mounted, but only a folder of them that does not hold the old one.
	OtherSubPath bool
}

// A StatefulSet's claims are named up to this many.
const mostOrdinals = 1000

// mount is a container's view of a claim. For a template of a StatefulSet, claim is the name up to the ordinal.
type mount struct {
	claim, subPath       string
	ofTemplate, readOnly bool
}

func (p *pods) mountsOf(container core.Container) (mounts []mount) {
	add := func(volume, subPath string, readOnly bool) {
		i := slices.IndexFunc(p.Pod.Spec.Volumes, func(v core.Volume) bool { return v.Name == volume && v.PersistentVolumeClaim != nil })
		if subPath = strings.Trim(subPath, "/"); slices.Contains(p.ClaimTemplates, volume) {
			mounts = append(mounts, mount{volume + "-" + p.object.Name + "-", subPath, true, readOnly})
		} else if i >= 0 {
			claim := p.Pod.Spec.Volumes[i].PersistentVolumeClaim
			mounts = append(mounts, mount{claim.ClaimName, subPath, false, readOnly || claim.ReadOnly})
		}
	}
	for _, m := range container.VolumeMounts {
		add(m.Name, m.SubPath, m.ReadOnly)
	}
	for _, device := range container.VolumeDevices {
		add(device.Name, "", false)
	}
	return mounts
}

// mounts leaves out init containers, which often see all of a volume only to set its owner.
func (p *pods) mounts() (mounts []mount) {
	if p != nil {
		for _, container := range p.Pod.Spec.Containers {
			mounts = append(mounts, p.mountsOf(container)...)
		}
	}
	return mounts
}

// claimsOf returns those that the pods have for a mount.
func (p *pods) claimsOf(m mount) (claims []string) {
	if !m.ofTemplate {
		return []string{m.claim}
	}
	for i := range min(p.Count, mostOrdinals) {
		claims = append(claims, m.claim+strconv.Itoa(int(p.firstOrdinal+i)))
	}
	return claims
}

// mounted holds the subPaths of each claim, or of each template's claims, that pods will see.
type mounted map[string][]string

func mountedIn(c *crowd) mounted {
	all := mounted{}
	for _, w := range c.all {
		for _, m := range w.after.mounts() {
			all[m.claim] = append(all[m.claim], m.subPath)
		}
	}
	return all
}

func (all mounted) of(claim string) []string {
	return slices.Concat(all[claim], all[strings.TrimRight(claim, "0123456789")])
}

func within(subPath, folder string) bool {
	return folder == "" || subPath == folder || strings.HasPrefix(subPath, folder+"/")
}

func (m *model) dataLeftBehind() (harms []Harm) {
	views := map[scope]mounted{}
	seenIn := func(namespace string, reach Reach) mounted {
		at := scope{namespace: namespace, reach: reach}
		if views[at] == nil {
			views[at] = mountedIn(m.crowd(namespace, reach))
		}
		return views[at]
	}
	for _, w := range m.workloads {
		if !w.before.last() || w.after != nil && !w.differs {
			continue
		}
		if left := m.leftBy(w, seenIn); len(left.Claims) > 0 {
			harms = append(harms, Harm{w.object(), left})
		}
	}
	return harms
}

func (m *model) leftBy(w *workload, seenIn func(namespace string, reach Reach) mounted) (left DataLeftBehind) {
	namespace, old := w.Before.Namespace, w.before.mounts()
	for _, was := range old {
		if was.readOnly || was.ofTemplate && w.deletesClaims() {
			continue
		}
		for _, claim := range w.before.claimsOf(was) {
			// A program that had several folders of a volume may well drop one.
			isSeen := func(reach Reach) bool {
				return slices.ContainsFunc(seenIn(namespace, reach).of(claim), func(folder string) bool {
					return slices.ContainsFunc(old, func(o mount) bool { return o.claim == was.claim && within(o.subPath, folder) })
				})
			}
			if slices.Contains(left.Claims, claim) || isSeen(InBatch) || !m.claimStays(namespace, claim) || isSeen(Everywhere) {
				continue
			}
			left.Claims, left.OtherSubPath = append(left.Claims, claim), len(seenIn(namespace, InBatch).of(claim)) > 0
		}
	}
	return left
}

// deletesClaims reports whether a StatefulSet goes, and takes its claims along.
func (w *workload) deletesClaims() bool {
	return (w.After == nil || w.MadeAnew) && fieldpath.Get[string](w.Before.Fields(), "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") == "Delete"
}

// claimStays takes one to be there unless the cluster says otherwise.
func (m *model) claimStays(namespace, name string) bool {
	claim, found := m.list(claimKind(), namespace, InBatch).find(namespace, name)
	if !found {
		live := m.list(claimKind(), namespace, InCluster)
		if claim, found = live.find(namespace, name); !found {
			return live.answer != Complete
		}
	}
	return claim.Before != nil && claim.After != nil && !claim.MadeAnew
}
