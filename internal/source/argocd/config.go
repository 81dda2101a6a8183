package argocd

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// setting names an AppProject or argocd-cm of the Argo CD in one cluster.
type setting struct{ cluster, kind, name string }

// declaredOnce returns what the repository says of it. Of several that differ, it is not known which counts.
func (s *settings) declaredOnce(which setting) map[string]any {
	all := s.declared[which]
	if len(all) == 0 || slices.ContainsFunc(all, func(other map[string]any) bool { return digest(other) != digest(all[0]) }) {
		return nil
	}
	return all[0]
}

// project returns that of an Application: the repository's, or else the cluster's. It is nil if neither tells.
func (s *settings) project(ctx context.Context, live gitops.Live, n *node) *byargocd.Project {
	project := &byargocd.Project{Name: n.app.projectName()}
	which := setting{n.cluster, "AppProject", project.Name}
	spec := s.declaredOnce(which)
	if home := s.home(ctx, live, n.app.Metadata.Namespace); spec == nil && n.cluster == "" && live != nil {
		found, err := s.liveProjects.Get([2]string{home, project.Name}, func() (map[string]any, error) {
			return live.Get(ctx, apiVersion, which.kind, home, project.Name)
		})
		// Argo CD makes the default project itself. Without argocd-cm it may be elsewhere, or yet to be installed.
		isSure := err == nil && project.Name != "default" && s.declared[which] == nil && s.config(ctx, live, home) != nil
		if project.Missing = found == nil && isSure; project.Missing {
			return project
		}
		spec = fieldpath.Get[map[string]any](found, "spec")
	}
	if spec == nil || decode(spec, project) != nil {
		return nil
	}
	return project
}

// configMap is the data of argocd-cm. It is nil where that is not known.
type configMap map[string]any

// configFor returns that of the Argo CD which syncs an Application: the live one, with what the repository puts over it.
func (s *settings) configFor(ctx context.Context, live gitops.Live, n *node) configMap {
	declared := s.declaredOnce(setting{n.cluster, "ConfigMap", settingsName})
	found := s.config(ctx, live, s.home(ctx, live, n.app.Metadata.Namespace))
	if found == nil || n.cluster != "" {
		return declared
	}
	config := configMap{}
	maps.Copy(config, fieldpath.Get[map[string]any](found, "data"))
	maps.Copy(config, declared)
	return config
}

// read leaves out what does not parse.
func (c configMap) read(key string, into any) {
	text, _ := c[key].(string)
	_ = yaml.Unmarshal([]byte(text), into)
}

func (c configMap) filter() byargocd.Filter {
	filter := byargocd.Filter{Known: c != nil}
	c.read("resource.exclusions", &filter.Exclusions)
	c.read("resource.inclusions", &filter.Inclusions)
	return filter
}

func (c configMap) ignoreDifferences() (all []byargocd.IgnoreDifferences) {
	for _, key := range slices.Sorted(maps.Keys(c)) {
		kinds, found := strings.CutPrefix(key, "resource.customizations.ignoreDifferences.")
		if !found {
			continue
		}
		var ignore byargocd.IgnoreDifferences
		c.read(key, &ignore)
		if ignore.Group, ignore.Kind, found = strings.Cut(kinds, "_"); kinds == "all" {
			ignore.Group, ignore.Kind = "*", "*"
		} else if !found {
			ignore.Group, ignore.Kind = "", kinds
		}
		all = append(all, ignore)
	}
	return all
}

// buildOptions returns the flags that any version of kustomize is given.
func (c configMap) buildOptions() (options string, isKnown bool) {
	for _, key := range slices.Sorted(maps.Keys(c)) {
		if text, _ := c[key].(string); strings.HasPrefix(key, "kustomize.buildOptions") {
			options += " " + text
		}
	}
	return options, c != nil
}
