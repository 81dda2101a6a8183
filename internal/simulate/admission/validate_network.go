package admission

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// checkService is given the old spec, as the server drops what only a Service's old type may have.
func checkService(v *validator, s *core.ServiceSpec, old core.ServiceSpec) {
	oneOf(v, spec().Child("type"), s.Type, core.ServiceTypeClusterIP, core.ServiceTypeExternalName, core.ServiceTypeLoadBalancer, core.ServiceTypeNodePort)
	oneOf(v, spec().Child("sessionAffinity"), s.SessionAffinity, core.ServiceAffinityClientIP, core.ServiceAffinityNone)
	v.labels(spec().Child("selector"), s.Selector)
	headless := s.ClusterIP == core.ClusterIPNone || slices.Contains(s.ClusterIPs, core.ClusterIPNone)
	staysHeadless := s.ClusterIP == "" && old.ClusterIP == core.ClusterIPNone
	v.forbid(spec().Child("clusterIP"), (headless || staysHeadless) && hasNodePorts(s), "may not be set to 'None' for a Service with node ports")
	if s.Type == core.ServiceTypeExternalName {
		v.text(spec().Child("externalName"), strings.TrimSuffix(s.ExternalName, "."), validation.IsDNS1123Subdomain)
	} else {
		v.require(spec().Child("ports"), len(s.Ports) > 0 || headless || staysHeadless)
	}
	if policy := s.ExternalTrafficPolicy; policy != "" {
		oneOf(v, spec().Child("externalTrafficPolicy"), policy, core.ServiceExternalTrafficPolicyCluster, core.ServiceExternalTrafficPolicyLocal)
		external := hasNodePorts(s) || len(s.ExternalIPs) > 0
		wasExternal := hasNodePorts(&old) || len(old.ExternalIPs) > 0
		v.forbid(spec().Child("externalTrafficPolicy"), !external && !wasExternal, "may only be set for externally-accessible services")
	}
	balanced := s.Type == core.ServiceTypeLoadBalancer
	v.forbid(spec().Child("loadBalancerSourceRanges"), !balanced && len(s.LoadBalancerSourceRanges) > 0, "may only be used when `type` is 'LoadBalancer'")
	for i, cidr := range s.LoadBalancerSourceRanges {
		v.add(validation.IsValidCIDRForLegacyField(spec().Child("loadBalancerSourceRanges").Index(i), strings.TrimSpace(cidr), false, nil)...)
	}
	if policy := s.InternalTrafficPolicy; policy != nil && v.kubernetes >= 22 && s.Type != core.ServiceTypeExternalName {
		oneOf(v, spec().Child("internalTrafficPolicy"), *policy, core.ServiceInternalTrafficPolicyCluster, core.ServiceInternalTrafficPolicyLocal)
	}
	if policy := s.IPFamilyPolicy; policy != nil && v.kubernetes >= 21 {
		oneOf(v, spec().Child("ipFamilyPolicy"), *policy, core.IPFamilyPolicySingleStack, core.IPFamilyPolicyPreferDualStack, core.IPFamilyPolicyRequireDualStack)
	}
	checkServicePorts(v, s, old)
}

func checkServicePorts(v *validator, s *core.ServiceSpec, old core.ServiceSpec) {
	name, number, nodePort := v.unique(), v.unique(), v.unique()
	for i, port := range s.Ports {
		at := spec().Child("ports").Index(i)
		v.require(at.Child("name"), port.Name != "" || len(s.Ports) == 1)
		v.optional(at.Child("name"), port.Name, validation.IsDNS1123Label)
		name(at.Child("name"), port.Name)
		v.port(at.Child("port"), port.Port)
		number(at.Child("port"), fmt.Sprint(port.Port, "/", port.Protocol))
		v.protocol(at.Child("protocol"), port.Protocol)
		if port.TargetPort.IntVal != port.Port {
			v.portOrName(at.Child("targetPort"), port.TargetPort)
		}
		if port.NodePort == 0 {
			continue
		}
		if !hasNodePorts(s) {
			v.forbid(at.Child("nodePort"), s.Type == core.ServiceTypeClusterIP && !hasNodePorts(&old), "may not be used when `type` is 'ClusterIP'")
			continue
		}
		nodePort(at.Child("nodePort"), fmt.Sprint(port.NodePort, "/", port.Protocol))
	}
}

func checkEndpoints(v *validator, subsets []core.EndpointSubset) { //nolint:staticcheck // Charts still have them.
	for i, subset := range subsets {
		at := field.NewPath("subsets").Index(i)
		v.require(at.Child("addresses"), len(subset.Addresses)+len(subset.NotReadyAddresses) > 0)
		for j, address := range subset.Addresses {
			v.add(validation.IsValidIPForLegacyField(at.Child("addresses").Index(j).Child("ip"), address.IP, false, nil)...)
		}
		for j, port := range subset.Ports {
			v.port(at.Child("ports").Index(j).Child("port"), port.Port)
		}
	}
}

