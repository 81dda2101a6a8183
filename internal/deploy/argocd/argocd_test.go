package argocd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func service(t *testing.T, annotations string) *manifest.Object {
	return pt.Side(t, pt.Annotated(pt.NodePort, annotations)).Objects[0]
}

func object(kind, name, annotations string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, annotations: {%s}}}", kind, name, annotations)
}

func namesOf(objects []*manifest.Object) (names []string) {
	for _, object := range objects {
		names = append(names, object.Name)
	}
	return names
}

func pruning(options ...string) Application {
	return Application{Automated: &Automated{Prune: true}, SyncOptions: options, Finalizers: []string{Finalizer}}
}

const (
	own    = SyncOptionsAnnotation + ": "
	hookOn = HookAnnotation + ": "
	waveOf = "argocd.argoproj.io/sync-wave: "
)

func TestSkipCountsOnlyByItself(t *testing.T) {
	for hooks, skipped := range map[string]bool{"Skip": true, "Skip, Never": true, "Skip, PreSync": false, "": false} {
		assert.Equal(t, skipped, IsSkipped(service(t, hookOn+"'"+hooks+"'")), hooks)
	}
}

func TestSyncOptions(t *testing.T) {
	for _, c := range []struct {
		Application
		annotations, want string
	}{
		{Application{}, "", "kept keptOnRemoval"},
		{pruning(), "", ""},
		{Application{Automated: &Automated{Prune: true, Enabled: new(false)}, Finalizers: []string{Finalizer}}, "", "kept"},
		{pruning(), own + "'Prune=false, Delete=false'", "kept keptOnRemoval"},
		{pruning("Prune=false"), own + "Prune=true", ""},
		{pruning(), "helm.sh/resource-policy: keep", "keptOnRemoval"},
		{pruning("ServerSideApply=true"), "", "serverSide"},
		{pruning("ServerSideApply=true"), own + "ServerSideApply=false", ""},
		{pruning("ServerSideApply=true"), own + "Replace=true", "replace"},
		{pruning(), own + "Force=true", "recreateIfInvalid"},
		{pruning("Replace=true"), own + "Force=true", "replace recreate"},
	} {
		object, got := service(t, c.annotations), []string{}
		write, first := c.write(&deploy.Item{Desired: object}, object, false)
		for i, isSet := range []bool{
			c.Kept(object, []*manifest.Object{object}).Stays(), c.KeptOnRemoval(object).Stays(), write.Method.ServerSide, write.Method.Replace,
			write.OnImmutable == deploy.RecreateIfInvalid, first == deploy.ForceReplace,
		} {
			if isSet {
				got = append(got, []string{"kept", "keptOnRemoval", "serverSide", "replace", "recreateIfInvalid", "recreate"}[i])
			}
		}
		assert.Equal(t, "["+c.want+"]", fmt.Sprint(got), c)
	}
	assert.Equal(t, "Replace=true,Prune=false,Delete=false", keepWith(service(t, own+"'Prune=true,Replace=true'")).Value)
}

func TestOnlyAFinalizerCascades(t *testing.T) {
	assert.False(t, Application{Finalizers: []string{"example.com/other"}}.Cascades())
	assert.True(t, Application{Finalizers: []string{Finalizer + "/background"}}.Cascades())
}

func TestACRDIsNeitherMarkedNorPruned(t *testing.T) {
	definition := pt.Side(t, pt.Definition).Objects[0]
	assert.Zero(t, Tracking{}.marks(definition))
	assert.Equal(t, deploy.UntrackedCRD, pruning().Kept(definition, nil).Because)
	assert.Equal(t, deploy.UntrackedCRD, pruning().KeptOnRemoval(definition).Because)
}

func TestOnlyAnIdThatNamesTheObjectTracksIt(t *testing.T) {
	store := Tracking{Instance: "store", Destination: "shop", Method: "annotation"}
	for id, want := range map[string]bool{"store:/Service:shop/web": true, "store:/Service:shop/b": false, "store:/Service:other/web": false, "store2:/Service:shop/web": false} {
		assert.Equal(t, want, store.Tracks(service(t, TrackingAnnotation+": '"+id+"'")), id)
	}
	namespace := pt.Side(t, "{apiVersion: v1, kind: Namespace, metadata: {name: a}}").Objects[0]
	assert.Equal(t, deploy.Marks{Annotations: map[string]string{TrackingAnnotation: "store:/Namespace:shop/a"}}, store.marks(namespace))
}

func TestWhatIsMarkedIsTracked(t *testing.T) {
	object := service(t, "")
	for _, method := range []string{"label", "annotation", "annotation+label"} {
		own := Tracking{Instance: "store", Method: method, Label: "app.kubernetes.io/instance", Installation: "one"}
		other := own
		other.Instance = "other"
		live := object.With(deploy.Item{Desired: object, Marks: own.marks(object)}.Sent(object), "")
		assert.True(t, own.Tracks(live), method)
		assert.False(t, other.Tracks(live), method)
	}
}

func TestObjectsAreArranged(t *testing.T) {
	given := pt.Side(t, object("Service", "twice", "a: first"), object("Widget", "custom", ""), object("Secret", "late", waveOf+"'1'"),
		object("Pod", "test", "helm.sh/hook: test"), object("Pod", "unknown", hookOn+"Never"),
		object("Job", "after", "helm.sh/hook: pre-install, "+hookOn+"PostSync, argocd.argoproj.io/hook-delete-policy: HookSucceeded"),
		object("Job", "before", "helm.sh/hook: 'pre-install,pre-upgrade', helm.sh/hook-weight: '5'"), object("Service", "twice", "a: last"), object("Secret", "early", "")).Objects
	arranged := Arrange(given)
	require.Equal(t, []string{"early", "twice", "after", "custom", "late", "before"}, namesOf(arranged))
	assert.Equal(t, &manifest.Hook{Events: []string{"pre-sync"}, Weight: 5, DeletePolicies: []string{"before-hook-creation"}}, arranged[5].Hook)
	assert.Equal(t, &manifest.Hook{Events: []string{"post-sync"}, DeletePolicies: []string{"hook-succeeded"}}, arranged[2].Hook)
	assert.Contains(t, arranged[1].Text, "last")
	assert.Equal(t, []string{"pre-install"}, given[5].Hook.Events)
}

func TestHooksWithoutANameGetOne(t *testing.T) {
	const nameless = "{apiVersion: batch/v1, kind: Job, metadata: {generateName: db-, annotations: {%s}}}"
	hook := fmt.Sprintf(nameless, hookOn+"PreSync")
	given := pt.Side(t, hook, hook, fmt.Sprintf(nameless, "")).Objects
	assert.Equal(t, []string{"", "db-generated", "db-generated-2"}, namesOf(Arrange(given)))
	assert.NotContains(t, given[0].Metadata(), "name")
}
