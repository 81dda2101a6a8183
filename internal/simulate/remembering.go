package simulate

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Remembering returns a server that sends each request once, so that a rehearsal spares the run that follows it the waiting.
func Remembering(server Server) Server { return &remembering{Server: server} }

type remembering struct {
	Server
	replies memo.RetryMap[string, remembered]
}

type remembered struct {
	objects  []map[string]any
	warnings []string
	allowed  bool
	err      error
}

// once keeps a refusal too, but not the error of a caller that has given up. Each caller gets objects of its own.
func (r *remembering) once(ctx context.Context, request []any, send func() remembered) remembered {
	reply, err := r.replies.Get(ctx, fmt.Sprintf("%#v", request), func() (remembered, error) { return send(), context.Cause(ctx) })
	if err != nil {
		return remembered{objects: []map[string]any{nil}, err: err}
	}
	reply.objects, reply.warnings = slices.Clone(reply.objects), slices.Clone(reply.warnings)
	for i, object := range reply.objects {
		reply.objects[i] = runtime.DeepCopyJSON(object)
	}
	return reply
}

func oneObject(object map[string]any, err error) remembered {
	return remembered{objects: []map[string]any{object}, err: err}
}

func (r *remembering) Get(ctx context.Context, at cluster.Address) (map[string]any, error) {
	reply := r.once(ctx, []any{"get", at}, func() remembered { return oneObject(r.Server.Get(ctx, at)) })
	return reply.objects[0], reply.err
}

func (r *remembering) GetMetadata(ctx context.Context, at cluster.Address) (map[string]any, error) {
	reply := r.once(ctx, []any{"metadata", at}, func() remembered { return oneObject(r.Server.GetMetadata(ctx, at)) })
	return reply.objects[0], reply.err
}

func (r *remembering) DryRun(ctx context.Context, at cluster.Address, write cluster.Write) (map[string]any, []string, error) {
	options := write
	options.Body = nil
	reply := r.once(ctx, []any{at, options, string(write.Body)}, func() remembered {
		object, warnings, err := r.Server.DryRun(ctx, at, write)
		return remembered{objects: []map[string]any{object}, warnings: warnings, err: err}
	})
	return reply.objects[0], reply.warnings, reply.err
}

func (r *remembering) List(ctx context.Context, resource cluster.Resource, namespace string, query cluster.Query) ([]map[string]any, error) {
	reply := r.once(ctx, []any{resource, namespace, query}, func() remembered {
		objects, err := r.Server.List(ctx, resource, namespace, query)
		return remembered{objects: objects, err: err}
	})
	if reply.err != nil {
		return nil, reply.err
	}
	return reply.objects, nil
}

func (r *remembering) Allows(ctx context.Context, access cluster.Access) (bool, error) {
	reply := r.once(ctx, []any{access}, func() remembered {
		allowed, err := r.Server.Allows(ctx, access)
		return remembered{allowed: allowed, err: err}
	})
	return reply.allowed, reply.err
}
