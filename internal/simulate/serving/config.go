package serving

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// StaleConfig is the fact that running pods have read at their start what now changes.
type StaleConfig struct {
	// Sources are ConfigMaps and Secrets.
	Sources []*manifest.Object
	Restart Restart
}

// Restart says how the pods of a workload are made to start again.
type Restart struct {
	// ByDeleting is set, to the labels of the pods, where a rollout would not replace them all, or might be stuck.
	ByDeleting map[string]string
}

// restart asks the cluster nothing, and in doubt gives the way that always works.
func (m *model) restart(w *workload) Restart {
	s, namespace := strategyOf(w.after), w.After.Namespace
	mayHoldClaim := w.is("Deployment") && !s.recreates && slices.ContainsFunc(w.after.sharedClaims(), func(name string) bool {
		one, _ := m.list(claimKind(), namespace, InBatch).find(namespace, name)
		claim := typed[core.PersistentVolumeClaim](m, one.After)
		return claim == nil || !slices.Contains(claim.Spec.AccessModes, core.ReadWriteMany)
	})
	mayHoldNode := s.surge > 0 && s.unavailable == 0 && w.after.excludeOthers()
	if s.paused || s.partition > 0 || mayHoldClaim || mayHoldNode {
		return Restart{ByDeleting: w.before.labels()}
	}
	return Restart{}
}

// source is a ConfigMap or a Secret in the namespace of a pod.
type source struct{ kind, name string }

// reading is a key of a source, or with none all of it.
type reading struct {
	source
	key      string
	optional bool
}

func variableSource(variable core.EnvVar) (_ reading, found bool) {
	switch from := variable.ValueFrom; {
	case from != nil && from.SecretKeyRef != nil:
		return reading{source{"Secret", from.SecretKeyRef.Name}, from.SecretKeyRef.Key, isSet(from.SecretKeyRef.Optional)}, true
	case from != nil && from.ConfigMapKeyRef != nil:
		return reading{source{"ConfigMap", from.ConfigMapKeyRef.Name}, from.ConfigMapKeyRef.Key, isSet(from.ConfigMapKeyRef.Optional)}, true
	}
	return reading{}, false
}

func wholeSource(from core.EnvFromSource) reading {
	if from.SecretRef != nil {
		return reading{source: source{"Secret", from.SecretRef.Name}, optional: isSet(from.SecretRef.Optional)}
	}
	named := cmp.Or(from.ConfigMapRef, &core.ConfigMapEnvSource{})
	return reading{source: source{"ConfigMap", named.Name}, optional: isSet(named.Optional)}
}

func isSet(flag *bool) bool { return flag != nil && *flag }

// filesAt returns the keys that a volume has at a path or below it.
func (p *pods) filesAt(volume, path string) (readings []reading) {
	add := func(from source, items []core.KeyToPath) {
		if len(items) == 0 {
			readings = append(readings, reading{from, path, true})
		}
		for _, item := range items {
			if item.Path == path || strings.HasPrefix(item.Path, path+"/") {
				readings = append(readings, reading{from, item.Key, true})
			}
		}
	}
	for _, v := range p.Pod.Spec.Volumes {
		switch {
		case v.Name != volume:
		case v.ConfigMap != nil:
			add(source{"ConfigMap", v.ConfigMap.Name}, v.ConfigMap.Items)
		case v.Secret != nil:
			add(source{"Secret", v.Secret.SecretName}, v.Secret.Items)
		case v.Projected != nil:
			for _, part := range v.Projected.Sources {
				if part.ConfigMap != nil {
					add(source{"ConfigMap", part.ConfigMap.Name}, part.ConfigMap.Items)
				} else if part.Secret != nil {
					add(source{"Secret", part.Secret.Name}, part.Secret.Items)
				}
			}
		}
	}
	return readings
}

// readAtStart returns what the kubelet gives the pods once and never refreshes: variables, and files with a subPath.
func (p *pods) readAtStart() (readings []reading) {
	for _, container := range p.containers() {
		for _, from := range container.EnvFrom {
			readings = append(readings, wholeSource(from))
		}
		for _, variable := range container.Env {
			if read, found := variableSource(variable); found {
				readings = append(readings, read)
			}
		}
		for _, mount := range container.VolumeMounts {
			if mount.SubPath != "" {
				readings = append(readings, p.filesAt(mount.Name, mount.SubPath)...)
			}
		}
	}
	return readings
}

// data is nil for no object.
func (m *model) data(object *manifest.Object) map[string]string {
	if object == nil {
		return nil
	}
	if known, found := m.decoded[object].(map[string]string); found {
		return known
	}
	fields := object.Fields()
	data := textsOf(fieldpath.Get[map[string]any](fields, "binaryData"))
	if object.Kind == "Secret" {
		maps.Copy(data, secrets.Values(fields))
	} else {
		maps.Copy(data, textsOf(fieldpath.Get[map[string]any](fields, "data")))
	}
	m.decoded[object] = data
	return data
}

// differs is false where a pod could not start again, which is another finding.
func (m *model) differs(read reading, config member) bool {
	before, after := m.data(config.Before), m.data(config.After)
	if read.key == "" {
		return (after != nil || read.optional) && !maps.Equal(before, after)
	}
	value, found := after[read.key]
	return (found || read.optional) && value != before[read.key]
}

// staleConfig sends no request, so that a change to configuration alone costs none.
func (m *model) staleConfig() (harms []Harm) {
	changed := map[string]map[source]member{}
	for _, config := range slices.Concat(m.own[Kind{Kind: "ConfigMap"}], m.own[Kind{Kind: "Secret"}]) {
		if object := config.object(); config.Before != config.After {
			if changed[object.Namespace] == nil {
				changed[object.Namespace] = map[source]member{}
			}
			changed[object.Namespace][source{object.Kind, object.Name}] = config
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(changed)) {
		for _, w := range m.crowd(namespace, InDependents).all {
			if !w.keepsOldPods() || w.stuck != nil {
				continue
			}
			var sources []*manifest.Object
			for _, read := range w.before.readAtStart() {
				config, found := changed[namespace][read.source]
				if found && !slices.Contains(sources, config.object()) && m.differs(read, config) && !isReloaded(w, config.object()) {
					sources = append(sources, config.object())
				}
			}
			if len(sources) > 0 {
				harms = append(harms, Harm{w.After, StaleConfig{Sources: sources, Restart: m.restart(w)}})
			}
		}
	}
	return harms
}

// isReloaded reports whether a controller such as Reloader or Wave is asked to restart the workload when this object changes.
func isReloaded(w *workload, config *manifest.Object) bool {
	annotation := func(key string) string {
		own, _ := w.After.Annotation(key)
		return cmp.Or(own, w.after.Pod.Annotations[key])
	}
	const reloader = "reloader.stakater.com/"
	ofKind := strings.ToLower(config.Kind) + "." + reloader
	names := func(key string) bool {
		return slices.Contains(strings.Split(strings.ReplaceAll(annotation(key), " ", ""), ","), config.Name)
	}
	matches, _ := config.Annotation(reloader + "match")
	for key, summed := range w.after.Pod.Annotations {
		if strings.HasSuffix(key, "/checksumFrom") && slices.Contains(strings.Fields(strings.ReplaceAll(summed, ",", " ")), config.Kind+"/"+config.Namespace+"/"+config.Name) {
			return true
		}
	}
	return annotation(reloader+"auto") == "true" || annotation(ofKind+"auto") == "true" || names(ofKind+"reload") ||
		annotation(reloader+"search") == "true" && matches == "true" || annotation("wave.pusher.com/update-on-config-change") == "true"
}
