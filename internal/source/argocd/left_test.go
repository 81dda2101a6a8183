package argocd

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// liveObjects is a cluster. A nil one forbids every list.
type liveObjects []*manifest.Object

func (liveObjects) Get(context.Context, string, string, string, string) (map[string]any, error) {
	return nil, nil
}

func (l liveObjects) List(_ context.Context, _, kind, _, _ string) (all []map[string]any, _ error) {
	if l == nil {
		return nil, apierrors.NewForbidden(schema.GroupResource{}, "", nil)
	}
	for _, object := range l {
		if object.Kind == kind {
			all = append(all, object.Fields())
		}
	}
	return all, nil
}

func TestWhatOnlyTheClusterHasLeaves(t *testing.T) {
	live := func(kind, name, metadata string) string {
		return strings.Replace(declare(kind, name, "spec: {syncPolicy: {applicationsSync: create-update}}"), "namespace: argocd", "namespace: argocd, "+metadata, 1)
	}
	madeBy := func(set string) string {
		return "finalizers: [" + byargocd.Finalizer + "], ownerReferences: [{kind: ApplicationSet, name: " + set + "}]"
	}
	deployed := func(kind, name, by, more string) string {
		return live(kind, name, "finalizers: ["+byargocd.Finalizer+"], annotations: {"+byargocd.TrackingAnnotation+": '"+by+":argoproj.io/"+kind+":argocd/"+name+"', "+more+"}")
	}
	cluster := liveObjects(parsed(t, live("Application", "stays", madeBy("set"))+live("Application", "dropped", madeBy("set"))+
		live("Application", "foreign", madeBy("other"))+deployed("Application", "pruned", "root", "")+deployed("Application", "hidden", "root", "")+
		deployed("Application", "kept", "root", byargocd.SyncOptionsAnnotation+": Prune=false")+
		deployed("ApplicationSet", "below", "pruned", "")+live("Application", "deepest", madeBy("below"))))
	render := func(context.Context, gitops.Entry) ([]*manifest.Object, error) {
		return parsed(t, app("hidden", "path: x")), nil
	}

	const list, prunes = "generators: [{list: {elements: [{a: stays}]}}]", "  syncPolicy: {automated: {prune: true}}"
	for _, c := range []struct{ set, root, want string }{
		{list, "", "dropped"},
		{list, prunes, "dropped pruned deepest"},
		{list + ", syncPolicy: {applicationsSync: create-update}", "", ""},
		{"generators: [{pullRequest: {}}]", "", ""},
	} {
		set("{{a}}", c.set).with(files{"apps/top.yaml": app("root", "path: teams/c") + c.root}).write(t)
		all, err := readHere(t, gitops.Reader{Live: cluster, Render: render})
		require.NoError(t, err)
		var absent []string
		for _, entry := range all {
			if entry.Absent && entry.Application.Cascades() {
				absent = append(absent, entry.Name)
			}
		}
		assert.Equal(t, c.want, strings.Join(absent, " "), c)
	}

	set("{{a}}", list).write(t)
	all, err := readHere(t, gitops.Reader{Live: liveObjects(nil)})
	require.NoError(t, err)
	assert.Contains(t, all[0].Unchecked[0].Message, "may not list")
}

func TestWhatLeavesTheRepositoryAndIsKeptGoesOnSyncing(t *testing.T) {
	const prunes = "  syncPolicy: {automated: {prune: true, allowEmpty: true}}"
	child := strings.Replace(app("child", "path: x"), "namespace: argocd", "namespace: argocd, finalizers: ["+byargocd.Finalizer+"]", 1)
	for _, c := range []struct{ policy, folder, want string }{{"", "x", "syncs"}, {"", "moved", "orphans"}, {prunes, "x", "deletes"}} {
		after := files{"apps/a.yaml": app("root", "path: children") + c.policy, "children/a.yaml": "", c.folder + "/a.yaml": ""}
		after.with(files{"children/a.yaml": child, "x/a.yaml": ""}).write(t)
		base, err := readHere(t, gitops.Reader{})
		require.NoError(t, err)
		after.write(t)
		head, err := readHere(t, gitops.Reader{
			Base:   func() []gitops.Entry { return base },
			Render: func(context.Context, gitops.Entry) ([]*manifest.Object, error) { return nil, nil },
		})
		require.NoError(t, err)
		require.Len(t, head, 2)
		got := map[string]bool{"syncs": head[1].Parts != nil, "orphans": head[1].Absent && !head[1].Application.Cascades(), "deletes": head[1].Absent && head[1].Application.Cascades()}
		assert.True(t, got[c.want], "%s: %v", c.want, got)
	}
}
