package flux

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// reconciliation is what helm-controller does about one HelmRelease. It is a deploy.Procedure.
type reconciliation struct {
	command  helm.Command
	release  HelmRelease
	user     helm.Client
	previous *Previous
	// notPacked names the chart's files that are rendered as they are deployed, and not as they have been edited since.
	notPacked []string
}

// Outline returns what is known of it before the chart is rendered.
func (r reconciliation) Outline() deploy.Operation { return r.command.Operation }

// Script is Helm's, but Flux reinstalls a release that has a new target, and does not upgrade one for an edit of its chart.
func (r reconciliation) Script(from, to side.Side) deploy.Script {
	if r.release.Suspended {
		return suspended(r.command.Operation, Suspended{Waiting: r.edited(from, to), Known: true, Source: r.release.SuspendedSource})
	}
	script := r.release.around(r.actions(from, to))
	if len(r.notPacked) > 0 {
		script.Notes = append(script.Notes, NotPacked{Files: r.notPacked})
	}
	// Flux keeps the records where it is told to, and looks at them even if there is nothing to do.
	records := cluster.Access{Verb: "list", Resource: schema.GroupResource{Resource: "secrets"}}
	if script.RunsAs != nil {
		script.Rights = append(script.Rights, deploy.Right{Access: records})
	}
	for i := range script.Rights {
		script.Rights[i].Namespace = r.release.storageNamespace(r.command.Release)
	}
	return script
}

func (r reconciliation) actions(from, to side.Side) deploy.Script {
	if from.Chart == nil || to.Chart == nil {
		return r.withFluxsWrites(r.command.Script(from, to))
	}
	if change, isNew := r.release.newTarget(r.command.Release, r.previous, from.Chart.Name != to.Chart.Name); isNew {
		script := r.withFluxsWrites(r.reinstall(from, to))
		script.Notes = append(script.Notes, change)
		return script
	}
	if r.release.Upset != nil {
		return r.withFluxsWrites(r.reinstall(from, to))
	}
	edited := r.edited(from, to)
	otherChart := from.Chart.Name != to.Chart.Name || from.Chart.Version != to.Chart.Version || r.release.FollowsRevision && len(edited) > 0
	// Where the old post-renderers are not known, it may be those that have changed the objects.
	mayUpgrade := r.previous == nil && len(edited) > 0
	needsUpgrade := otherChart || r.hasOtherSettings(from.Values, to.Values)
	script := r.idle(from, to)
	if needsUpgrade || mayUpgrade {
		script = r.withFluxsWrites(r.command.Script(from, to))
		if r.release.UninstallsOnFailure {
			script.Notes = append(script.Notes, deploy.ReinstallsOnFailure{})
		}
	}
	if !needsUpgrade && len(edited) > 0 {
		script.Notes = append(script.Notes, NotUpgraded{Objects: edited, Certain: !mayUpgrade})
	}
	return script
}

// hasOtherSettings reports whether anything but its chart makes Flux upgrade a release, as far as is known.
func (r reconciliation) hasOtherSettings(oldValues, values map[string]any) bool {
	sameValues := len(oldValues)+len(values) == 0 || reflect.DeepEqual(oldValues, values)
	samePostRendering := r.previous == nil || r.previous.PostRendering == r.release.PostRendering
	return r.command.ChangesRecord || !sameValues || !samePostRendering
}

// idle is the script of a release that needs no upgrade: nothing, or the correction of its drift.
func (r reconciliation) idle(from, to side.Side) deploy.Script {
	script := deploy.Script{Operation: r.command.Operation, From: from, To: to}
	script.Command, script.Events, script.Wait = "", nil, deploy.Wait{}
	if !r.release.CorrectsDrift || r.command.Offline {
		return script
	}
	leaves := func(object *manifest.Object) []string {
		if hasMark(headOf(object), "helm.toolkit.fluxcd.io/driftDetection", "disabled") {
			return []string{""}
		} else if r.release.Leaves == nil {
			return nil
		}
		return r.release.Leaves(object)
	}
	script.Command, script.Writer = "drift correction", name
	labels, annotations := r.command.Release.Marks()
	for _, item := range deploy.Pair(from.Objects, from.Objects) {
		if item.Managed() && !slices.Contains(leaves(item.Stored), "") {
			item.Owner, item.Marks = r.command.Release, deploy.Marks{Labels: labels, Annotations: annotations, Normalizes: true}
			write := &deploy.Write{Item: item, Method: merge.Method{ServerSide: true, ForceConflicts: true}, Manager: manager, Leaves: leaves}
			script.Items, script.Actions = append(script.Items, item), append(script.Actions, write)
		}
	}
	return script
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
		same := item.SameText() || onBothSides && reflect.DeepEqual(withoutOrigin(item.Stored), withoutOrigin(item.Desired))
		if !same && !slices.Contains(to.Unstable, slices.Index(to.Objects, item.Desired)) {
			objects = append(objects, item.Object())
		}
	}
	return objects
}

