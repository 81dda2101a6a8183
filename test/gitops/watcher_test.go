package gitops

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/helm-diff2/helm-diff2/plan"
)

const (
	pollInterval = 200 * time.Millisecond
	// quiet is how long controllers that report no work must also write nothing.
	quiet    = 2 * time.Second
	patience = 5 * time.Minute
)

// object is a live one. It is never changed.
type object struct {
	*unstructured.Unstructured
	resource schema.GroupVersionResource
}

func (o object) id() string {
	return plan.Object{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}.String()
}

// text returns a field as it is printed, and "" for one that is not there.
func (o object) text(path ...string) string {
	if value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// condition returns that of a type, or an empty one.
func (o object) condition(kind string) (found metav1.Condition) {
	for _, condition := range o.conditions() {
		if condition.Type == kind {
			found = condition
		}
	}
	return found
}

func (o object) conditions() (all []metav1.Condition) {
	list, _, _ := unstructured.NestedFieldNoCopy(o.Object, "status", "conditions")
	if text, err := json.Marshal(list); err == nil {
		_ = json.Unmarshal(text, &all)
	}
	return all
}

// objects are by their id.
type objects map[string]object

func (all objects) ofKind(kinds ...string) (found []object) {
	for _, id := range slices.Sorted(maps.Keys(all)) {
		if slices.Contains(kinds, all[id].GetKind()) {
			found = append(found, all[id])
		}
	}
	return found
}

// watcher keeps a picture of the cluster, sorted by the case that each object belongs to.
type watcher struct {
	ctx       context.Context
	client    *dynamic.DynamicClient
	informers dynamicinformer.DynamicSharedInformerFactory
	cases     []testCase

	lock    sync.Mutex
	watched map[schema.GroupResource]bool
	byCase  map[string]objects
	// owners has the case of each object, which may lose the labels that told it.
	owners map[string]string
}

func watch(t *testing.T, config *rest.Config, cases []testCase) *watcher {
	config.WarningHandler = rest.NoWarnings{}
	client := dynamic.NewForConfigOrDie(config)
	w := &watcher{
		ctx: t.Context(), client: client, informers: dynamicinformer.NewDynamicSharedInformerFactory(client, 0), cases: cases,
		watched: map[schema.GroupResource]bool{}, byCase: map[string]objects{}, owners: map[string]string{},
	}
	lists, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerPreferredResources()
	require.NoError(t, err)
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"watch"}}, lists))
	require.NoError(t, err)
	for resource := range resources {
		if !slices.Contains([]string{"events", "leases", "ipaddresses", "apiservices"}, resource.Resource) {
			w.add(resource)
		}
	}
	return w
}

func (w *watcher) add(resource schema.GroupVersionResource) {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.watched[resource.GroupResource()] {
		return
	}
	w.watched[resource.GroupResource()] = true
	written := func(item any) { w.written(object{item.(*unstructured.Unstructured), resource}) }
	informer := w.informers.ForResource(resource).Informer()
	// A case may delete a CRD.
	_ = informer.SetWatchErrorHandler(func(*cache.Reflector, error) {})
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: written, UpdateFunc: func(_, item any) { written(item) },
		DeleteFunc: func(item any) {
			if missed, wasMissed := item.(cache.DeletedFinalStateUnknown); wasMissed {
				item = missed.Obj
			}
			id := object{Unstructured: item.(*unstructured.Unstructured)}.id()
			w.lock.Lock()
			defer w.lock.Unlock()
			delete(w.byCase[w.owners[id]], id)
		},
	})
	w.informers.Start(w.ctx.Done())
}

func (w *watcher) written(o object) {
	if o.GetKind() == "CustomResourceDefinition" && o.condition("Established").Status == metav1.ConditionTrue {
		versions, _, _ := unstructured.NestedStringSlice(o.Object, "status", "storedVersions")
		w.add(schema.GroupVersionResource{Group: o.text("spec", "group"), Version: versions[0], Resource: o.text("spec", "names", "plural")})
	}
	w.lock.Lock()
	if w.owners[o.id()] == "" {
		w.owners[o.id()] = w.ownerOf(o)
	}
	owner := w.owners[o.id()]
	if w.byCase[owner] == nil {
		w.byCase[owner] = objects{}
	}
	w.byCase[owner][o.id()] = o
	w.lock.Unlock()
	if status := missingStatus(o); status != nil {
		// It fails if the object has changed or gone, and that brings another event.
		_ = w.patch(o, map[string]any{"metadata": map[string]any{"resourceVersion": o.GetResourceVersion()}, "status": status}, "status")
	}
}

