package simulate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Edit is a field that a person or a controller has changed in the cluster since the deployer wrote it.
type Edit struct {
	Path fieldpath.Path
	// Managers is empty for a field that was taken out, as the cluster keeps no trace of who did that.
	Managers []string
}

// UndoneEdits returns those that an item's write overwrites. It is empty unless the write was merged with the live object.
func (r Result) UndoneEdits(o *Outcome) (edits []Edit) {
	if !r.rewrites(o) || o.Merged == nil || o.Merged.Live == nil {
		return nil
	}
	live := o.Merged.Live
	changed := changedFields(merge.Tidy(live), merge.Tidy(o.Merged.After))
	if len(changed) == 0 {
		return nil
	}
	owners := merge.OwnersOf(live)
	own := r.deployersManagers(o, owners)
	// A stored hook may never have run.
	written, tellsRemovals := r.lastWritten(o, owners, own), r.wroteAll(o) && o.Managed()
	for _, path := range changed {
		value, wanted := path.Get(live), path.Get(written)
		// An object that is made anew gets its finalizers back from their controllers.
		isFinalizer := len(path) > 1 && path[0].Key == "metadata" && path[1].Key == "finalizers"
		if hasAll(value, wanted) || isBookkeeping(path) || isFinalizer && o.Delete != nil {
			continue
		}
		managers := owners.Closest(path)
		byAnother := len(managers) > 0 && !containsAny(managers, own)
		// Whoever takes an item out of an atomic list comes to own the list.
		inList := path[len(path)-1].InList
		switch {
		case byAnother && (value != nil || inList):
			edits = append(edits, Edit{Path: path, Managers: managers})
		case value == nil && !merge.Blank(wanted) && tellsRemovals:
			edits = append(edits, Edit{Path: path})
		}
	}
	return edits
}

// UndoesDeletion reports whether an item's write brings back an object that was deployed, and has since been deleted.
func (r Result) UndoesDeletion(o *Outcome) bool {
	// These end by themselves, and are then cleared away.
	runsOnce := isPod(o.Object()) || o.Object().Group() == "batch" && o.Object().Kind == "Job"
	return r.rewrites(o) && o.Managed() && !o.New() && o.Live.State == Absent && o.Serving == Served && r.wroteAll(o) && !runsOnce
}

// rewrites reports whether the deployer has written the object before, and will again.
func (r Result) rewrites(o *Outcome) bool {
	return r.Runs() && o.Written && o.Stored != nil && !o.Repeat && !o.Failure.Certain()
}

// wroteAll reports whether all of the old side's object is known to have reached the cluster.
func (r Result) wroteAll(o *Outcome) bool {
	_, failedSince := FactOf[ChangedByFailure](o)
	_, dropsFields := FactOf[UnknownFields](o)
	// A CRD that changes may newly accept a field which the old one has pruned.
	return r.Old == deploy.OldDeployed && !failedSince && !dropsFields && o.Definition == nil
}

// lastWritten returns the object as the deployer last sent it, or nil if nothing records that.
func (r Result) lastWritten(o *Outcome, owners merge.Owners, own []string) map[string]any {
	if !r.KeepsNoRecord {
		return served(o.Stored)
	}
	// A person's `kubectl apply` overwrites the annotation, and a server-side apply leaves it stale.
	fields := lastApplied(o.Merged.Live)
	if fields == nil || !o.Write.Method.PatchesClientSide() || !containsAny(owners.Closest(metadataPath("annotations", secrets.LastApplied)), own) {
		return nil
	}
	return served(o.Desired.With(fields, ""))
}

// deployersManagers returns the names under which the deployer has written. Helm takes its name from the program that it is
// part of, such as terraform-provider-helm_v3.1.2. Whoever has put the deployer's marks on the object counts too, unless that was
// done by hand.
func (r Result) deployersManagers(o *Outcome, owners merge.Owners) []string {
	var managers []string
	for field, marks := range map[string]map[string]string{"labels": o.Marks.Labels, "annotations": o.Marks.Annotations} {
		for key := range marks {
			if path := metadataPath(field, key); path.Get(o.Merged.Live) != nil {
				managers = append(managers, owners.Closest(path)...)
			}
		}
	}
	managers = slices.DeleteFunc(managers, func(manager string) bool { return strings.HasPrefix(manager, "kubectl") })
	for _, manager := range owners.Of(nil) {
		if !r.KeepsNoRecord && strings.Contains(manager, cluster.FieldManager) {
			managers = append(managers, manager)
		}
	}
	return append(managers, cmp.Or(o.Write.Manager, cluster.FieldManager))
}

// changedFields lists what is taken away leaf by leaf too, as each leaf may have another owner.
func changedFields(before, after map[string]any) (paths []fieldpath.Path) {
	for _, difference := range fieldpath.Compare(before, after) {
		if difference.After != nil || difference.Path[len(difference.Path)-1].InList {
			paths = append(paths, difference.Path)
			continue
		}
		for _, leaf := range fieldpath.Compare(nil, difference.Before) {
			paths = append(paths, slices.Concat(difference.Path, leaf.Path))
		}
	}
	return paths
}

// isBookkeeping reports whether the field is a counter or a time stamp that nobody wants to keep.
func isBookkeeping(path fieldpath.Path) bool {
	return slices.Contains([]string{
		"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "kubectl.kubernetes.io/restartedAt",
	}, path[len(path)-1].Key)
}

func metadataPath(field, key string) fieldpath.Path {
	return fieldpath.Path{}.Key("metadata").Key(field).Key(key)
}

func containsAny(list, wanted []string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(wanted, item) })
}
