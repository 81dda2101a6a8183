package cluster

import (
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
)

const metadataOnly = "application/json;as=%s;g=meta.k8s.io;v=v1,application/json"

// Address is where one object is, or would be.
type Address struct {
	Resource
	Namespace, Name string
}

// NamespaceAddress returns the address of a namespace itself.
func NamespaceAddress(name string) Address {
	namespaces := Core("namespaces")
	namespaces.Namespaced = false
	return Address{Resource: namespaces, Name: name}
}

func (r Resource) prefix() string {
	if r.Group == "" {
		return "/api/" + r.Version
	}
	return "/apis/" + r.Group + "/" + r.Version
}

func (r Resource) collection(request *rest.Request, namespace string) *rest.Request {
	return request.AbsPath(r.prefix()).NamespaceIfScoped(namespace, r.Namespaced && namespace != "").Resource(r.Resource)
}

// Get returns the live object, or nil if the API server says that there is none.
func (c *Client) Get(ctx context.Context, at Address) (map[string]any, error) {
	return c.get(ctx, at, "application/json")
}

// GetMetadata is Get for when the object's metadata is enough.
func (c *Client) GetMetadata(ctx context.Context, at Address) (map[string]any, error) {
	return c.get(ctx, at, fmt.Sprintf(metadataOnly, "PartialObjectMetadata"))
}

func (c *Client) get(ctx context.Context, at Address, accept string) (map[string]any, error) {
	request := at.collection(c.rest.Get(), at.Namespace).Name(at.Name).SetHeader("Accept", accept)
	object, _, err := c.sendForObject(ctx, request, at)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// Query narrows a list.
type Query struct {
	Labels       string
	Limit        int
	MetadataOnly bool
}

// List returns the objects of a namespace, or of all namespaces if it is empty.
func (c *Client) List(ctx context.Context, resource Resource, namespace string, query Query) ([]map[string]any, error) {
	request := resource.collection(c.rest.Get(), namespace)
	if query.Labels != "" {
		request.Param("labelSelector", query.Labels)
	}
	if query.Limit > 0 {
		request.Param("limit", strconv.Itoa(query.Limit))
	}
	if query.MetadataOnly {
		request.SetHeader("Accept", fmt.Sprintf(metadataOnly, "PartialObjectMetadataList"))
	}
	var list struct {
		Kind  string           `json:"kind"`
		Items []map[string]any `json:"items"`
	}
	_, err := c.send(ctx, request, &list)
	if err == nil && list.Kind == "" {
		err = fmt.Errorf("the reply for %s is not a list", resource.Resource)
	}
	return list.Items, err
}

// ListNamed returns, as its Go type, the list that holds the built-in object of this name, or nothing.
// It is for an object of packed data, which JSON would only make larger and packing hardly smaller.
func (c *Client) ListNamed(ctx context.Context, at Address) (runtime.Object, error) {
	request := at.collection(c.rest.Get(), at.Namespace).Param("fieldSelector", "metadata.name="+at.Name).
		SetHeader("Accept", runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON).SetHeader("Accept-Encoding", "identity")
	reply, err := c.do(ctx, request)
	if err != nil {
		return nil, err
	}
	list, err := reply.Get()
	if err != nil {
		// The decoder's message may quote the reply.
		return nil, fmt.Errorf("the reply for %s is not a list", at.Resource.Resource)
	}
	return list, nil
}
