package admission

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

func checkContainer(v *validator, at *field.Path, c *core.Container) {
	v.text(at.Child("name"), c.Name, validation.IsDNS1123Label)
	v.require(at.Child("image"), c.Image != "")
	oneOf(v, at.Child("imagePullPolicy"), c.ImagePullPolicy, core.PullAlways, core.PullIfNotPresent, core.PullNever)
	oneOf(v, at.Child("terminationMessagePolicy"), c.TerminationMessagePolicy, core.TerminationMessageReadFile, core.TerminationMessageFallbackToLogsOnError)
	portName := v.unique()
	for i, port := range c.Ports {
		one := at.Child("ports").Index(i)
		v.optional(one.Child("name"), port.Name, validation.IsValidPortName)
		portName(one.Child("name"), port.Name)
		v.port(one.Child("containerPort"), port.ContainerPort)
		between(v, one.Child("hostPort"), &port.HostPort, 0, 65535)
		v.protocol(one.Child("protocol"), port.Protocol)
	}
	for i, variable := range c.Env {
		checkVariable(v, at.Child("env").Index(i), variable)
	}
	for i, source := range c.EnvFrom {
		checkVariablesFrom(v, at.Child("envFrom").Index(i), source)
	}
	checkResources(v, at.Child("resources"), c.Resources)
	checkProbe(v, at.Child("livenessProbe"), c.LivenessProbe, 1)
	checkProbe(v, at.Child("readinessProbe"), c.ReadinessProbe, maxInt32)
	if v.kubernetes >= 18 {
		checkProbe(v, at.Child("startupProbe"), c.StartupProbe, 1)
	}
	if context := c.SecurityContext; context != nil {
		between(v, at.Child("securityContext", "runAsUser"), context.RunAsUser, 0, maxInt32)
		privileged := context.Privileged != nil && *context.Privileged
		confined := context.AllowPrivilegeEscalation != nil && !*context.AllowPrivilegeEscalation
		v.forbid(at.Child("securityContext"), privileged && confined, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
	}
}

func checkVariable(v *validator, at *field.Path, variable core.EnvVar) {
	nameRule := validation.IsRelaxedEnvVarName
	if v.kubernetes < 32 {
		nameRule = validation.IsEnvVarName
	}
	v.text(at.Child("name"), variable.Name, nameRule)
	from, at := variable.ValueFrom, at.Child("valueFrom")
	if from == nil {
		return
	}
	sources := len(cluster.Untyped(from))
	v.forbid(at, variable.Value != "", "may not be specified when `value` is not empty")
	v.forbid(at, sources > 1, "may not have more than one field specified at a time")
	// A later release may have a source that is not known here.
	v.require(at, sources > 0 || v.kubernetes > Newest())
	switch {
	case from.SecretKeyRef != nil:
		v.text(at.Child("secretKeyRef", "name"), from.SecretKeyRef.Name, validation.IsDNS1123Subdomain)
		v.text(at.Child("secretKeyRef", "key"), from.SecretKeyRef.Key, validation.IsConfigMapKey)
	case from.ConfigMapKeyRef != nil:
		v.text(at.Child("configMapKeyRef", "name"), from.ConfigMapKeyRef.Name, validation.IsDNS1123Subdomain)
		v.text(at.Child("configMapKeyRef", "key"), from.ConfigMapKeyRef.Key, validation.IsConfigMapKey)
	case from.FieldRef != nil:
		v.text(at.Child("fieldRef", "fieldPath"), from.FieldRef.FieldPath, isPodField)
	}
}

func isPodField(path string) []string {
	known := []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.host", "spec.serviceAccountName",
		"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	if slices.Contains(known, path) || strings.HasPrefix(path, "metadata.labels[") || strings.HasPrefix(path, "metadata.annotations[") {
		return nil
	}
	return []string{"is no field that a variable can have"}
}

func checkVariablesFrom(v *validator, at *field.Path, source core.EnvFromSource) {
	switch {
	case source.SecretRef != nil && source.ConfigMapRef != nil:
		v.forbid(at, true, "may not have more than one field specified at a time")
	case source.SecretRef != nil:
		v.require(at.Child("secretRef", "name"), source.SecretRef.Name != "")
	case source.ConfigMapRef != nil:
		v.require(at.Child("configMapRef", "name"), source.ConfigMapRef.Name != "")
	default:
		v.require(at, v.kubernetes > Newest())
	}
}

func checkResources(v *validator, at *field.Path, resources core.ResourceRequirements) {
	checkAmounts(v, at.Child("limits"), resources.Limits)
	checkAmounts(v, at.Child("requests"), resources.Requests)
	if name, found := requestOverLimit(resources.Requests, resources.Limits); found {
		request, limit := resources.Requests[name], resources.Limits[name]
		v.add(field.Invalid(at.Child("requests").Key(string(name)), request.String(), "must be less than or equal to its limit of "+limit.String()))
	}
}

func checkAmounts(v *validator, at *field.Path, list core.ResourceList) {
	for _, name := range slices.Sorted(maps.Keys(list)) {
		amount := list[name]
		v.forbid(at.Key(string(name)), amount.Sign() < 0, "must not be negative")
		v.text(at.Key(string(name)), string(name), isContainerResource)
	}
}

func isContainerResource(name string) []string {
	standard := slices.Contains([]string{"cpu", "memory", "ephemeral-storage"}, name) || strings.HasPrefix(name, core.ResourceHugePagesPrefix)
	if !standard && !strings.Contains(name, "/") {
		return []string{"must be a standard resource for containers, or have a domain"}
	}
	return validation.IsQualifiedName(name)
}

func checkProbe(v *validator, at *field.Path, probe *core.Probe, mostSuccesses int32) {
	if probe == nil {
		return
	}
	handlers := len(cluster.Untyped(&probe.ProbeHandler))
	v.require(at, handlers > 0 || v.kubernetes > Newest())
	v.forbid(at, handlers > 1, "may not specify more than 1 handler type")
	if get := probe.HTTPGet; get != nil {
		v.portOrName(at.Child("httpGet", "port"), get.Port)
		oneOf(v, at.Child("httpGet", "scheme"), get.Scheme, core.URISchemeHTTP, core.URISchemeHTTPS)
	}
	if probe.TCPSocket != nil {
		v.portOrName(at.Child("tcpSocket", "port"), probe.TCPSocket.Port)
	}
	if probe.Exec != nil {
		v.require(at.Child("exec", "command"), len(probe.Exec.Command) > 0)
	}
	between(v, at.Child("successThreshold"), &probe.SuccessThreshold, 1, mostSuccesses)
	between(v, at.Child("failureThreshold"), &probe.FailureThreshold, 0, maxInt32)
	between(v, at.Child("initialDelaySeconds"), &probe.InitialDelaySeconds, 0, maxInt32)
	between(v, at.Child("periodSeconds"), &probe.PeriodSeconds, 0, maxInt32)
	between(v, at.Child("timeoutSeconds"), &probe.TimeoutSeconds, 0, maxInt32)
}
