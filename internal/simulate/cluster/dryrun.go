package cluster

import (
	"cmp"
	"context"
	"net/http"

	"k8s.io/apimachinery/pkg/types"
)

// FieldManager is the name under which Helm writes.
const FieldManager = "helm"

// Write is a request that Helm would send.
type Write struct {
	// Method is POST, PUT or PATCH.
	Method    string
	PatchType types.PatchType
	Body      []byte
	// Strict refuses unknown fields, and Force takes fields from other managers.
	Strict, Force bool
	// Manager is empty for Helm's.
	Manager string
}

// DryRun asks the server what the write would leave, and for its warnings.
func (c *Client) DryRun(ctx context.Context, at Address, write Write) (map[string]any, []string, error) {
	request := at.collection(c.rest.Verb(write.Method), at.Namespace).
		Param("dryRun", "All").Param("fieldManager", cmp.Or(write.Manager, FieldManager)).Body(write.Body)
	if write.Method != http.MethodPost {
		request.Name(at.Name)
	}
	request.SetHeader("Content-Type", "application/json")
	if write.Method == http.MethodPatch {
		request.SetHeader("Content-Type", string(write.PatchType))
	}
	if write.Strict {
		request.Param("fieldValidation", "Strict")
	}
	if write.Force {
		request.Param("force", "true")
	}
	return c.sendForObject(ctx, request, at)
}
