package side

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Rendering is the chart behind a rendered side.
type Rendering struct {
	Chart *helm.Chart
	// WithValues renders the chart once more, with these as all of the user's values.
	WithValues func(ctx context.Context, values map[string]any) ([]*manifest.Object, error)
	// Later renders it once more with the clock set ahead. It is nil if the chart is known to call nothing random and read no clock.
	Later func(ctx context.Context) ([]*manifest.Object, error)
	// Unstable returns the objects that every upgrade would change, with these as all of the user's values. It is nil if Later is.
	Unstable func(ctx context.Context, values map[string]any) ([]*manifest.Object, error)
}

func (r renderer) rendering(lookups *cluster.Lookups, s *Side, volatile bool) *Rendering {
	rendering := &Rendering{
		Chart: r.chart,
		WithValues: func(ctx context.Context, values map[string]any) ([]*manifest.Object, error) {
			other := r
			other.request.Values, other.request.ResetValues = values, true
			return other.renderAgain(ctx, lookups, s.Objects)
		},
	}
	if volatile {
		rendering.Later = func(ctx context.Context) ([]*manifest.Object, error) {
			return r.later().renderAgain(ctx, lookups, s.Objects)
		}
		rendering.Unstable = func(ctx context.Context, values map[string]any) (unstable []*manifest.Object, _ error) {
			other := r
			other.request.Values, other.request.ResetValues, other.request.Pins = values, true, nil
			objects, err := other.renderAgain(ctx, lookups, s.Objects)
			if err != nil {
				return nil, err
			}
			positions, err := other.unstable(ctx, lookups, objects, other.laterRender(ctx, lookups))
			for _, position := range positions {
				unstable = append(unstable, objects[position])
			}
			return unstable, err
		}
	}
	return rendering
}

// later returns the renderer of a later day, with random values of its own.
func (r renderer) later() renderer {
	r.request.Later, r.request.Pins = true, nil
	return r
}
