package serving

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	apps "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// crowd is the workloads of one namespace, as far as a reach shows them. A live pod is a workload of its own unless it belongs
// to one of the others, so that the pods of an operator count too.
type crowd struct {
	byLabel[*workload]
	byName map[[2]string]*workload
	// live holds the pods of each workload, where they were listed.
	live map[[2]string][]*pods
	// rivals and holders are worked out when they are first asked for.
	rivals  map[*workload][]*workload
	holders map[string]*workload
}

func (w *workload) id() [2]string { return [2]string{w.object().Kind, w.object().Name} }

// podsOf returns those that were seen of a workload.
func (c *crowd) podsOf(w *workload) []*pods {
	if w.is("Pod") && w.before != nil {
		return []*pods{w.before}
	}
	return c.live[w.id()]
}

func (m *model) crowd(namespace string, reach Reach) *crowd {
	in := scope{namespace: namespace, reach: reach}
	if known := m.crowds[in]; known != nil {
		return known
	}
	c := &crowd{byName: map[[2]string]*workload{}, live: map[[2]string][]*pods{}}
	others := func(of Kind) []*workload {
		return workloadsOf(slices.DeleteFunc(slices.Clone(m.list(of, namespace, reach).members), func(one member) bool { return one.own }), nil)
	}
	for _, w := range m.workloadsIn[namespace] {
		c.join(w)
	}
	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		for _, w := range others(Kind{Group: apps.GroupName, Kind: kind}) {
			c.join(w)
		}
	}
	for _, pod := range others(Kind{Kind: "Pod"}) {
		if owner := c.ownerOf(pod.before); owner != nil {
			c.live[owner.id()] = append(c.live[owner.id()], pod.before)
		} else {
			c.join(pod)
		}
	}
	m.crowds[in] = c
	return c
}

func (c *crowd) join(w *workload) {
	c.add(w, w.before.labels(), w.after.labels())
	c.byName[w.id()] = w
}

func (c *crowd) ownerOf(pod *pods) *workload {
	if pod == nil {
		return nil
	}
	owner := metav1.GetControllerOf(&pod.Pod)
	if owner == nil {
		return nil
	}
	if deployment, found := strings.CutSuffix(owner.Name, "-"+pod.labels()[apps.DefaultDeploymentUniqueLabelKey]); found && owner.Kind == "ReplicaSet" {
		return c.byName[[2]string{"Deployment", deployment}]
	}
	return c.byName[[2]string{owner.Kind, owner.Name}]
}

// near returns the workloads that a Service's selector may match on either side. Where it names one pod of a StatefulSet, that
// pod stands for the set.
func (c *crowd) near(selector map[string]string) []*workload {
	found := c.candidates(selector)
	pod, byName := selector[apps.StatefulSetPodNameLabel]
	index, byIndex := selector[apps.PodIndexLabel]
	var sets []*workload
	if cut := strings.LastIndex(pod, "-"); byName && cut > 0 {
		sets, index = []*workload{c.byName[[2]string{"StatefulSet", pod[:cut]}]}, pod[cut+1:]
	} else if byIndex {
		rest := maps.Clone(selector)
		delete(rest, apps.PodIndexLabel)
		sets = c.candidates(rest)
	}
	ordinal, err := strconv.ParseInt(index, 10, 32)
	for _, set := range sets {
		if err == nil && set != nil && set.is("StatefulSet") {
			found = append(slices.Clip(found), set.pod(int32(ordinal)))
		}
	}
	return found
}

// matching returns the workloads whose lasting pods on one side fit a selector. A nil one matches none.
func (c *crowd) matching(selector *metav1.LabelSelector, side func(*workload) *pods) (found []*workload) {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if selector == nil || err != nil {
		return nil
	}
	for _, w := range c.candidates(requiredBy(selector)) {
		if side(w).last() && parsed.Matches(labels.Set(side(w).labels())) {
			found = append(found, w)
		}
	}
	return found
}

func oldPods(w *workload) *pods { return w.before }

func newPods(w *workload) *pods { return w.after }
