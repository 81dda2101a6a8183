package side

import (
	"context"
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// DefinitionsIn returns the CRDs that --crds-from names: a YAML file, a folder of them, or a chart. The chart
// is loaded only if it is one, and is rendered with its defaults.
func DefinitionsIn(path string, load func() (*helm.Chart, error), capabilities helm.Capabilities) (crd.Set, error) {
	objects, err := crd.ReadFiles(path)
	if errors.Is(err, crd.ErrChart) {
		objects, err = renderDefaults(load, capabilities)
	}
	if err != nil {
		return nil, err
	}
	set := crd.Among(objects, crd.Elsewhere, secrets.WithoutURLPasswords(path))
	if len(set) == 0 {
		return nil, errors.New("there is no CustomResourceDefinition in it; if it is a chart that needs values for them, give the output of `helm template`")
	}
	return set, nil
}

// renderDefaults serves every release that has these capabilities, so it takes neither the context nor the
// namespace of one.
func renderDefaults(load func() (*helm.Chart, error), capabilities helm.Capabilities) ([]*manifest.Object, error) {
	chart, err := load()
	if err != nil {
		return nil, err
	}
	rendered, err := chart.Render(context.Background(), helm.Request{
		Name: "crds", Namespace: "default", Capabilities: capabilities, Lookup: cluster.NewLookups(nil, nil).Config(),
	})
	if err != nil {
		return nil, err
	}
	return manifest.Parse(helm.Stream(rendered.CRDs)+rendered.Manifest+"\n"+rendered.Hooks, manifest.Options{NoHooks: true})
}
