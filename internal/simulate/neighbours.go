package simulate

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// reader reads the neighbours from an API server, each once. It keeps the first error that is not about rights, or about a
// dead conversion webhook, which keeps everyone from reading a kind.
type reader struct {
	client  Server
	api     *cluster.API
	objects memo.Map[key, map[string]any]
	lists   memo.Map[key, []map[string]any]
	err     error
}

func (r *reader) get(ctx context.Context, k key) (map[string]any, answer) {
	object, err := r.objects.Get(k, func() (map[string]any, error) {
		resource, served := r.api.AnyVersion(k.group, k.kind.name)
		if !served || k.name == "" {
			return nil, nil
		}
		return r.client.Get(ctx, cluster.Address{Resource: resource, Namespace: k.namespace, Name: k.name})
	})
	return object, r.answer(k.kind, err)
}

func (r *reader) list(ctx context.Context, of kind, namespace string) ([]map[string]any, answer) {
	objects, err := r.lists.Get(key{kind: of, namespace: namespace}, func() ([]map[string]any, error) {
		resource, served := r.api.AnyVersion(of.group, of.name)
		if !served {
			return nil, nil
		}
		return r.client.List(ctx, resource, namespace, cluster.Query{})
	})
	return objects, r.answer(of, err)
}

func (r *reader) definition(ctx context.Context, t *trial) (*crd.Definition, answer) {
	k := definitionKey(t.At.Resource)
	live, answer := r.get(ctx, k)
	if live == nil {
		return nil, answer
	}
	return &crd.Definition{Object: (&manifest.Object{Name: k.name}).With(live, "")}, answer
}

func (r *reader) answer(of kind, err error) answer {
	if err == nil {
		return answered
	}
	if !apierrors.IsForbidden(err) && !conversionFails(err) && r.err == nil {
		r.err = fmt.Errorf("cannot read the %s objects that bear on the release: %w", of.name, err)
	}
	return denied
}

// oldSide has the manifest of the old side for the neighbours.
type oldSide struct {
	objects Effects
	// definitions are the CRDs that are taken to be in force.
	definitions crd.Set
	// unsure is its answer where it may not have all.
	unsure answer
}

func newOldSide(script deploy.Script, definitions crd.Set, unsure answer) *oldSide {
	old := &oldSide{definitions: definitions, unsure: unsure}
	for _, item := range script.Items {
		if item.Stored != nil && item.Managed() && script.Old != deploy.OldNotDeployed {
			old.objects.add(&effect{written: item.Stored, after: item.Stored})
		}
	}
	return old
}

func (o *oldSide) get(_ context.Context, k key) (map[string]any, answer) {
	if stored := o.objects.last[k]; stored != nil {
		return merge.Placed(stored.after), o.unsure
	}
	return nil, o.unsure
}

func (o *oldSide) list(_ context.Context, of kind, namespace string) (objects []map[string]any, _ answer) {
	for _, stored := range o.objects.byKind[of] {
		if namespace == "" || stored.written.Namespace == namespace {
			objects = append(objects, merge.Placed(stored.after))
		}
	}
	return objects, o.unsure
}

func (o *oldSide) definition(_ context.Context, t *trial) (*crd.Definition, answer) {
	return o.definitions.Serving(t.Object()), o.unsure
}
