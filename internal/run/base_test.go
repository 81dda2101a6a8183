package run

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestPullRequests(t *testing.T) {
	web, edited := listed{name: "web", template: configMap("web", "1")}, listed{name: "web", template: configMap("web", "2")}
	crds := listed{name: "crds", template: widgetCRD}
	with := func(r listed, edit func(*source.Unit)) listed { r.edit = edit; return r }
	const seesHistory = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: 'upgrade-{{ .Release.IsUpgrade }}'}\n"
	for name, c := range map[string]struct {
		before, after []listed
		want          []string
	}{
		"the same inputs":  {[]listed{web}, []listed{web}, []string{"web: upgrade unchanged skipped"}},
		"another template": {[]listed{web}, []listed{edited}, []string{"web: upgrade changed change=web"}},
		"other flags": {
			[]listed{web}, []listed{with(web, func(u *source.Unit) { u.Flags.NoHooks = true })}, []string{"web: upgrade unchanged"},
		},
		"a source that cannot tell": {
			[]listed{with(web, func(u *source.Unit) { u.Fingerprint = "" })}, []listed{with(web, func(u *source.Unit) { u.Fingerprint = "" })},
			[]string{"web: upgrade unchanged"},
		},
		"a doubt is told of what is skipped": {
			[]listed{web}, []listed{with(web, func(u *source.Unit) { u.Doubts = []side.Unchecked{{Message: "Who knows."}} })},
			[]string{"web: upgrade unchanged skipped !not-checked"},
		},
		"what is not selected has no plan": {[]listed{web}, []listed{with(edited, func(u *source.Unit) { u.Unselected = true })}, nil},
		"a new release":                    {nil, []listed{web}, []string{"web: install changed add=web"}},
		"a new release with no objects":    {nil, []listed{{name: "web"}}, []string{"web: install changed"}},
		"an uninstall":                     {[]listed{web}, []listed{{name: "web", absent: true}}, []string{"web: uninstall changed remove=web"}},
		"uninstalled already": {
			[]listed{{name: "web", absent: true}}, []listed{{name: "web", absent: true}}, []string{"web: uninstall unchanged skipped"},
		},
		"a release that leaves the list comes last": {
			[]listed{web, crds}, []listed{crds}, []string{"crds: upgrade unchanged skipped", "web: compare changed orphan=web !orphan"},
		},
		"a new name": {
			[]listed{web}, []listed{{name: "web2", chart: "web", template: configMap("web2", "1")}},
			[]string{"web2: install changed add=web2 !renamed", "web: compare changed orphan=web !orphan"},
		},
		"the new side is an upgrade of the old": {
			[]listed{{name: "web", template: seesHistory}}, []listed{{name: "web", template: seesHistory + "{{/* edited */}}"}},
			[]string{"web: upgrade changed remove=upgrade-false add=upgrade-true !renamed"},
		},
		"a head that does not render": {[]listed{web}, []listed{{name: "web", template: broken}}, []string{"web: upgrade error"}},
		"a head that cannot be read": {
			[]listed{web}, []listed{with(web, func(u *source.Unit) { u.Err = errors.New("unreadable") })}, []string{"web: upgrade error"},
		},
		"a new CRD changes what needs it, and nothing else": {
			[]listed{{name: "crds"}, {name: "app", template: widgetIfServed, needs: []int{0}}, web},
			[]listed{crds, {name: "app", template: widgetIfServed, needs: []int{0}}, web},
			[]string{"crds: upgrade changed add=widgets.example.com", "app: upgrade changed add=one !crd-pending", "web: upgrade unchanged skipped"},
		},
		"CRDs that are uninstalled may bear on any release": {
			[]listed{crds, web}, []listed{{name: "crds", absent: true}, web},
			[]string{"crds: uninstall changed remove=widgets.example.com !data-loss", "web: upgrade unchanged"},
		},
		"a chart sees the CRDs of a release that is skipped": {
			[]listed{crds, {name: "app"}}, []listed{crds, {name: "app", template: widgetIfAsked}},
			[]string{"crds: upgrade unchanged skipped", "app: upgrade changed add=one"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, batch := pullRequest(t, c.before, c.after)
			assert.Equal(t, c.want, summaries(t, p, batch, BatchOptions{}))
			var unskipped []string
			for _, line := range c.want {
				unskipped = append(unskipped, regexp.MustCompile(`(upgrade unchanged) skipped.*`).ReplaceAllString(line, "$1"))
			}
			assert.Equal(t, unskipped, summaries(t, p, batch, BatchOptions{RenderAll: true}))
		})
	}
}

func TestOnlyOutlinesThatMayDifferAreCompleted(t *testing.T) {
	releases := []listed{{name: "same"}, {name: "untold"}, {name: "edited", template: configMap("a", "1")}}
	edited := slices.Clone(releases)
	edited[2].template = configMap("a", "2")
	p, batch := pullRequest(t, releases, edited)
	inOutline := func(whole source.List) source.List {
		outlines := slices.Clone(whole.Units)
		for i := range outlines {
			outlines[i].Outline = true
		}
		outlines[1].Fingerprint = ""
		return source.List{Units: outlines, Complete: func(_ context.Context, positions []int) []source.Unit {
			assert.Equal(t, []int{1, 2}, positions)
			return whole.Units[1:]
		}}
	}
	batch.Head, *batch.Base = inOutline(batch.Head), inOutline(*batch.Base)
	assert.Equal(t, []string{"same: upgrade unchanged skipped", "untold: upgrade unchanged skipped", "edited: upgrade changed change=a"},
		summaries(t, p, batch, BatchOptions{}))
}

// synced makes a unit one whose deployer applies these manifests, and prunes.
func synced(manifests string) func(*source.Unit) {
	return func(u *source.Unit) {
		u.DeclaredBy, u.Fingerprint = kustomization(u.Name), manifests
		u.Deployer = byflux.Kustomization{Prune: true, HasTargetNamespace: true}
		u.Input = load.Input{Declared: &load.Declared{Parts: func(context.Context) ([]load.Part, error) { return []load.Part{{Manifests: manifests}}, nil }}}
	}
}

func kustomization(name string) *plan.Object {
	return &plan.Object{APIVersion: "kustomize.toolkit.fluxcd.io/v1", Kind: "Kustomization", Namespace: "shop", Name: name}
}

func TestPullRequestsOfASync(t *testing.T) {
	app := func(value string) listed { return listed{name: "app", edit: synced(configMap("app", value))} }
	gone := app("1")
	gone.absent = true
	for name, c := range map[string]struct {
		before, after []listed
		want          []string
	}{
		"the same inputs": {[]listed{app("1")}, []listed{app("1")}, []string{"app: upgrade unchanged skipped"}},
		"an edit":         {[]listed{app("1")}, []listed{app("2")}, []string{"app: upgrade changed change=app"}},
		"a deletion":      {[]listed{app("1")}, []listed{gone}, []string{"app: uninstall changed remove=app"}},
		"a new name is no rename": {
			[]listed{app("1")}, []listed{gone, {name: "app2", edit: synced(configMap("app2", "1"))}},
			[]string{"app: uninstall changed remove=app", "app2: install changed add=app2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, batch := pullRequest(t, c.before, c.after)
			assert.Equal(t, c.want, summaries(t, p, batch, BatchOptions{}))
		})
	}
}
