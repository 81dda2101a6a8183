package serving

import (
	"cmp"

	core "k8s.io/api/core/v1"
)

// AddressLost is the fact that a Service gives up the address of its load balancer.
type AddressLost struct {
	// Address is empty if it is not known.
	Address string
	Why     AddressLoss
	// Type is the one that it gets.
	Type string
}

// AddressLoss is how an address is given up.
type AddressLoss int

// The ways.
const (
	ServiceLeaves AddressLoss = iota
	ServiceMadeAnew
	TypeChanges
	AsksForAnother
)

// askedAddress returns the one that a Service asks its load balancer for, or nothing.
func askedAddress(s *core.Service) string {
	if s == nil || s.Spec.Type != core.ServiceTypeLoadBalancer {
		return ""
	}
	asked := s.Spec.LoadBalancerIP
	for _, key := range []string{
		"metallb.io/loadBalancerIPs", "metallb.universe.tf/loadBalancerIPs", "lbipam.cilium.io/ips", "io.cilium/lb-ipam-ips", "kube-vip.io/loadbalancerIPs",
		"service.beta.kubernetes.io/azure-load-balancer-ipv4", "service.beta.kubernetes.io/azure-pip-name",
		"service.beta.kubernetes.io/aws-load-balancer-eip-allocations", "networking.gke.io/load-balancer-ip-addresses",
	} {
		asked = cmp.Or(asked, s.Annotations[key])
	}
	return asked
}

func (m *model) lostAddresses() (harms []Harm) {
	var stillAsked map[string]bool
	for _, one := range m.own[serviceKind()] {
		before, after := typed[core.Service](m, one.Before), typed[core.Service](m, one.After)
		if before == nil || before.Spec.Type != core.ServiceTypeLoadBalancer || !one.changes() {
			continue
		}
		lost := AddressLost{Address: askedAddress(before)}
		if given := before.Status.LoadBalancer.Ingress; len(given) > 0 {
			lost.Address = cmp.Or(given[0].IP, given[0].Hostname)
		}
		switch was, is := askedAddress(before), askedAddress(after); {
		case one.After == nil:
			lost.Why = ServiceLeaves
		case after == nil:
			continue
		case after.Spec.Type != core.ServiceTypeLoadBalancer:
			lost.Why, lost.Type = TypeChanges, string(after.Spec.Type)
		case one.MadeAnew:
			lost.Why = ServiceMadeAnew
		case was != "" && is != "" && was != is:
			lost.Why = AsksForAnother
		default:
			continue
		}
		if stillAsked == nil {
			stillAsked = m.askedAddresses()
		}
		if !stillAsked[askedAddress(before)] && !stillAsked[lost.Address] {
			harms = append(harms, Harm{one.object(), lost})
		}
	}
	return harms
}

// askedAddresses returns those that any Service of the batch asks for in the end.
func (m *model) askedAddresses() map[string]bool {
	asked := map[string]bool{}
	for _, one := range m.list(serviceKind(), "", InBatch).members {
		asked[askedAddress(typed[core.Service](m, one.After))] = true
	}
	delete(asked, "")
	return asked
}
