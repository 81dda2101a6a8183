// Package apply makes the scripts of a deployer that applies plain objects and keeps no record of a release, as Flux does for
// a Kustomization and Argo CD for an Application.
package apply

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// The events of the hooks of a sync.
const (
	PreSync  = "pre-sync"
	PostSync = "post-sync"
)

// Rules are how one Kustomization or Application is synced. They are a deploy.Deployer.
type Rules struct {
	Deployer, Entry, FieldManager string
	Settings                      deploy.Settings
	// Suspended says that it deploys nothing until that is lifted, and Cascades that its objects are deleted when it leaves
	// the repository itself.
	Suspended, Cascades bool
	CreateNamespace     bool
	// NeedsNamespaces says that it has no default namespace for an object that names none.
	NeedsNamespaces bool
	// HasPlaceholders says that made-up text stands in its objects for values that could not be had.
	HasPlaceholders bool
	// KeptIfEmpty says that nothing is pruned when no object would be left.
	KeptIfEmpty bool
	// Options returns those of one object, whose annotations may overrule the deployer's.
	Options func(*manifest.Object) Options
	// Tracks reports whether a live object, of which it sees the head alone, is the deployer's.
	Tracks func(*manifest.Object) bool
}

// Options say how one object is written and deleted.
type Options struct {
	Marks deploy.Marks
	// ServerSide forces conflicts. Without it, and without Replace, the object is applied as kubectl does.
	ServerSide, Replace bool
	OnImmutable         deploy.Fallback
	// OnlyCreate leaves an object as it is once it exists.
	OnlyCreate bool
	// Skipped says that the deployer neither writes nor prunes it.
	Skipped bool
	// Implied says that no manifest has it: the deployer writes it because of a setting.
	Implied bool
	// Namespaced says that the deployer knows its kind to be so.
	Namespaced bool
	// Kept is for when the object leaves, and KeptOnRemoval for when what declares it does.
	Kept, KeptOnRemoval deploy.Kept
	Keep                deploy.KeepWith
	Notes               []deploy.Note
}
