package flux

import (
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// reconciliation is what helm-controller does about one HelmRelease. It is a deploy.Procedure.
type reconciliation struct {
	command  helm.Command
	release  HelmRelease
	user     helm.Client
	previous *Previous
}

// Outline returns what is known of it before the chart is rendered.
func (r reconciliation) Outline() deploy.Operation { return r.command.Operation }

// Script is Helm's, but Flux reinstalls a release that has a new target, and does not upgrade one for an edit of its chart.
func (r reconciliation) Script(from, to side.Side) deploy.Script {
	if from.Chart == nil || to.Chart == nil {
		return r.withFluxsWrites(r.command.Script(from, to))
	}
	if change, isNew := r.release.newTarget(r.command.Release, r.previous, from.Chart.Name != to.Chart.Name); isNew {
		return r.withFluxsWrites(r.reinstall(from, to, change))
	}
	if r.needsUpgrade(from, to) {
		return r.withFluxsWrites(r.command.Script(from, to))
	}
	script := deploy.Script{Operation: r.command.Operation, From: from, To: to}
	script.Command = ""
	edited := r.edited(from, to)
	if len(edited) == 0 {
		return script
	}
	// Where the old post-renderers are not known, it may be those that have changed the objects.
	certain := r.previous != nil
	if !certain {
		script = r.withFluxsWrites(r.command.Script(from, to))
	}
	script.Notes = append(script.Notes, deploy.NotUpgraded{Objects: edited, Certain: certain, FollowEdits: "spec.chart.spec.reconcileStrategy to Revision"})
	return script
}

// needsUpgrade reports whether anything differs that makes Flux upgrade a healthy release, as far as is known.
func (r reconciliation) needsUpgrade(from, to side.Side) bool {
	sameChart := from.Chart.Name == to.Chart.Name && from.Chart.Version == to.Chart.Version && !r.release.FollowsRevision
	sameValues := len(from.Values)+len(to.Values) == 0 || reflect.DeepEqual(from.Values, to.Values)
	samePostRendering := r.previous == nil || r.previous.PostRendering == r.release.PostRendering
	return r.command.ChangesRecord || !sameChart || !sameValues || !samePostRendering
}

// edited returns the objects that differ between the sides, but for those that do from one render to the next.
func (r reconciliation) edited(from, to side.Side) (objects []*manifest.Object) {
	items := deploy.Pair(from.Objects, to.Objects)
	// A record lacks the crds/ of subcharts.
	if r.command.Offline && r.command.CRDs.Applies() {
		items = append(items, deploy.Pair(from.CRDs, to.CRDs)...)
	}
	for _, item := range items {
		onBothSides := item.Stored != nil && item.Desired != nil
		same := item.SameText() || onBothSides && reflect.DeepEqual(item.Stored.Fields(), item.Desired.Fields())
		if !same && !slices.Contains(to.Unstable, slices.Index(to.Objects, item.Desired)) {
			objects = append(objects, item.Object())
		}
	}
	return objects
}

// reinstall deletes the old release's objects, also those that the new one has too, and then installs.
func (r reconciliation) reinstall(from, to side.Side, change deploy.Reinstalled) deploy.Script {
	client := r.release.client(r.user, r.release.OnInstall)
	// With no cluster, nothing is known to be in the way of the install.
	client.Flags.TakeOwnership = client.Flags.TakeOwnership || r.command.Offline
	install := r.release.asFluxRuns(client.Offline(false), false)
	install.Name, install.Offline, install.ChangesRecord = r.command.Name, r.command.Offline, true

	script := install.Script(from, to)
	script.Notes = append(script.Notes, change)
	var uninstall []deploy.Action
	for _, item := range script.Items {
		if !item.Managed() || item.Stored == nil {
			continue
		}
		if r.previous != nil {
			item.Owner = r.previous.Release
		}
		if deletion := install.Uninstalls(item); deletion != nil {
			deletion.Purpose, uninstall = deploy.Reinstall, append(uninstall, deletion)
		}
	}
	script.Actions = append(uninstall, slices.DeleteFunc(script.Actions, deploy.IsPrune)...)
	return script
}

// withFluxsWrites gives Helm's script Flux's field manager, and Flux's own way with crds/: it reads the folder itself, takes
// nothing but CRDs from it, and keeps no record of them.
func (r reconciliation) withFluxsWrites(script deploy.Script) deploy.Script {
	script.Notes = slices.DeleteFunc(script.Notes, func(note deploy.Note) bool { _, is := note.(deploy.EmptyCRDFiles); return is })
	if r.release.Suspended {
		script.Notes = append(script.Notes, deploy.Suspended{})
	}
	var actions []deploy.Action
	for _, action := range script.Actions {
		write, writes := action.(*deploy.Write)
		if writes && write.Item.Part != deploy.InHousekeeping {
			write.Manager = "helm-controller"
		}
		if writes && write.Item.Part == deploy.InCRDs {
			if !crd.Is(write.Item.Desired) {
				continue
			}
			write.Original, write.Item.Marks.Labels = deploy.NoOriginal, r.release.CRDLabels
			if write.Method.ServerSide {
				write.Item.Notes = append(write.Item.Notes, deploy.OverwrittenByBug{Versions: "helm-controller from 1.5.0 to at least 1.6.3"})
			}
		}
		actions = append(actions, action)
	}
	script.Actions = actions
	return script
}

// removal is what helm-controller does when a HelmRelease leaves the repository. It is a deploy.Procedure.
type removal struct {
	command  helm.Command
	cascades bool
}

// Outline returns what is known of it before the old side is read.
func (r removal) Outline() deploy.Operation { return r.command.Operation }

// Script is Helm's uninstall, if the HelmRelease is deleted and Flux acts on that.
func (r removal) Script(from, to side.Side) deploy.Script {
	script := r.command.Script(from, to)
	if !r.cascades {
		script.Actions = nil
		for _, item := range script.Items {
			item.Kept, item.ReadsStored = deploy.Kept{Because: deploy.EntryDoesNotCascade}, false
		}
	}
	return script
}
