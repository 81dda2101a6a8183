package side

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Loaded is a Spec with its chart read and its values merged.
type Loaded struct {
	Spec
	// Chart is nil for a Sync.
	Chart  *helm.Chart
	Merged map[string]any
	Sync   *Sync

	// PostRender, if it is set, rewrites the manifest in this process, and the hooks too with PostRendersHooks.
	PostRender       func(stream string) (string, error)
	PostRendersHooks bool
	// Unchecked and Resolved are passed on to the side.
	Unchecked []Unchecked
	Resolved  []string
}

// Ready reports whether there is anything to render.
func (l Loaded) Ready() bool { return l.Chart != nil || l.Sync != nil }

// charts returns itself, or those of its parts that are charts.
func (l Loaded) charts() (charts []Loaded) {
	if l.Chart != nil {
		return []Loaded{l}
	}
	if l.Sync == nil {
		return nil
	}
	for _, part := range l.Sync.Parts {
		if part.Chart != nil {
			charts = append(charts, *part.Chart)
		}
	}
	return charts
}

// ProbedGroups returns the API groups that its charts ask the cluster for.
func (l Loaded) ProbedGroups() (groups []string) {
	for _, one := range l.charts() {
		groups = append(groups, one.Chart.ProbedGroups()...)
	}
	return groups
}

// EveryCRD returns what can be read of the crds/ of its charts and of all their subcharts, without rendering them.
func (l Loaded) EveryCRD(env Env) (objects []*manifest.Object) {
	for _, one := range l.charts() {
		// Render tells of a broken file.
		found, _ := env.parse(streams{manifest: helm.Stream(one.Chart.EveryCRD()), valid: true}, nil)
		objects = append(objects, found...)
	}
	return objects
}

// postRendered returns the streams as the deployer's own post-renderers leave them.
func (l Loaded) postRendered(text streams) (_ streams, err error) {
	if l.PostRender == nil {
		return text, nil
	}
	rewrite := func(stream string) string {
		if err == nil && strings.TrimSpace(stream) != "" {
			stream, err = l.PostRender(stream)
		}
		return stream
	}
	if text.manifest = rewrite(text.manifest); l.PostRendersHooks {
		text.hooks = rewrite(text.hooks)
	}
	return text, err
}