func checkIngress(v *validator, s *networking.IngressSpec) {
	v.forbid(spec(), len(s.Rules) == 0 && s.DefaultBackend == nil, "either `defaultBackend` or `rules` must be specified")
	if s.DefaultBackend != nil {
		checkBackend(v, spec().Child("defaultBackend"), *s.DefaultBackend)
	}
	if s.IngressClassName != nil {
		v.text(spec().Child("ingressClassName"), *s.IngressClassName, validation.IsDNS1123Subdomain)
	}
	for i, tls := range s.TLS {
		for j, host := range tls.Hosts {
			v.text(spec().Child("tls").Index(i).Child("hosts").Index(j), host, isHost)
		}
	}
	for i, rule := range s.Rules {
		at := spec().Child("rules").Index(i)
		v.optional(at.Child("host"), rule.Host, isHost)
		_, notAddress := netip.ParseAddr(rule.Host)
		v.forbid(at.Child("host"), notAddress == nil, "must be a DNS name, not an IP address")
		if rule.HTTP != nil {
			checkPaths(v, at.Child("http", "paths"), rule.HTTP.Paths)
		}
	}
}

func isHost(host string) []string {
	return validation.IsDNS1123Subdomain(strings.TrimPrefix(host, "*."))
}

func checkPaths(v *validator, at *field.Path, paths []networking.HTTPIngressPath) {
	v.require(at, len(paths) > 0)
	for i, path := range paths {
		checkBackend(v, at.Index(i).Child("backend"), path.Backend)
		if v.require(at.Index(i).Child("pathType"), path.PathType != nil); path.PathType == nil {
			continue
		}
		oneOf(v, at.Index(i).Child("pathType"), *path.PathType, networking.PathTypeExact, networking.PathTypeImplementationSpecific, networking.PathTypePrefix)
		mayBeEmpty := path.Path == "" && *path.PathType == networking.PathTypeImplementationSpecific
		if !strings.HasPrefix(path.Path, "/") && !mayBeEmpty {
			v.add(field.Invalid(at.Index(i).Child("path"), path.Path, "must be an absolute path"))
		}
	}
}

func checkBackend(v *validator, at *field.Path, backend networking.IngressBackend) {
	service := backend.Service
	if v.require(at.Child("service"), service != nil || backend.Resource != nil); service == nil {
		return
	}
	v.text(at.Child("service", "name"), service.Name, validation.IsDNS1123Label)
	if port := at.Child("service", "port"); service.Port.Name == "" {
		v.port(port.Child("number"), service.Port.Number)
	} else {
		v.text(port.Child("name"), service.Port.Name, validation.IsValidPortName)
		v.forbid(port, service.Port.Number != 0, "cannot set both port name & port number")
	}
}

func checkNetworkPolicy(v *validator, s *networking.NetworkPolicySpec) {
	v.selector(spec().Child("podSelector"), &s.PodSelector)
	for i, policyType := range s.PolicyTypes {
		oneOf(v, spec().Child("policyTypes").Index(i), policyType, networking.PolicyTypeIngress, networking.PolicyTypeEgress)
	}
	for i, rule := range s.Ingress {
		checkPolicyPorts(v, spec().Child("ingress").Index(i).Child("ports"), rule.Ports)
		checkPeers(v, spec().Child("ingress").Index(i).Child("from"), rule.From)
	}
	for i, rule := range s.Egress {
		checkPolicyPorts(v, spec().Child("egress").Index(i).Child("ports"), rule.Ports)
		checkPeers(v, spec().Child("egress").Index(i).Child("to"), rule.To)
	}
}

func checkPolicyPorts(v *validator, at *field.Path, ports []networking.NetworkPolicyPort) {
	for i, port := range ports {
		if port.Protocol != nil {
			v.protocol(at.Index(i).Child("protocol"), *port.Protocol)
		}
		if port.Port != nil {
			v.portOrName(at.Index(i).Child("port"), *port.Port)
		}
	}
}

func checkPeers(v *validator, at *field.Path, peers []networking.NetworkPolicyPeer) {
	for i, peer := range peers {
		v.require(at.Index(i), peer != networking.NetworkPolicyPeer{})
		v.selector(at.Index(i).Child("podSelector"), peer.PodSelector)
		v.selector(at.Index(i).Child("namespaceSelector"), peer.NamespaceSelector)
		if peer.IPBlock != nil {
			v.add(validation.IsValidCIDRForLegacyField(at.Index(i).Child("ipBlock", "cidr"), peer.IPBlock.CIDR, false, nil)...)
		}
	}
}
