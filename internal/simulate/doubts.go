package simulate

import (
	"context"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// doubt is a reason why the real write may pass although its dry-run did not.
type doubt struct {
	because string
	// races says that the write passes only if the server's caches are quicker than Helm.
	races bool
}

// cure finds the earlier change that can lift a refusal. Each looks at one kind of refusal, and only at the
// changes that bear on it.
type cure func(w *walk, ctx context.Context, step *Step, write *effect, refusal *merge.Refusal) *doubt

func cures() []cure {
	return []cure{
		(*walk).fieldsTakenFirst, (*walk).grantNotHeld, (*walk).namespaceComes,
		(*walk).allocationGivenUp, (*walk).quotaMakesRoom, (*walk).schemaChanges,
		(*walk).podSecurityLowered, (*walk).webhookMended, (*walk).policyChanges, (*walk).hostGivenUp,
		(*walk).storageClassAllowsGrowth, (*walk).limitRangeChanges, (*walk).referenceComes,
	}
}

// judgeDryRun returns the server's no to the step if the real write will get it too, or may.
func (w *walk) judgeDryRun(ctx context.Context, step *Step, write *effect) *Failure {
	if step.Outcome == nil || step.Outcome.Refusal == nil {
		return nil
	}
	refusal := step.Outcome.Refusal
	liveObjectInTheWay := slices.Contains([]merge.Reason{merge.Exists, merge.Immutable, merge.Conflict}, refusal.Reason)
	liveObjectGone := write.before == nil || w.picture.own.last[keyOf(step.Desired)].creates()
	switch {
	case refusal.Reason == merge.NotAllowed:
		return nil
	case refusal.Reason == merge.DryRunOnly:
		step.Unchecked = "only a dry-run is refused"
		return nil
	case liveObjectInTheWay && liveObjectGone:
		return nil
	}
	failure := &Failure{Refusal: *refusal}
	for _, cure := range cures() {
		found := cure(w, ctx, step, write, refusal)
		if found == nil {
			continue
		}
		if !found.races {
			step.Unchecked = found.because
			return nil
		}
		failure.Unless = "the API server has taken in by then that " + found.because
		break
	}
	return failure
}

// doubtAfter is the doubt that an effect casts on a refusal which comes from the server's caches.
func (w *walk) doubtAfter(cause *effect) *doubt {
	return &doubt{because: writtenFirst(cause), races: !w.picture.settled(cause)}
}

func writtenFirst(cause *effect) string {
	if cause.deletes() {
		return nameOf(cause) + " is deleted first"
	}
	return nameOf(cause) + " is written first"
}

func (w *walk) namespaceComes(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	name := step.At.Namespace
	if refusal.Reason != merge.NoNamespace {
		return nil
	}
	toldWithRecord := name == w.Release.Namespace && !step.IsRecord() && len(w.housekeeping) > 1
	if toldWithRecord || w.picture.last(namespaceKey(name)).leavesObject() || w.namespaceMayCome(name) {
		return &doubt{because: "the namespace " + name + " does not exist yet"}
	}
	return nil
}

// fieldsTakenFirst is for a hook that is applied over an object of the manifest, whose write has changed who owns what.
func (w *walk) fieldsTakenFirst(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	own := w.picture.own.last[keyOf(step.Desired)]
	movesOwners := w.Method.Migrate || w.Method.ForceConflicts
	if refusal.Reason != merge.Conflict || !own.leavesObject() || !own.managed || !movesOwners {
		return nil
	}
	return &doubt{because: "an object of the same name is written first"}
}

// grantNotHeld sets aside RBAC's rule that nobody grants what they do not hold, which is about who asks.
func (w *walk) grantNotHeld(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if step.Desired.Group() != rbacGroup || refusal.ByAdmission() {
		return nil
	}
	escalates := refusal.Mentions("attempting to grant", "must have cluster-admin privileges")
	role := roleOf(step.Desired.Fields(), step.Desired.Namespace)
	// Only a user who may not bind any role has the server look for it.
	roleMissing := role.name != "" && refusal.Mentions(`"`+role.name+`" not found`)
	cause := w.picture.last(role)
	switch {
	case !escalates && !roleMissing:
		return nil
	case cause.leavesObject() && cause.changes():
		return &doubt{because: writtenFirst(cause)}
	case !w.Flags.CheckPermissions:
		return &doubt{because: "these credentials may not grant what it grants"}
	}
	return nil
}

func (w *walk) policyChanges(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if !refusal.ByAdmission() {
		return nil
	}
	for _, name := range []string{"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"} {
		for _, e := range w.picture.current(kind{admissionGroup, name}) {
			if refusal.Mentions("'"+e.written.Name+"'") && differ(e, "spec") {
				return w.doubtAfter(e)
			}
		}
	}
	// Webhooks and policies choose their namespaces by label.
	if namespace := w.picture.last(namespaceKey(step.At.Namespace)); namespace.leavesObject() && relabels(namespace) {
		return &doubt{because: writtenFirst(namespace)}
	}
	return nil
}

// relabels leaves out the labels that change with each version of a chart.
func relabels(e *effect) bool {
	labels := func(object map[string]any) any { return fieldpath.Get[any](object, "metadata", "labels") }
	return slices.ContainsFunc(fieldpath.Compare(labels(fieldsOf(e.was)), labels(fieldsOf(e.after))), func(d fieldpath.Difference) bool {
		return len(d.Path) == 0 || !slices.Contains([]string{"helm.sh/chart", "app.kubernetes.io/version"}, d.Path[0].Key)
	})
}

// differ reports whether the effect changes what is below these keys.
func differ(e *effect, keys ...string) bool {
	return len(fieldpath.Compare(fieldpath.Get[any](fieldsOf(e.was), keys...), fieldpath.Get[any](fieldsOf(e.after), keys...))) > 0
}

func (w *walk) storageClassAllowsGrowth(_ context.Context, _ *Step, write *effect, refusal *merge.Refusal) *doubt {
	if !refusal.Mentions("must support resize") {
		return nil
	}
	name := fieldpath.Get[string](fieldsOf(write.before), "spec", "storageClassName")
	class := w.picture.last(key{kind: kind{"storage.k8s.io", "StorageClass"}, name: name})
	if class.leavesObject() && fieldpath.Get[bool](class.after.Fields(), "allowVolumeExpansion") {
		return w.doubtAfter(class)
	}
	return nil
}

func (w *walk) limitRangeChanges(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if !refusal.Mentions("usage per", "must specify", "limit to request ratio") {
		return nil
	}
	for _, e := range w.picture.currentIn(kind{name: "LimitRange"}, step.At.Namespace) {
		if differ(e, "spec") {
			return &doubt{because: writtenFirst(e)}
		}
	}
	return nil
}

// referenceComes is for a ServiceAccount, a PriorityClass, or whatever an admission rule looks up.
func (w *walk) referenceComes(_ context.Context, step *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if refusal.Reason != merge.Rejected || !refusal.Mentions("not found", "does not exist", "was found") {
		return nil
	}
	for _, e := range w.picture.inReachOf(step.At.Namespace) {
		name, namespace := e.written.Name, e.written.Namespace
		inReach := namespace == "" || namespace == step.At.Namespace
		named := refusal.Mentions(`"`+name+`" not found`, `"`+name+`" does not exist`, "name "+name+" was found")
		// A message that names a kind, as the API server's own do, is not about an object of another.
		ofKind := refusal.ByAdmission() || refusal.Mentions(strings.TrimSuffix(e.written.Kind, "y"))
		if e.creates() && inReach && named && ofKind && !refusal.Mentions("failed calling webhook") {
			return &doubt{because: writtenFirst(e)}
		}
	}
	return nil
}
