package admission

import (
	"path"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// checkPod checks a pod's spec. claimTemplates are volumes that it gets besides its own.
func checkPod(v *validator, at *field.Path, s *core.PodSpec, claimTemplates ...string) {
	volumes, volumeName := slices.Clone(claimTemplates), v.unique()
	for i, volume := range s.Volumes {
		if !slices.Contains(claimTemplates, volume.Name) {
			volumeName(at.Child("volumes").Index(i).Child("name"), volume.Name)
			checkPodVolume(v, at.Child("volumes").Index(i), volume)
		}
		volumes = append(volumes, volume.Name)
	}
	v.require(at.Child("containers"), len(s.Containers) > 0)
	containerName := v.unique()
	check := func(list string, containers []core.Container) {
		for i := range containers {
			containerName(at.Child(list).Index(i).Child("name"), containers[i].Name)
			checkContainer(v, at.Child(list).Index(i), &containers[i])
			checkMounts(v, at.Child(list).Index(i).Child("volumeMounts"), containers[i].VolumeMounts, volumes)
		}
	}
	check("containers", s.Containers)
	check("initContainers", s.InitContainers)

	oneOf(v, at.Child("restartPolicy"), s.RestartPolicy, core.RestartPolicyAlways, core.RestartPolicyOnFailure, core.RestartPolicyNever)
	oneOf(v, at.Child("dnsPolicy"), s.DNSPolicy, core.DNSClusterFirstWithHostNet, core.DNSClusterFirst, core.DNSDefault, core.DNSNone)
	v.optional(at.Child("serviceAccountName"), s.ServiceAccountName, validation.IsDNS1123Subdomain)
	v.optional(at.Child("priorityClassName"), s.PriorityClassName, validation.IsDNS1123Subdomain)
	v.optional(at.Child("hostname"), s.Hostname, validation.IsDNS1123Label)
	v.optional(at.Child("subdomain"), s.Subdomain, validation.IsDNS1123Label)
	between(v, at.Child("securityContext", "runAsUser"), s.SecurityContext.RunAsUser, 0, maxInt32)
	between(v, at.Child("securityContext", "fsGroup"), s.SecurityContext.FSGroup, 0, maxInt32)
	checkScheduling(v, at, s)
}

func checkScheduling(v *validator, at *field.Path, s *core.PodSpec) {
	v.labels(at.Child("nodeSelector"), s.NodeSelector)
	for i, toleration := range s.Tolerations {
		one := at.Child("tolerations").Index(i)
		v.optional(one.Child("key"), toleration.Key, validation.IsQualifiedName)
		// Later releases also compare numbers.
		oneOf(v, one.Child("operator"), toleration.Operator, "", core.TolerationOpEqual, core.TolerationOpExists, "Lt", "Gt")
		exists := toleration.Operator == core.TolerationOpExists
		v.forbid(one.Child("operator"), toleration.Key == "" && !exists, "must be Exists when `key` is empty")
		v.forbid(one.Child("value"), toleration.Value != "" && exists, "must be empty when `operator` is 'Exists'")
		oneOf(v, one.Child("effect"), toleration.Effect, "", core.TaintEffectNoSchedule, core.TaintEffectPreferNoSchedule, core.TaintEffectNoExecute)
	}
	// Earlier releases drop the field.
	for i, spread := range s.TopologySpreadConstraints {
		if one := at.Child("topologySpreadConstraints").Index(i); v.kubernetes >= 18 {
			between(v, one.Child("maxSkew"), &spread.MaxSkew, 1, maxInt32)
			v.require(one.Child("topologyKey"), spread.TopologyKey != "")
			oneOf(v, one.Child("whenUnsatisfiable"), spread.WhenUnsatisfiable, core.DoNotSchedule, core.ScheduleAnyway)
		}
	}
	for _, term := range affinityTerms(s.Affinity) {
		v.text(at.Child("affinity", "topologyKey"), term.TopologyKey, validation.IsQualifiedName)
		v.selector(at.Child("affinity", "labelSelector"), term.LabelSelector)
	}
}

func checkPodVolume(v *validator, at *field.Path, volume core.Volume) {
	v.text(at.Child("name"), volume.Name, validation.IsDNS1123Label)
	switch {
	case len(cluster.Untyped(&volume.VolumeSource)) > 1:
		v.forbid(at, true, "may not specify more than 1 volume type")
	case volume.Secret != nil:
		v.require(at.Child("secret", "secretName"), volume.Secret.SecretName != "")
		checkFiles(v, at.Child("secret"), volume.Secret.Items, volume.Secret.DefaultMode)
	case volume.ConfigMap != nil:
		v.require(at.Child("configMap", "name"), volume.ConfigMap.Name != "")
		checkFiles(v, at.Child("configMap"), volume.ConfigMap.Items, volume.ConfigMap.DefaultMode)
	case volume.PersistentVolumeClaim != nil:
		v.require(at.Child("persistentVolumeClaim", "claimName"), volume.PersistentVolumeClaim.ClaimName != "")
	case volume.HostPath != nil:
		v.require(at.Child("hostPath", "path"), volume.HostPath.Path != "")
		oneOf(v, at.Child("hostPath", "type"), *volume.HostPath.Type, core.HostPathUnset, core.HostPathBlockDev, core.HostPathCharDev,
			core.HostPathDirectory, core.HostPathDirectoryOrCreate, core.HostPathFile, core.HostPathFileOrCreate, core.HostPathSocket)
	}
}

func checkFiles(v *validator, at *field.Path, items []core.KeyToPath, mode *int32) {
	between(v, at.Child("defaultMode"), mode, 0, 0o777)
	for i, item := range items {
		v.require(at.Child("items").Index(i).Child("key"), item.Key != "")
		v.text(at.Child("items").Index(i).Child("path"), item.Path, staysInside)
	}
}

func staysInside(name string) []string {
	if path.IsAbs(name) || slices.Contains(strings.Split(name, "/"), "..") {
		return []string{"must be a relative path without '..'"}
	}
	return nil
}

func checkMounts(v *validator, at *field.Path, mounts []core.VolumeMount, volumes []string) {
	mountPath := v.unique()
	for i, mount := range mounts {
		if !slices.Contains(volumes, mount.Name) {
			v.add(field.NotFound(at.Index(i).Child("name"), mount.Name))
			// A webhook that adds a volume is a common way to hand out certificates.
			v.refusals[len(v.refusals)-1].Omission = true
		}
		v.require(at.Index(i).Child("mountPath"), mount.MountPath != "")
		mountPath(at.Index(i).Child("mountPath"), mount.MountPath)
		v.optional(at.Index(i).Child("subPath"), mount.SubPath, staysInside)
	}
}
