// Package simulatetest runs scripts against a cluster in memory, for the tests of the stages.
package simulatetest

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// API serves some built-in kinds, some well-known custom ones, and the custom kind Gadget of example.com/v1.
func API() *cluster.API {
	var lists []*metav1.APIResourceList
	// A kind that ends in "!" is cluster-scoped.
	for apiVersion, kinds := range map[string]string{
		"v1":                              "ConfigMap Secret Service Pod PersistentVolumeClaim ResourceQuota LimitRange ServiceAccount Namespace! PersistentVolume! Node!",
		"apps/v1":                         "Deployment StatefulSet DaemonSet",
		"autoscaling/v2":                  "HorizontalPodAutoscaler",
		"policy/v1":                       "PodDisruptionBudget",
		"gateway.networking.k8s.io/v1":    "HTTPRoute",
		"monitoring.coreos.com/v1":        "ServiceMonitor PodMonitor",
		"batch/v1":                        "Job CronJob",
		"discovery.k8s.io/v1":             "EndpointSlice",
		"networking.k8s.io/v1":            "Ingress",
		"storage.k8s.io/v1":               "StorageClass!",
		"rbac.authorization.k8s.io/v1":    "Role RoleBinding ClusterRole! ClusterRoleBinding!",
		"admissionregistration.k8s.io/v1": "ValidatingWebhookConfiguration! MutatingWebhookConfiguration! ValidatingAdmissionPolicy! ValidatingAdmissionPolicyBinding!",
		"apiextensions.k8s.io/v1":         "CustomResourceDefinition!",
		"example.com/v1":                  "Gadget",
	} {
		list := &metav1.APIResourceList{GroupVersion: apiVersion}
		for kind := range strings.FieldsSeq(kinds) {
			kind, clusterScoped := strings.CutSuffix(kind, "!")
			list.APIResources = append(list.APIResources, metav1.APIResource{Name: resourceOf(kind), Kind: kind, Namespaced: !clusterScoped})
		}
		lists = append(lists, list)
	}
	return cluster.NewAPI(version.Info{GitVersion: "v1.34.0", Major: "1", Minor: "34"}, nil, lists)
}

func resourceOf(kind string) string {
	guessed, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return guessed.Resource
}

// fake has no validation, no defaults and no admission but the scenario's answers.
type fake struct {
	Scenario
	objects []*manifest.Object
}

func (fake) API() (*cluster.API, error) { return API(), nil }

func (fake) User(context.Context) string { return "deployer" }

func (fake) Types(context.Context, cluster.Resource) (managedfields.TypeConverter, error) {
	return managedfields.NewDeducedTypeConverter(), nil
}

func (f fake) Allows(_ context.Context, access cluster.Access) (bool, error) {
	return f.authorize(access.Verb, access.Resource) == nil, nil
}

func (f fake) authorize(verb string, resource schema.GroupResource) error {
	if slices.Contains(f.Denied, verb+" "+resource.Resource) {
		return apierrors.NewForbidden(resource, "", errors.New("cannot "+verb+" resource"))
	}
	return nil
}

func (f fake) List(_ context.Context, resource cluster.Resource, namespace string, _ cluster.Query) ([]map[string]any, error) {
	if err := f.authorize("list", resource.GroupResource()); err != nil {
		return nil, err
	}
	var found []map[string]any
	for _, object := range f.objects {
		if resourceOf(object.Kind) == resource.Resource && (namespace == "" || namespace == object.Namespace) {
			found = append(found, merge.Placed(object))
		}
	}
	return found, nil
}

func (f fake) find(resource, namespace, name string) *manifest.Object {
	for _, object := range f.objects {
		if resourceOf(object.Kind) == resource && object.Namespace == namespace && object.Name == name {
			return object
		}
	}
	return nil
}

func (f fake) Get(_ context.Context, at cluster.Address) (map[string]any, error) {
	if err := f.authorize("get", at.GroupResource()); err != nil {
		return nil, err
	}
	if err := f.ReadErrors[at.Name]; err != nil {
		return nil, err
	}
	return merge.Placed(f.find(at.Resource.Resource, at.Namespace, at.Name)), nil
}

func (f fake) GetMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	object, err := f.Get(ctx, at)
	if object == nil {
		return nil, err
	}
	return map[string]any{"metadata": object["metadata"]}, nil
}

func (f fake) DryRun(_ context.Context, at cluster.Address, write cluster.Write) (map[string]any, []string, error) {
	verb := map[string]string{http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch"}[write.Method]
	if err := f.authorize(verb, at.GroupResource()); err != nil {
		return nil, nil, err
	}
	live, body := f.find(at.Resource.Resource, at.Namespace, at.Name), write.Body
	var err error
	switch {
	case at.Namespaced && f.find("namespaces", "", at.Namespace) == nil:
		err = apierrors.NewNotFound(schema.GroupResource{Resource: "namespaces"}, at.Namespace)
	case f.Refusals[at.Name] != nil:
		err = f.Refusals[at.Name]
	case write.Method == http.MethodPost && live != nil:
		err = apierrors.NewAlreadyExists(at.GroupResource(), at.Name)
	case write.Method == http.MethodPatch && live != nil:
		body, err = patch(live, write)
	}
	var after map[string]any
	if err == nil {
		err = kjson.Unmarshal(body, &after)
	}
	return after, f.Warnings[at.Name], err
}

func patch(live *manifest.Object, write cluster.Write) ([]byte, error) {
	original, err := json.Marshal(merge.Placed(live))
	if err != nil {
		return nil, err
	}
	typed, unknown := scheme.Scheme.New(schema.FromAPIVersionAndKind(live.APIVersion, live.Kind))
	if write.PatchType == types.StrategicMergePatchType && unknown == nil {
		return strategicpatch.StrategicMergePatch(original, write.Body, typed)
	}
	return jsonpatch.MergePatch(original, write.Body)
}
