// Package digest picks out of a plan what a reviewer must see, as plain data that any format can print.
package digest

import "github.com/helm-diff2/helm-diff2/plan"

// Digest is what a reviewer must see of one release. It shares maps with the plan: copy one before changing it.
type Digest struct {
	Availability Availability
	Settings     []Setting
	// Added leaves out hooks.
	Removed, Added []plan.Object
	Images         []Image
	// Restarts lists the workloads whose pods are replaced, and of which Availability does not tell.
	Restarts []plan.Object
	Hooks    []HookEvent
	Access   []Access
	CRDs     []CRD
	Why      Why
	// OtherFields says where to look in the diffs.
	OtherFields []Fields
	// Repeats lists the changes that many objects share, the most common first.
	Repeats []Repeat
	// OnlyRepeats lists the objects in which nothing else changes.
	OnlyRepeats []plan.Object
	// OnlyNames lists the objects of two releases that differ in nothing but the release's name and namespace.
	OnlyNames []plan.Object
	// Changes holds all other objects, without the repeats and those names, and without the schemas that CRDs sum up.
	Changes []Change
}

// Of returns the digest of a release. Nothing in it tells of the content of the suppressed kinds.
func Of(release plan.Release, suppressedKinds []string) Digest {
	changes, onlyNames := foldNames(Changes(withSuccessors(release), suppressedKinds), release)
	summed := withoutSchemas(changes)
	repeats := findRepeats(summed)
	rest, onlyRepeats := foldRepeats(summed, repeats)
	return Digest{
		Availability: availability(release),
		Settings:     settings(rest),
		Removed:      removed(release.Changes),
		Added:        added(release.Changes),
		Images:       images(changes),
		Restarts:     untoldRestarts(release),
		Hooks:        hookEvents(release.Hooks),
		Access:       widerAccess(changes),
		CRDs:         changedCRDs(changes),
		Why:          whyOf(release, summed),
		OnlyNames:    onlyNames,
		OtherFields:  otherFields(rest),
		Repeats:      repeats,
		OnlyRepeats:  onlyRepeats,
		Changes:      rest,
	}
}
