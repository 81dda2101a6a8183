package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// schemas compiles those of CRDs, each once.
type schemas struct {
	compiled memo.Map[schemaKey, *crd.Schema]
}

// schemaKey tells a schema that is coming or deployed by its manifest, and a live one by its name.
type schemaKey struct {
	written          *manifest.Object
	name, apiVersion string
}

// of returns nil for a schema that cannot be used.
func (s *schemas) of(v view, definition *crd.Definition, apiVersion string) *crd.Schema {
	k := schemaKey{name: definition.Object.Name, apiVersion: apiVersion}
	if definition.Object.Text != "" {
		k.written = definition.Object
	}
	schema, err := s.compiled.Get(k, func() (*crd.Schema, error) { return definition.Schema(apiVersion, int(v.cluster.kubernetes())) })
	if err != nil {
		return nil
	}
	return schema
}

// inForce returns those of which one will judge the item's object: the cluster's, the one that comes first,
// or both while they race. The facts say why there is none for a custom kind.
func (s *schemas) inForce(ctx context.Context, v view, t *trial) (inForce []*crd.Schema, gaps []Fact) {
	object := t.Object()
	if admission.BuiltIn(object.APIVersion, object.Kind) || t.Serving == Late || t.Serving == Unknown {
		return nil, nil
	}
	if !replacedInTime(v, t) {
		switch held, answer := v.neighbours.definition(ctx, t); {
		case held != nil:
			inForce = append(inForce, s.of(v, held, object.APIVersion))
		case answer == denied:
			return nil, []Fact{Gap{Kind: CRDUnreadable}}
		case answer == answered:
			return nil, []Fact{Gap{Kind: ExtensionServerNotAsked}}
		}
	}
	if t.Definition != nil {
		inForce = append(inForce, s.of(v, t.Definition, object.APIVersion))
	}
	if slices.Contains(inForce, nil) {
		return nil, []Fact{Gap{Kind: SchemaUnusable}}
	}
	return inForce, nil
}

// replacedInTime reports whether the CRD that comes first is the only one that the object can meet.
func replacedInTime(v view, t *trial) bool {
	if t.Definition == nil {
		return false
	}
	written := v.last(keyOf(t.Definition.Object))
	return t.Serving == Pending || written != nil && v.settled(written)
}
