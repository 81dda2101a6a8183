package cluster

import (
	"context"
	"encoding/json"
	"net/http"

	authorization "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Access is a request as an authorizer sees it. With no Name, it is about any object.
type Access struct {
	Verb            string
	Resource        schema.GroupResource
	Namespace, Name string
}

// Allows asks whether these credentials may make the request. Everybody may ask that, and nothing is stored.
func (c *Client) Allows(ctx context.Context, access Access) (bool, error) {
	version := authorization.SchemeGroupVersion
	body, err := json.Marshal(authorization.SelfSubjectAccessReview{
		TypeMeta: metav1.TypeMeta{APIVersion: version.String(), Kind: "SelfSubjectAccessReview"},
		Spec: authorization.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorization.ResourceAttributes{
			Verb: access.Verb, Group: access.Resource.Group, Resource: access.Resource.Resource, Namespace: access.Namespace, Name: access.Name,
		}},
	})
	if err != nil {
		return false, err
	}
	reviews := Address{Resource: Resource{GroupVersionResource: version.WithResource("selfsubjectaccessreviews")}}
	review, _, err := c.DryRun(ctx, reviews, Write{Method: http.MethodPost, Body: body})
	return fieldpath.Get[bool](review, "status", "allowed"), err
}

// User returns the name under which the cluster knows these credentials. It is empty if the cluster does not
// tell, as before Kubernetes 1.28.
func (c *Client) User(ctx context.Context) string {
	reviews := schema.GroupVersionResource{Group: "authentication.k8s.io", Version: "v1", Resource: "selfsubjectreviews"}
	body := `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview"}`
	review, _, _ := c.DryRun(ctx, Address{Resource: Resource{GroupVersionResource: reviews}}, Write{Method: http.MethodPost, Body: []byte(body)})
	return fieldpath.Get[string](review, "status", "userInfo", "username")
}