// withoutOrigin leaves out the metadata in which the versions of Flux differ: not all label hooks, or drop empty annotations.
func withoutOrigin(object *manifest.Object) map[string]any {
	fields := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(object.Fields())}
	for _, label := range []string{"name", "namespace"} {
		unstructured.RemoveNestedField(fields.Object, "metadata", "labels", "helm.toolkit.fluxcd.io/"+label)
	}
	for _, table := range []string{"labels", "annotations"} {
		if len(fieldpath.Get[map[string]any](fields.Object, "metadata", table)) == 0 {
			unstructured.RemoveNestedField(fields.Object, "metadata", table)
		}
	}
	return fields.Object
}

// reinstall deletes the old release's objects, also those that the new one has too, and then installs.
func (r reconciliation) reinstall(from, to side.Side) deploy.Script {
	client := r.release.client(r.user, r.release.OnInstall)
	client.History = store.History{Resource: client.History.Resource}
	// With no cluster, nothing is known to be in the way of the install.
	client.Flags.TakeOwnership = client.Flags.TakeOwnership || r.command.Offline
	install := client.Offline(false)
	if !r.command.Offline {
		// The old record is still in the way of a dry-run, but the namespace may have to be made.
		install.Record = &helm.Record{Elsewhere: true}
	}
	install = r.release.asFluxRuns(install, false)
	install.Name, install.Offline, install.ChangesRecord = r.command.Name, r.command.Offline, true

	script := install.Script(from, to)
	moves := r.previous != nil && r.previous.Namespace != r.command.Release.Namespace
	var uninstall []deploy.Action
	for _, item := range script.Items {
		if !item.Managed() || item.Stored == nil {
			continue
		}
		if r.previous != nil {
			item.Owner = r.previous.Release
		}
		// Flux uninstalls with the client that it has made for the new namespace.
		if moves && item.Stored.Namespace != "" && writtenNamespace(item.Stored) == "" && r.release.Upset == nil {
			item.Kept = deploy.Kept{Because: deploy.SoughtElsewhere}
		} else if deletion := install.Uninstalls(item); deletion != nil {
			deletion.Purpose, uninstall = deploy.Reinstall, append(uninstall, deletion)
		}
	}
	script.Actions = append(uninstall, slices.DeleteFunc(script.Actions, deploy.IsPrune)...)
	return script
}

func writtenNamespace(object *manifest.Object) string {
	return fieldpath.Get[string](object.Metadata(), "namespace")
}

// namedLikeObject returns a hook that kustomize cannot tell from an object of the manifest, or nil.
func namedLikeObject(objects []*manifest.Object) *manifest.Object {
	for _, hook := range objects {
		isTwin := func(object *manifest.Object) bool {
			sameName := object.Hook == nil && object.Name == hook.Name && object.Kind == hook.Kind && object.APIVersion == hook.APIVersion
			return sameName && cmp.Or(writtenNamespace(object), "default") == cmp.Or(writtenNamespace(hook), "default")
		}
		if hook.Hook != nil && slices.ContainsFunc(objects, isTwin) {
			return hook
		}
	}
	return nil
}

// withFluxsWrites gives Helm's script Flux's field manager, and Flux's own way with crds/: it reads the folder itself, takes
// nothing but CRDs from it, and keeps no record of them.
func (r reconciliation) withFluxsWrites(script deploy.Script) deploy.Script {
	script.Notes = slices.DeleteFunc(script.Notes, func(note deploy.Note) bool { _, is := note.(deploy.EmptyCRDFiles); return is })
	if hook := namedLikeObject(script.To.Objects); hook != nil && r.release.CombinesHooks {
		// A Flux that has deployed such a pair is an older one.
		if !r.release.VersionAssumed || namedLikeObject(script.From.Objects) == nil {
			script.Notes = append(script.Notes, Stop{Why: HookNamedLikeObject, Name: diff.Name(hook).String(), Certain: true})
		}
	}
	var actions []deploy.Action
	for _, action := range script.Actions {
		write, writes := action.(*deploy.Write)
		if writes && write.Item.Part != deploy.InHousekeeping {
			write.Manager = manager
		}
		if writes && write.Item.Part == deploy.InCRDs {
			if !crd.Is(write.Item.Desired) {
				continue
			}
			write.Original, write.Item.Marks.Labels = deploy.NoOriginal, r.release.CRDLabels
			write.Method.Replace = !write.Method.ServerSide
		}
		actions = append(actions, action)
	}
	script.Actions = actions
	return script
}

// removal is what helm-controller does when a HelmRelease leaves the repository. It is a deploy.Procedure.
type removal struct {
	command helm.Command
	release HelmRelease
}

// Outline returns what is known of it before the old side is read.
func (r removal) Outline() deploy.Operation { return r.command.Operation }

// Script is Helm's uninstall, if the HelmRelease is deleted and Flux acts on that.
func (r removal) Script(from, to side.Side) deploy.Script {
	script := r.command.Script(from, to)
	if !r.release.Cascades {
		script.Actions = nil
		for _, item := range script.Items {
			item.Kept, item.ReadsStored = deploy.Kept{Because: deploy.EntryDoesNotCascade}, false
		}
	}
	return Circumstances{Upset: r.release.Upset}.around(script)
}
