package helm

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// quirks are the behaviours of one Helm that bear on each object. Asking its version takes too long to do for each.
type quirks struct{ patchesUnowned, allowsGenerateName bool }

// manifestWrite is that of an object of the manifest.
func (c Command) manifestWrite(item *deploy.Item, helm quirks) *deploy.Write {
	flags := c.Client.Flags
	write := &deploy.Write{Item: item, Method: c.Method, Adoption: deploy.AdoptOwned, AlsoNeeds: []string{"get"}}
	write.Reading = c.reading(item, deploy.AtStart, c.RendersChart && !flags.DisableOpenAPIValidation)
	switch {
	case !c.RendersChart:
		write.Adoption = deploy.AdoptUnchecked
	case flags.TakeOwnership:
		write.Adoption = deploy.AdoptAny
	}
	// A patch from the live object removes its resourceVersion, without which no custom resource can be updated.
	cannotPatchFromLive := c.Method.PatchesClientSide() && isCustom(item.Desired)
	if !helm.patchesUnowned || cannotPatchFromLive {
		write.Original = deploy.StoredManifestOnly
	}
	if c.installs {
		write.Verb = deploy.CreateUnlessAdopting
		if methodObstacle(c.Method) == deploy.ReplaceServerSide {
			write.ObjectionIfAdopted = deploy.AdoptsWithReplace{}
		}
	}

	onlyCreates := c.installs && helm.allowsGenerateName && !c.Method.ServerSide
	write.Objection = objectionTo(item.Desired, !onlyCreates)
	checksNames := item.New() && c.RendersChart && helm.allowsGenerateName
	if write.Objection == nil && checksNames && item.Desired.Name != "" && generatesName(item.Desired) {
		write.Objection = deploy.TwoNames{}
	}
	return write
}

// hookWrite is that of a hook, which Helm creates and never patches or forces.
func (c Command) hookWrite(item *deploy.Item) *deploy.Write {
	write := &deploy.Write{
		Item: item, Verb: deploy.Create, Method: c.Method, Reading: c.reading(item, deploy.InTurn, true),
		Objection: objectionTo(item.Desired, c.Method.ServerSide || item.DeletedFirst()),
	}
	runsPod, watchesAll := item.Desired.Kind == "Job" || item.Desired.Kind == "Pod", c.Client.Version.WatchesEveryHook()
	if runsPod || watchesAll {
		write.AlsoNeeds = append(write.AlsoNeeds, "list")
	}
	// Helm 3 lists again when a watch is forbidden. Helm 4 fails, unless its first list has shown the hook ready.
	if runsPod && watchesAll {
		write.AlsoNeeds = append(write.AlsoNeeds, "watch")
	}
	// Helm 3 polls until a deleted hook is gone.
	if deleted := item.DeletedFirst() || item.DeletedOnSuccess(); deleted && !watchesAll {
		write.AlsoNeeds = append(write.AlsoNeeds, "get")
	}
	return write
}

// folderWrite is that of a file of crds/.
func (c Command) folderWrite(item *deploy.Item) *deploy.Write {
	write := &deploy.Write{
		Item: item, Verb: deploy.CreateIfMissing, Method: c.Method, Reading: deploy.Reading{Lookup: deploy.Never},
		Objection: objectionTo(item.Desired, c.Method.ServerSide),
	}
	write.Method.Migrate, write.Method.Replace = false, false
	if c.CRDs == deploy.ReplaceCRDs {
		write.Verb = deploy.Apply
	}
	// Helm 3 polls until a CRD that it has created is established.
	if !c.Client.Version.WatchesEveryHook() {
		write.AlsoNeeds = []string{"get"}
	}
	return write
}

// reading is lenient with a stored revision, as the user has no chart to correct.
func (c Command) reading(item *deploy.Item, lookup deploy.Lookup, validates bool) deploy.Reading {
	// Helm leaves unknown fields to the server. But no server knows the kind List, so there Helm checks itself.
	inList := item.Desired.Document() != item.Desired
	return deploy.Reading{Lookup: lookup, Strict: c.RendersChart, ValidatesFields: validates && inList}
}

// objectionTo says what stops Helm before it sends the object. byName says that it asks for it, and does not just create it.
func objectionTo(object *manifest.Object, byName bool) deploy.Objection {
	if objection := deploy.ReadMetadata(object); objection != nil {
		return objection
	}
	serverNamesIt := generatesName(object) && !byName
	if object.Name == "" && !serverNamesIt {
		return deploy.NoName{}
	}
	return nil
}

func generatesName(object *manifest.Object) bool {
	return fieldpath.Get[string](object.Metadata(), "generateName") != ""
}

func isCustom(object *manifest.Object) bool {
	return merge.Custom(map[string]any{"apiVersion": object.APIVersion, "kind": object.Kind})
}
