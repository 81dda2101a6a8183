package deploy

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Part says where an object stands in a release. Only those of the manifest belong to it.
type Part int

// The parts.
const (
	InManifest Part = iota
	InHooks
	InCRDs
	// InHousekeeping is what the deployer writes for itself: the release's namespace and its record.
	InHousekeeping
)

// Item is one object of a script, on both sides.
type Item struct {
	// Stored is nil for an object that is new to the release, and Desired for one that leaves it.
	Stored, Desired *manifest.Object
	Part            Part
	// Events holds those of the operation at which it runs as a hook.
	Events []string
	// Repeat marks a second object of the same identity.
	Repeat bool
	// ReadsStored says that the deployer fails if the cluster no longer serves the kind of Stored.
	ReadsStored bool
	Marks       Marks
	// Owner is the Helm release that the live object's annotations are expected to name, if any.
	Owner merge.Release
	// Kept is set if the object stays when it leaves the release, whatever is live. Keep says how a user can make it stay.
	Kept  Kept
	Keep  KeepWith
	Notes []Note
}

// Marks is what a deployer makes of a manifest before it sends it.
type Marks struct {
	Labels, Annotations map[string]string
	// Normalizes says that it reads a built-in object into its Go type, which drops unknown fields, and moves stringData to data.
	Normalizes bool
}

// KeepWith is the annotation that stops a deployer from deleting an object.
type KeepWith struct {
	Key, Value string
	// InManifest says that it counts in the stored manifest, and not on the live object.
	InManifest bool
}

// Object returns the desired object, or else the stored one.
func (i Item) Object() *manifest.Object { return cmp.Or(i.Desired, i.Stored) }

// Managed reports whether the object is part of the release's manifest.
func (i Item) Managed() bool { return i.Part == InManifest }

// IsRecord reports whether the object is the deployer's own record of the new revision.
func (i Item) IsRecord() bool { return i.Part == InHousekeeping && i.Desired.Namespace != "" }

// New reports whether the object is new to the manifest. To Helm's check of ownership, another apiVersion is another object.
func (i Item) New() bool {
	if !i.Managed() || i.Desired == nil {
		return false
	}
	return i.Stored == nil || i.Stored.APIVersion != i.Desired.APIVersion
}

// SameText reports whether both sides have the object, and spell it alike.
func (i Item) SameText() bool {
	return i.Stored != nil && i.Desired != nil && i.Stored.Text == i.Desired.Text
}

// RunsFirst reports whether the object is a hook that runs before the manifest is written.
func (i Item) RunsFirst() bool { return len(i.Events) > 0 && strings.HasPrefix(i.Events[0], "pre-") }

// Normalized reports whether the deployer sends the object as client-go's type for it has it.
func (i Item) Normalized() bool {
	return i.Marks.Normalizes && scheme.Scheme.Recognizes(schema.FromAPIVersionAndKind(i.Object().APIVersion, i.Object().Kind))
}

// Dropped names the fields of one of the item's manifests that never reach the server.
func (i Item) Dropped(object *manifest.Object) []string {
	if !i.Normalized() {
		return nil
	}
	return admission.UnknownFields(admission.Newest(), object.Fields())
}

// Sent returns one of the item's manifests as the deployer sends it.
func (i Item) Sent(object *manifest.Object) map[string]any {
	fields := merge.Placed(object)
	if len(i.Marks.Labels)+len(i.Marks.Annotations) > 0 {
		fields = merge.Marked(object, i.Marks.Labels, i.Marks.Annotations)
	}
	if len(i.Dropped(object)) > 0 {
		fields = merge.Canonical(fields)
	}
	if i.Normalized() {
		return secrets.AsServed(fields)
	}
	return fields
}

// Pair gives each desired object the stored one of its identity. Copies of one object pair in order.
func Pair(stored, desired []*manifest.Object) []*Item {
	waiting := map[manifest.ID][]*manifest.Object{}
	for _, object := range stored {
		waiting[object.ID()] = append(waiting[object.ID()], object)
	}
	seen := map[manifest.ID]bool{}
	items := make([]*Item, 0, max(len(stored), len(desired)))
	add := func(object, desired *manifest.Object) {
		id := object.ID()
		item := &Item{Desired: desired, Repeat: seen[id] && id.Name != ""}
		if queue := waiting[id]; len(queue) > 0 {
			item.Stored, waiting[id] = queue[0], queue[1:]
		}
		if id.Hook {
			item.Part = InHooks
		}
		items, seen[id] = append(items, item), true
	}
	for _, object := range desired {
		add(object, object)
	}
	for _, object := range stored {
		if queue := waiting[object.ID()]; len(queue) > 0 && queue[0] == object {
			add(object, nil)
		}
	}
	return items
}

// Items pairs the objects of two sides, and puts them in order: the hooks that run first, the manifest, what leaves it, the
// hooks that run last, and those of other events.
func (o Operation) Items(stored, desired []*manifest.Object) []*Item {
	items := Pair(stored, desired)
	if o.Removes {
		// A hook of the removal is written, and as part of the release it also leaves.
		running := slices.DeleteFunc(slices.Clone(stored), func(object *manifest.Object) bool { return !o.RunsHook(object) })
		items = append(items, Pair(running, running)...)
	}
	for _, item := range items {
		item.Events = o.eventsOf(item.Desired)
	}
	slices.SortStableFunc(items, func(a, b *Item) int {
		if order := cmp.Compare(phase(a), phase(b)); order != 0 || len(a.Events) == 0 {
			return order
		}
		return byWeight(a, b)
	})
	return items
}

func phase(item *Item) int {
	switch {
	case item.RunsFirst():
		return 0
	case item.Managed():
		return 1
	case len(item.Events) > 0:
		return 2
	}
	return 3
}
