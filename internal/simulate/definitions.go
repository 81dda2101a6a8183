package simulate

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// InstalledDefinitions returns the CRDs of a chart's crds/ that the operation creates or changes.
func (o Operation) InstalledDefinitions(folder []*manifest.Object, api *cluster.API) crd.Set {
	// `helm template` does not count crds/ among the capabilities, and a plan with no cluster follows it.
	unknown := api == nil && !o.Offline
	if !o.AppliesCRDs || unknown {
		return nil
	}
	return slices.DeleteFunc(side.Side{CRDs: folder}.Definitions(), func(definition crd.Definition) bool {
		return !o.ReplacesCRDs && api != nil && api.Serves(definition.Object.Name)
	})
}

// Brings returns the CRDs that the operation gives to other releases. Later ones need them to render, so they
// are known before anything is predicted.
func (o Operation) Brings(from, to side.Side, api *cluster.API) crd.Set {
	var objects []*manifest.Object
	for _, definition := range o.InstalledDefinitions(to.CRDs, api) {
		objects = append(objects, definition.Object)
	}
	for _, object := range to.Objects {
		written := object.Hook == nil || len(o.eventsOf(object)) > 0
		if written && crd.Is(object) && !deployedAsItIs(object, from, api) {
			objects = append(objects, object)
		}
	}
	return crd.Among(objects, crd.OtherRelease, o.Release.String())
}

func deployedAsItIs(definition *manifest.Object, from side.Side, api *cluster.API) bool {
	sameText := func(stored *manifest.Object) bool { return stored.Text == definition.Text }
	return api != nil && api.Serves(definition.Name) && slices.ContainsFunc(from.Objects, sameText)
}

func ownDefinition(step Step) crd.Set {
	return crd.Among([]*manifest.Object{step.Desired}, crd.Templates, "this release")
}
