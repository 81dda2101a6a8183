// Package digest picks out of a plan what a reviewer must see, as plain data that any format can print.
package digest

import "github.com/helm-diff2/helm-diff2/plan"

// Digest is what a reviewer must see of one release. It shares maps with the plan: copy one before changing it.
type Digest struct {
	Blockers, Warnings []Finding
	// Notes leaves out the restarts, which have a list of their own.
	Notes []Finding
	// Added leaves out hooks.
	Removed, Added []plan.Object
	Images         []Image
	// Restarts lists the workloads whose pods are replaced.
	Restarts []plan.Object
	Hooks    []HookEvent
	Access   []Access
	CRDs     []CRD
	// Repeats lists the changes that many objects share, the most common first.
	Repeats []Repeat
	// OnlyRepeats lists the objects in which nothing else changes.
	OnlyRepeats []plan.Object
	// Changes holds all other objects, with the repeats taken out of their fields and texts.
	Changes []Change
}

// Of returns the digest of a release. Nothing in it tells of the content of the suppressed kinds.
func Of(release plan.Release, suppressedKinds []string) Digest {
	changes := Changes(release, suppressedKinds)
	repeats := findRepeats(changes)
	rest, onlyRepeats := foldRepeats(changes, repeats)
	return Digest{
		Blockers:    groupFindings(release.Findings, plan.Blocker),
		Warnings:    groupFindings(release.Findings, plan.Warning),
		Notes:       notes(release.Findings),
		Removed:     removed(release.Changes),
		Added:       added(release.Changes),
		Images:      images(changes),
		Restarts:    restarts(release.Findings),
		Hooks:       hookEvents(release.Hooks),
		Access:      widerAccess(changes),
		CRDs:        changedCRDs(changes),
		Repeats:     repeats,
		OnlyRepeats: onlyRepeats,
		Changes:     rest,
	}
}
