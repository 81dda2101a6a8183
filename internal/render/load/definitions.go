package load

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// Definitions reads --crds-from. What a chart renders depends on the capabilities, so they are part of its key.
func (l *Loader) Definitions(by Helm, paths []string, capabilities helm.Capabilities) (crd.Set, error) {
	var all crd.Set
	for _, path := range paths {
		key := path
		if crd.IsChart(path) {
			key = fmt.Sprint(path, capabilities)
		}
		definitions, err := l.definitions.Get(key, func() (crd.Set, error) {
			if !crd.IsChart(path) {
				if err := l.settings.Guard.CheckAll(path, ""); err != nil {
					return nil, err
				}
			}
			load := func() (*helm.Chart, error) { return l.chart(l.invocation(by), helm.Source{Chart: path}, Origin{}) }
			return side.DefinitionsIn(path, load, capabilities)
		})
		if err != nil {
			return nil, fmt.Errorf("cannot read the CRDs in %s: %w", path, err)
		}
		all = append(all, definitions...)
	}
	return all, nil
}
