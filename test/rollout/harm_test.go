package rollout

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/plan"
)

// harm is what a finding must tell. Its object is KIND/NAME, or empty where several objects could be named for it.
type harm struct {
	code   plan.Code
	object string
}

func (h harm) String() string { return strings.TrimSpace(string(h.code) + " " + h.object) }

// sighting is what a trial has shown.
type sighting struct {
	seen map[harm]bool
	// open harms may be told or not, as chance or another harm has hidden whether they come. One with no object stands for all.
	open map[harm]bool
	// hangsOnNodes says that a plan which does not know the nodes cannot tell how the rollout ends.
	hangsOnNodes bool
}

func (s sighting) isOpen(h harm) bool { return s.open[h] || s.open[harm{code: h.code}] }

func (s sighting) names() (names []string) {
	for h := range s.seen {
		names = append(names, h.String())
	}
	slices.Sort(names)
	return names
}

// harmBetween compares the state before the upgrade with those that followed it.
func (tr *trial) harmBetween(before *state, states []*state) sighting {
	s, end := sighting{seen: map[harm]bool{}, open: map[harm]bool{}}, states[len(states)-1]
	s.watchPorts(before, states)
	tr.watchWorkloads(&s, before, end)
	for _, name := range end.fullBudgets() {
		if !slices.Contains(before.fullBudgets(), name) {
			s.seen[harm{plan.DrainBlocked, "PodDisruptionBudget/" + name}] = true
		}
	}
	for address, name := range before.addresses() {
		if end.addresses()[address] == "" {
			s.seen[harm{plan.AddressChanges, "Service/" + name}] = true
		}
	}
	for _, claim := range end.claims.Items {
		if claim.DeletionTimestamp == nil && before.mounts(claim.Name) && !end.mounts(claim.Name) {
			s.seen[harm{code: plan.DataLeftBehind}] = true
		}
	}
	if len(tr.scenario.Nodes) > 1 && tr.sharedByChance {
		// The scheduler has put two pods with one ReadWriteOnce volume on one node, which it need not have.
		for _, code := range []plan.Code{plan.RolloutStuck, plan.NoEndpoints, plan.Downtime} {
			s.open[harm{code: code}] = true
		}
	}
	s.hangsOnNodes = s.hangsOnNodes || tr.sharedByChance
	return s
}

func (s *sighting) watchPorts(before *state, states []*state) {
	end := states[len(states)-1].ports()
	for port, pods := range before.ports() {
		service := "Service/" + port.service
		if _, stays := end[port]; !stays || len(pods) == 0 {
			continue
		}
		wentDark := slices.ContainsFunc(states, func(between *state) bool { return len(between.ports()[port]) == 0 })
		if len(end[port]) == 0 {
			s.seen[harm{plan.NoEndpoints, service}] = true
		} else if wentDark {
			s.seen[harm{plan.Downtime, service}] = true
		}
		for _, between := range states {
			if slices.ContainsFunc(between.ports()[port], func(b backend) bool { return !b.listens }) {
				// Whether a port is down while only strays stand behind it is a matter of words.
				s.seen[harm{plan.StrayEndpoints, service}] = true
				s.open[harm{plan.NoEndpoints, service}], s.open[harm{plan.Downtime, service}] = true, true
			}
		}
	}
}

func (tr *trial) watchWorkloads(s *sighting, before, end *state) {
	wanted := map[string]*int32{}
	for _, r := range before.rollouts() {
		wanted[r.name] = r.wanted
	}
	for _, r := range end.rollouts() {
		if was := wanted[r.name]; was != nil && *r.wanted < *was {
			// The claims of a StatefulSet wait for their pods to come back.
			s.open[harm{code: plan.DataLeftBehind}] = true
			if !tr.scenario.lowersReplicas(r.name) {
				s.seen[harm{plan.ReplicasReset, r.name}] = true
			}
		}
		for _, pod := range r.pods {
			if reason := whyUnschedulable(pod); reason != "" && !strings.Contains(reason, "ReadWriteOncePod") {
				s.hangsOnNodes = true
			}
			if now, complete := tr.givenTo(pod); hasStarted(pod) {
				s.compareGiven(r.name, tr.given[pod.UID], now, complete)
			}
		}
		if !r.finished {
			s.seen[harm{plan.RolloutStuck, r.name}] = true
			// What would have followed the rollout is not seen.
			for _, h := range []harm{{plan.StaleConfig, r.name}, {plan.TokenRevoked, r.name}, {code: plan.DrainBlocked}, {code: plan.DataLeftBehind}, {code: plan.StrayEndpoints}} {
				s.open[h] = true
			}
		}
		if r.held {
			// Its pods lose sight of a claim only once someone replaces them.
			s.open[harm{code: plan.DataLeftBehind}] = true
		}
		if strings.HasPrefix(r.name, "DaemonSet/") && len(r.pods) == 0 {
			// No node fits. To its controller that is the end of a rollout.
			s.open[harm{plan.RolloutStuck, r.name}], s.hangsOnNodes = true, true
		}
	}
}