// ownerOf returns the case whose name starts that of the object's namespace, of its deployer, or its own. A CRD may
// have none of these, and belongs to the case that names it.
func (w *watcher) ownerOf(o object) (owner string) {
	if len(w.cases) == 1 {
		return w.cases[0].name
	}
	application, _, _ := strings.Cut(o.GetAnnotations()[trackingID], ":")
	for _, clue := range []string{
		o.GetNamespace(), o.GetLabels()["kustomize.toolkit.fluxcd.io/namespace"], o.GetLabels()["helm.toolkit.fluxcd.io/namespace"], application, o.GetName(),
	} {
		for _, c := range w.cases {
			if strings.HasPrefix(clue+"-", c.name+"-") && len(c.name) > len(owner) {
				owner = c.name
			}
		}
		if owner != "" {
			return owner
		}
	}
	for _, c := range w.cases {
		if o.GetKind() == "CustomResourceDefinition" && c.mentions(o.GetName()) {
			return c.name
		}
	}
	return ""
}

func (w *watcher) objectsOf(c testCase) objects {
	w.lock.Lock()
	defer w.lock.Unlock()
	return maps.Clone(w.byCase[c.name])
}

func (w *watcher) patch(o object, patch map[string]any, subresources ...string) error {
	text, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	options := metav1.PatchOptions{FieldManager: "oracle"}
	_, err = w.client.Resource(o.resource).Namespace(o.GetNamespace()).Patch(w.ctx, o.GetName(), types.MergePatchType, text, options, subresources...)
	return err
}

// annotate is how both deployers are asked to look now, and not at their next interval.
func (w *watcher) annotate(t *testing.T, all []object, key, value string) {
	for _, o := range all {
		if err := w.patch(o, map[string]any{"metadata": map[string]any{"annotations": map[string]any{key: value}}}); !apierrors.IsNotFound(err) {
			require.NoError(t, err)
		}
	}
}

// settle returns the case's objects once they stay as they are, and busy names nothing that is being worked on.
func (w *watcher) settle(t *testing.T, c testCase, busy func(objects) string) objects {
	last, start, moved := w.objectsOf(c), time.Now(), time.Now()
	for {
		time.Sleep(pollInterval)
		now := w.objectsOf(c)
		work := busy(now)
		if work != "" || differ(last, now) {
			last, moved = now, time.Now()
		}
		if time.Since(moved) > quiet {
			return now
		}
		require.Less(t, time.Since(start), patience, "the controllers do not come to rest: %s", work)
	}
}

// rounds calls one until a call changes nothing. Each stands for an interval that passes, at whose end a controller
// tries again what had failed.
func (w *watcher) rounds(c testCase, one func() objects) {
	const most = 4
	for range most {
		if before := w.objectsOf(c); !differ(before, one()) {
			return
		}
	}
}

// missingStatus returns the status that a workload or a claim would get from a healthy cluster, if it lacks that.
func missingStatus(o object) map[string]any {
	isCurrent := o.text("status", "observedGeneration") == o.text("metadata", "generation")
	replicas, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
	ready := map[string]any{
		"observedGeneration": o.GetGeneration(), "replicas": replicas, "readyReplicas": replicas, "updatedReplicas": replicas, "availableReplicas": replicas,
	}
	met := func(kind, reason string) map[string]any {
		return map[string]any{"type": kind, "status": "True", "reason": reason}
	}
	switch kind := o.GetKind(); {
	case kind == "Deployment" && !isCurrent:
		ready["conditions"] = []any{met("Available", "MinimumReplicasAvailable"), met("Progressing", "NewReplicaSetAvailable")}
		return ready
	case kind == "StatefulSet" && !isCurrent:
		ready["currentReplicas"], ready["currentRevision"], ready["updateRevision"] = replicas, "1", "1"
		return ready
	case kind == "DaemonSet" && !isCurrent:
		return map[string]any{"observedGeneration": o.GetGeneration()}
	case kind == "Job" && o.text("status", "completionTime") == "":
		return map[string]any{
			"startTime": metav1.Now(), "completionTime": metav1.Now(), "succeeded": 1,
			"conditions": []any{met("SuccessCriteriaMet", "CompletionsReached"), met("Complete", "CompletionsReached")},
		}
	case kind == "PersistentVolumeClaim" && o.text("status", "phase") == "Pending":
		return map[string]any{"phase": "Bound"}
	}
	return nil
}
