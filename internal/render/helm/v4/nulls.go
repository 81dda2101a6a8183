package v4

import (
	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// keepNullsAsCaller lets templates see the nulls of the defaults, if the calling Helm does.
func (c chartCopy) keepNullsAsCaller(request helm.Request, defaults helm.Defaults) (undo func(values map[string]any), err error) {
	if !request.Capabilities.Helm.KeepsDefaultNulls() {
		return func(map[string]any) {}, nil
	}
	var enabled helm.Defaults
	if len(defaults.Subcharts) > 0 {
		if enabled, err = c.enabledBy(request.Layers()); err != nil {
			return nil, err
		}
	}
	return request.KeepDefaultNulls(defaults, enabled), nil
}

// enabledBy works on another copy, as the action must get one that is untouched.
func (c chartCopy) enabledBy(layers []map[string]any) (helm.Defaults, error) {
	values := map[string]any{}
	for _, layer := range layers {
		values = util.MergeTables(values, helm.CopyValues(layer))
	}
	reloaded, err := c.Reloader()()
	if err == nil {
		err = reloaded.Enable(values)
	}
	if err != nil {
		return helm.Defaults{}, err
	}
	processed, _ := reloaded.(chartCopy)
	return defaultsOf(processed.chart), nil
}