func (s *sighting) compareGiven(workload string, atStart, now given, complete bool) {
	if !complete {
		// What the pod has read is gone, which is missing-reference.
		s.open[harm{plan.StaleConfig, workload}] = true
	} else if atStart.settings != now.settings {
		s.seen[harm{plan.StaleConfig, workload}] = true
	}
	if atStart.account != now.account {
		s.seen[harm{plan.TokenRevoked, workload}] = true
	}
}

type servicePort struct {
	service string
	number  int32
}

// backend is a pod that gets a port's traffic. Each pod of these tests declares the ports on which it listens.
type backend struct{ listens bool }

// ports returns what stands behind each port of each Service, as its EndpointSlices say.
func (s *state) ports() map[servicePort][]backend {
	ports := map[servicePort][]backend{}
	for _, service := range s.services.Items {
		for _, port := range service.Spec.Ports {
			ports[servicePort{service.Name, port.Port}] = s.backends(&service, port.Name)
		}
	}
	return ports
}

func (s *state) backends(service *core.Service, portName string) (backends []backend) {
	for _, slice := range s.slicesOf(service) {
		for _, port := range slice.Ports {
			for _, pod := range s.podsWhere(func(pod core.Pod) bool {
				return *port.Name == portName && slices.Contains(readyIn(slice), string(pod.UID))
			}) {
				listens := slices.ContainsFunc(pod.Spec.Containers[0].Ports, func(p core.ContainerPort) bool { return p.ContainerPort == *port.Port })
				backends = append(backends, backend{listens})
			}
		}
	}
	return backends
}

func (s *state) fullBudgets() (names []string) {
	for _, budget := range s.budgets.Items {
		if count(s.selected(budget.Spec.Selector.MatchLabels), isServing) > 0 && budget.Status.DisruptionsAllowed == 0 {
			names = append(names, budget.Name)
		}
	}
	return names
}

// addresses returns the name of the Service that has each.
func (s *state) addresses() map[string]string {
	addresses := map[string]string{}
	for _, service := range s.services.Items {
		for _, ingress := range service.Status.LoadBalancer.Ingress {
			addresses[ingress.Hostname] = service.Name
		}
	}
	return addresses
}

func (s *state) mounts(claim string) bool {
	return slices.ContainsFunc(s.pods.Items, func(pod core.Pod) bool { return slices.Contains(mountedClaims(pod), claim) })
}

// harmOf returns what a finding tells, if that is something which a trial can show.
func harmOf(finding plan.Finding) (h harm, canBeSeen bool) {
	switch finding.Code {
	case plan.DataLeftBehind:
		return harm{code: finding.Code}, true
	case plan.NoEndpoints, plan.Downtime, plan.StrayEndpoints, plan.RolloutStuck, plan.StaleConfig, plan.ReplicasReset,
		plan.DrainBlocked, plan.AddressChanges, plan.TokenRevoked:
		return harm{finding.Code, finding.Object.Kind + "/" + finding.Object.Name}, true
	}
	return harm{}, false
}

// faultsOf returns the misses and the false alarms of a plan.
func (s sighting) faultsOf(findings []plan.Finding) (faults []string) {
	missed := maps.Clone(s.seen)
	for _, finding := range findings {
		h, canBeSeen := harmOf(finding)
		if canBeSeen && !s.seen[h] && !s.isOpen(h) {
			faults = append(faults, "a false "+h.String())
		}
		if finding.Code == plan.MissingReference {
			// It says that new pods cannot start, and why.
			h = harm{plan.RolloutStuck, finding.Object.Kind + "/" + finding.Object.Name}
		}
		delete(missed, h)
	}
	for h := range missed {
		if !s.isOpen(h) {
			faults = append(faults, "missed "+h.String())
		}
	}
	slices.Sort(faults)
	return faults
}
