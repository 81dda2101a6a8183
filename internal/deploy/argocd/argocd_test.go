package argocd

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	pt "github.com/helm-diff2/helm-diff2/internal/simulate/simulatetest"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func service(t *testing.T, annotations string) *manifest.Object {
	return pt.Side(t, pt.Annotated(pt.NodePort, annotations)).Objects[0]
}

func TestSkipCountsOnlyByItself(t *testing.T) {
	for hooks, skipped := range map[string]bool{"Skip": true, "Skip, Never": true, "Skip, PreSync": false, "": false} {
		assert.Equal(t, skipped, IsSkipped(service(t, HookAnnotation+": '"+hooks+"'")), hooks)
	}
}

func TestSyncOptions(t *testing.T) {
	const own = SyncOptionsAnnotation + ": "
	pruning := func(options ...string) Application {
		return Application{Automated: &Automated{Prune: true}, SyncOptions: options}
	}
	for _, c := range []struct {
		Application
		annotations, want string
	}{
		{Application{}, "", "kept"},
		{pruning(), "", ""},
		{Application{Automated: &Automated{Prune: true, Enabled: new(false)}}, "", "kept"},
		{pruning(), own + "'Prune=false, Delete=false'", "kept keptOnRemoval"},
		{pruning("Prune=false"), own + "Prune=true", ""},
		{pruning(), "helm.sh/resource-policy: keep", "keptOnRemoval"},
		{pruning("ServerSideApply=true"), "", "serverSide"},
		{pruning("ServerSideApply=true"), own + "ServerSideApply=false", ""},
		{pruning("ServerSideApply=true"), own + "'Replace=true,Force=true'", "replace recreate"},
	} {
		o, got := c.Rules().Options(service(t, c.annotations)), []string{}
		for i, isSet := range []bool{o.Kept.Stays(), o.KeptOnRemoval.Stays(), o.ServerSide, o.Replace, o.OnImmutable == deploy.Recreate} {
			if isSet {
				got = append(got, []string{"kept", "keptOnRemoval", "serverSide", "replace", "recreate"}[i])
			}
		}
		assert.Equal(t, "["+c.want+"]", fmt.Sprint(got), c)
	}
	assert.Equal(t, "Replace=true,Prune=false,Delete=false", pruning().options(service(t, own+"'Prune=true,Replace=true'")).Keep.Value)
}

func TestOnlyAFinalizerCascades(t *testing.T) {
	assert.False(t, Application{Finalizers: []string{"example.com/other"}}.Rules().Cascades)
	assert.True(t, Application{Finalizers: []string{"resources-finalizer.argocd.argoproj.io/background"}}.Rules().Cascades)
}

func TestACRDIsNeitherMarkedNorPruned(t *testing.T) {
	options := Application{Automated: &Automated{Prune: true}}.options(pt.Side(t, pt.Definition).Objects[0])
	assert.Zero(t, options.Marks)
	assert.Equal(t, deploy.UntrackedCRD, options.Kept.Because)
	assert.Equal(t, options.Kept, options.KeptOnRemoval)
}

func TestOnlyAnIdThatNamesTheObjectTracksIt(t *testing.T) {
	store := Tracking{Instance: "store", Destination: "shop", Method: "annotation"}
	for id, want := range map[string]bool{"store:/Service:shop/web": true, "store:/Service:shop/b": false, "store:/Service:other/web": false, "store2:/Service:shop/web": false} {
		assert.Equal(t, want, store.tracks(service(t, TrackingAnnotation+": '"+id+"'")), id)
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
		assert.True(t, own.tracks(live), method)
		assert.False(t, other.tracks(live), method)
	}
}
