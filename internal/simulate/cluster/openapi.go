package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Types returns the server's own account of how the resource's lists and maps merge. Each API version
// is fetched once. client-go's openapi3 client cannot be cancelled, and fetches an index before each.
func (c *Client) Types(ctx context.Context, resource Resource) (managedfields.TypeConverter, error) {
	return c.schemas.Get(ctx, resource.GroupVersion(), func() (managedfields.TypeConverter, error) {
		var document struct {
			Components struct {
				Schemas map[string]*spec.Schema `json:"schemas"`
			} `json:"components"`
		}
		_, err := c.send(ctx, c.rest.Get().AbsPath("/openapi/v3", resource.prefix()), &document)
		if apierrors.IsNotFound(err) {
			// Without a schema, the server too merges maps and replaces lists.
			return managedfields.NewDeducedTypeConverter(), nil
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the schema of %s: %w", resource.GroupVersion(), err)
		}
		if document.Components.Schemas == nil {
			return nil, fmt.Errorf("cannot read the schema of %s: the reply is not an OpenAPI document", resource.GroupVersion())
		}
		return managedfields.NewTypeConverter(document.Components.Schemas, true)
	})
}
