package manifest

// builtInClusterScoped knows the scope of Kubernetes' own kinds, for when no cluster can be asked.
func builtInClusterScoped(group, kind string) bool {
	switch group {
	case "":
		return kind == "Namespace" || kind == "Node" || kind == "PersistentVolume"
	case "rbac.authorization.k8s.io":
		return kind == "ClusterRole" || kind == "ClusterRoleBinding"
	case "networking.k8s.io":
		return kind == "IngressClass" || kind == "IPAddress" || kind == "ServiceCIDR"
	case "policy", "extensions":
		return kind == "PodSecurityPolicy"
	case "scheduling.k8s.io":
		return kind == "PriorityClass"
	case "storage.k8s.io":
		return kind != "CSIStorageCapacity"
	case "resource.k8s.io":
		return kind != "ResourceClaim" && kind != "ResourceClaimTemplate"
	case "certificates.k8s.io":
		return kind != "PodCertificateRequest"
	case "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io",
		"flowcontrol.apiserver.k8s.io", "node.k8s.io", "storagemigration.k8s.io":
		return true
	}
	return false
}
