package e2e

import (
	"maps"
	"reflect"
	"slices"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// judgeLocalMerge holds the plan of --dry-run=none against what Helm left. It must leave the same objects,
// and for each of them:
//
//  1. The planned object, once the server has taken it in, is the real one. This excuses what the server
//     does to every write and nothing else: it fills in defaults and a Service's address, spells values its
//     own way, and drops nulls and unknown fields. A new claim is also excused its finalizer.
//  2. No field is said to change that stayed as it was, but for those that unknowable lists.
func (c *oracleCase) judgeLocalMerge(local plan.Release, before, after map[string]tree, owners map[string]merge.Owners, story string) {
	planned := plannedObjects(local, before)
	require.ElementsMatch(c.t, slices.Collect(maps.Keys(after)), slices.Collect(maps.Keys(planned)), "the local merge leaves other objects\n%s", story)
	for key, change := range planned {
		left, completed := c.leftAndCompleted(change, story)
		require.Empty(c.t, fieldpath.CompareByPosition(left, completed), "%s: {path, real, merged locally}\n%s", key, story)
		if change.Before == nil {
			continue
		}
		invented := slices.DeleteFunc(fieldpath.Compare(change.Before, change.After), func(difference fieldpath.Difference) bool {
			changed := !reflect.DeepEqual(difference.Path.Get(left), difference.Before)
			return changed || unknowable(difference, c.stored[key], owners[key])
		})
		require.Empty(c.t, invented, "%s: the local merge invents {path, live, merged locally}\n%s", key, story)
	}
}

// unknowable reports whether only the server can tell that the difference is none.
func unknowable(difference fieldpath.Difference, stored tree, owners merge.Owners) bool {
	if difference.After != nil {
		// A Gadget's schema lacks this field, so the server drops it.
		return difference.Path.String() == "spec.unknown"
	}
	// The field is removed, and comes back because its value happens to be the default. Nothing shows
	// that where the old chart spelt it out, or where someone else owns it.
	return !merge.Blank(difference.Path.Get(stored)) || slices.Contains(owners.Of(difference.Path), otherManager)
}

// plannedObjects returns both sides of every object that the plan says will be there, changed or not.
func plannedObjects(release plan.Release, live map[string]tree) map[string]plan.Change {
	planned := map[string]plan.Change{}
	for key, object := range live {
		planned[key] = plan.Change{Before: object, After: object}
	}
	// An object that becomes a hook is removed and added under one name, so the removals come first.
	for _, change := range release.Changes {
		if change.Action == plan.Remove {
			delete(planned, change.Kind+" "+change.Name)
		}
	}
	for _, change := range release.Changes {
		key := change.Kind + " " + change.Name
		switch {
		case change.Transient:
			delete(planned, key)
		case change.Action != plan.Orphan && change.After != nil:
			planned[key] = change
		}
	}
	return planned
}

// leftAndCompleted returns the object that Helm left, and the planned one as the server would store it.
func (c *oracleCase) leftAndCompleted(change plan.Change, story string) (left, completed tree) {
	planned := &unstructured.Unstructured{}
	require.NoError(c.t, planned.UnmarshalJSON([]byte(asJSON(change.After))))
	objects := c.objectsOf(speciesOf(planned.GetKind()), planned.Object)
	live, err := objects.Get(c.t.Context(), planned.GetName(), metav1.GetOptions{})
	require.NoError(c.t, err, story)
	planned.SetResourceVersion(live.GetResourceVersion())
	if change.Before == nil && planned.GetKind() == "PersistentVolumeClaim" {
		// Admission adds this to a create, but not to the update below.
		planned.SetFinalizers([]string{"kubernetes.io/pvc-protection"})
	}
	stored, err := objects.Update(c.t.Context(), planned, metav1.UpdateOptions{DryRun: []string{metav1.DryRunAll}})
	require.NoError(c.t, err, "the local merge gives %s\n%s", asJSON(change.After), story)
	return withoutBookkeeping(*live), withoutBookkeeping(*stored)
}
