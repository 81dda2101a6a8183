package admission

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
)

// Reference is an object, or one key of it, without which a pod cannot start.
type Reference struct {
	Kind, Name, Key string
	// ForPulls marks a registry's login, without which a pod starts if its image is public or on the node.
	ForPulls bool
}

// References returns what the pods need. Optional references are left out.
func (p *Pods) References() []Reference {
	var all references
	spec := &p.Pod.Spec
	if spec.ServiceAccountName != "default" {
		all.add("ServiceAccount", spec.ServiceAccountName, nil)
	}
	// Every cluster has the two classes of the system.
	if !strings.HasPrefix(spec.PriorityClassName, "system-") {
		all.add("PriorityClass", spec.PriorityClassName, nil)
	}
	for _, login := range spec.ImagePullSecrets {
		all = append(all, Reference{Kind: "Secret", Name: login.Name, ForPulls: true})
	}
	eachContainer(spec, all.addVariables)
	for _, volume := range spec.Volumes {
		// The kubelet passes over a volume that no container uses.
		if p.uses(volume.Name) && !slices.Contains(p.ClaimTemplates, volume.Name) {
			all.addVolume(volume.VolumeSource)
		}
	}
	return all
}

func (p *Pods) uses(volume string) bool {
	return slices.ContainsFunc(containersOf(&p.Pod.Spec), func(container core.Container) bool { return Mounts(container, volume) })
}

// Mounts reports whether the container has the volume, as a folder or as a device.
func Mounts(container core.Container, volume string) bool {
	return slices.ContainsFunc(container.VolumeMounts, func(mount core.VolumeMount) bool { return mount.Name == volume }) ||
		slices.ContainsFunc(container.VolumeDevices, func(device core.VolumeDevice) bool { return device.Name == volume })
}

type references []Reference

func (r *references) add(kind, name string, optional *bool, keys ...core.KeyToPath) {
	mayLack := optional != nil && *optional
	if mayLack || name == "" {
		return
	}
	*r = append(*r, Reference{Kind: kind, Name: name})
	for _, key := range keys {
		*r = append(*r, Reference{Kind: kind, Name: name, Key: key.Key})
	}
}

func (r *references) addVariables(container *core.Container) {
	for _, source := range container.EnvFrom {
		if from := source.SecretRef; from != nil {
			r.add("Secret", from.Name, from.Optional)
		}
		if from := source.ConfigMapRef; from != nil {
			r.add("ConfigMap", from.Name, from.Optional)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			continue
		}
		if from := variable.ValueFrom.SecretKeyRef; from != nil {
			r.add("Secret", from.Name, from.Optional, core.KeyToPath{Key: from.Key})
		}
		if from := variable.ValueFrom.ConfigMapKeyRef; from != nil {
			r.add("ConfigMap", from.Name, from.Optional, core.KeyToPath{Key: from.Key})
		}
	}
}

func (r *references) addVolume(source core.VolumeSource) {
	switch {
	case source.Secret != nil:
		r.add("Secret", source.Secret.SecretName, source.Secret.Optional, source.Secret.Items...)
	case source.ConfigMap != nil:
		r.add("ConfigMap", source.ConfigMap.Name, source.ConfigMap.Optional, source.ConfigMap.Items...)
	case source.PersistentVolumeClaim != nil:
		r.add("PersistentVolumeClaim", source.PersistentVolumeClaim.ClaimName, nil)
	case source.Projected != nil:
		for _, projection := range source.Projected.Sources {
			if from := projection.Secret; from != nil {
				r.add("Secret", from.Name, from.Optional, from.Items...)
			}
			if from := projection.ConfigMap; from != nil {
				r.add("ConfigMap", from.Name, from.Optional, from.Items...)
			}
		}
	}
}
