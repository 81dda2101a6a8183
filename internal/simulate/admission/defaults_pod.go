package admission

import (
	"strings"

	core "k8s.io/api/core/v1"
)

// defaultPod adds what a pod gets and a template does not.
func defaultPod(spec *core.PodSpec) {
	defaultPodSpec(spec)
	orPoint(&spec.EnableServiceLinks, core.DefaultEnableServiceLinks)
	eachContainer(spec, func(container *core.Container) {
		container.Resources.Requests = over(container.Resources.Limits, container.Resources.Requests)
		for i, port := range container.Ports {
			if spec.HostNetwork {
				orSet(&container.Ports[i].HostPort, port.ContainerPort)
			}
		}
	})
}

func defaultPodSpec(spec *core.PodSpec) {
	orSet(&spec.DNSPolicy, core.DNSClusterFirst)
	orSet(&spec.RestartPolicy, core.RestartPolicyAlways)
	orSet(&spec.SchedulerName, core.DefaultSchedulerName)
	orPoint(&spec.SecurityContext, core.PodSecurityContext{})
	orPoint(&spec.TerminationGracePeriodSeconds, core.DefaultTerminationGracePeriodSeconds)
	orSet(&spec.ServiceAccountName, spec.DeprecatedServiceAccount)
	spec.DeprecatedServiceAccount = spec.ServiceAccountName
	eachContainer(spec, defaultContainer)
	for i := range spec.Volumes {
		defaultVolumeSource(&spec.Volumes[i].VolumeSource)
	}
}

func defaultContainer(container *core.Container) {
	orSet(&container.ImagePullPolicy, pullPolicyOf(container.Image))
	orSet(&container.TerminationMessagePath, core.TerminationMessagePathDefault)
	orSet(&container.TerminationMessagePolicy, core.TerminationMessageReadFile)
	for i := range container.Ports {
		orSet(&container.Ports[i].Protocol, core.ProtocolTCP)
	}
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			defaultFieldRef(variable.ValueFrom.FieldRef)
		}
	}
	for _, probe := range []*core.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		if probe != nil {
			defaultProbe(probe)
		}
	}
	if container.Lifecycle == nil {
		return
	}
	for _, handler := range []*core.LifecycleHandler{container.Lifecycle.PostStart, container.Lifecycle.PreStop} {
		if handler != nil {
			defaultGet(handler.HTTPGet)
		}
	}
}

// Image is a reference to one, taken apart.
type Image struct{ Repository, Tag, Digest string }

// ParseImage takes any text; what is no reference has no tag.
func ParseImage(reference string) (image Image) {
	image.Repository, image.Digest, _ = strings.Cut(reference, "@")
	// A colon before the last slash is a registry's port.
	if colon := strings.LastIndex(image.Repository, ":"); colon > strings.LastIndex(image.Repository, "/") {
		image.Repository, image.Tag = image.Repository[:colon], image.Repository[colon+1:]
	}
	return image
}

func pullPolicyOf(reference string) core.PullPolicy {
	image := ParseImage(reference)
	unpinned := image.Tag == "" && image.Digest == "" && reference != ""
	if unpinned || image.Tag == "latest" {
		return core.PullAlways
	}
	return core.PullIfNotPresent
}

func defaultProbe(probe *core.Probe) {
	orSet(&probe.TimeoutSeconds, 1)
	orSet(&probe.PeriodSeconds, 10)
	orSet(&probe.SuccessThreshold, 1)
	orSet(&probe.FailureThreshold, 3)
	defaultGet(probe.HTTPGet)
	if probe.GRPC != nil {
		orPoint(&probe.GRPC.Service, "")
	}
}

func defaultGet(get *core.HTTPGetAction) {
	if get != nil {
		orSet(&get.Path, "/")
		orSet(&get.Scheme, core.URISchemeHTTP)
	}
}

func defaultFieldRef(reference *core.ObjectFieldSelector) {
	if reference != nil {
		orSet(&reference.APIVersion, "v1")
	}
}

func defaultVolumeSource(source *core.VolumeSource) {
	const readable = 0o644
	switch {
	case *source == core.VolumeSource{}:
		source.EmptyDir = &core.EmptyDirVolumeSource{}
	case source.Secret != nil:
		orPoint(&source.Secret.DefaultMode, readable)
	case source.ConfigMap != nil:
		orPoint(&source.ConfigMap.DefaultMode, readable)
	case source.DownwardAPI != nil:
		orPoint(&source.DownwardAPI.DefaultMode, readable)
		defaultDownwardFiles(source.DownwardAPI.Items)
	case source.Projected != nil:
		orPoint(&source.Projected.DefaultMode, readable)
		for _, projection := range source.Projected.Sources {
			if projection.ServiceAccountToken != nil {
				orPoint(&projection.ServiceAccountToken.ExpirationSeconds, 3600)
			}
			if projection.DownwardAPI != nil {
				defaultDownwardFiles(projection.DownwardAPI.Items)
			}
		}
	case source.HostPath != nil:
		orPoint(&source.HostPath.Type, core.HostPathUnset)
	case source.Ephemeral != nil && source.Ephemeral.VolumeClaimTemplate != nil:
		orPoint(&source.Ephemeral.VolumeClaimTemplate.Spec.VolumeMode, core.PersistentVolumeFilesystem)
	case source.Image != nil:
		orSet(&source.Image.PullPolicy, pullPolicyOf(source.Image.Reference))
	}
}

func defaultDownwardFiles(files []core.DownwardAPIVolumeFile) {
	for _, file := range files {
		defaultFieldRef(file.FieldRef)
	}
}
