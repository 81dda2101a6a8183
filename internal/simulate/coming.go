package simulate

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// comingDefinitions are the CRDs that may be written before the custom resources of the release.
type comingDefinitions struct {
	predictor
	set     crd.Set
	differs memo.Map[*manifest.Object, bool]
}

func (p predictor) comingDefinitions(steps []Step) *comingDefinitions {
	coming := &comingDefinitions{predictor: p, set: slices.Clone(p.around.Pending)}
	for _, step := range steps {
		if step.Desired == nil || step.phase() > withManifest {
			continue
		}
		if step.Stored == nil || step.Stored.Text != step.Desired.Text {
			coming.set = append(coming.set, ownDefinition(step)...)
		}
	}
	return coming
}

// replacing returns the definition that will replace the cluster's before Helm writes the object, or nil.
func (c *comingDefinitions) replacing(ctx context.Context, object *manifest.Object) (*crd.Definition, error) {
	definition := c.set.Serving(object)
	if definition == nil {
		return nil, nil
	}
	differs, err := c.differs.Get(definition.Object, func() (bool, error) {
		resource, _ := c.api.AnyVersion(definition.Object.Group(), definition.Object.Kind)
		live, err := c.cluster.Get(ctx, cluster.Address{Resource: resource, Name: definition.Object.Name})
		if apierrors.IsForbidden(err) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		return crd.Differs(definition.Object.Fields(), live)
	})
	if !differs {
		return nil, err
	}
	return definition, err
}
