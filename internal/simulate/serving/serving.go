// Package serving is a small model of what serves what: workloads and their pods, Services, routes, budgets, volumes and
// configuration, before, during and after a rollout. Each harm is a question to it, in a file of its own. It knows no deployer,
// and tells only of what held before and is broken by the changes that it is given.
package serving

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// Change is one object before and after a deploy. Either is nil where there is none, and they are one pointer if it stays as it is.
type Change struct {
	Before, After *manifest.Object
	// MadeAnew says that it is deleted in between.
	MadeAnew bool
	Phase    Phase
	// PodsFail says that the new pods of a workload are refused, or lack something that they name. PodsDeleted says that the
	// deployer deletes the old ones itself.
	PodsFail, PodsDeleted bool
	// LowersReplicas says that the new manifest asks for fewer than the old one did.
	LowersReplicas bool
}

// Phase is when an object is written.
type Phase int

// The phases.
const (
	WithManifest Phase = iota
	FirstHooks
	LastHooks
)

func (c Change) object() *manifest.Object { return cmp.Or(c.After, c.Before) }

func (c Change) changes() bool { return c.Before != c.After || c.MadeAnew || c.PodsDeleted }

// Kind is an API group and a kind in it.
type Kind = schema.GroupKind

func kindOf(object *manifest.Object) Kind { return Kind{Group: object.Group(), Kind: object.Kind} }

// Outside is all that is not of the release.
type Outside interface {
	// List returns the objects of a kind in one namespace, or in all. The release's own may be among them.
	List(of Kind, namespace string, reach Reach) ([]Change, Answer)
	// Get returns a live object, or nil if none is known.
	Get(of Kind, namespace, name string) map[string]any
}

// Reach is how far a question looks. Each costs more than InBatch, and so is asked only on a suspicion.
type Reach int

// The reaches.
const (
	// InBatch is the other releases that are planned together with this one.
	InBatch Reach = iota
	// InDependents adds the skipped releases that need this one, which takes their renders.
	InDependents
	// InCluster adds the live objects to InBatch, which takes a request.
	InCluster
	// Everywhere adds the skipped releases to InCluster.
	Everywhere
)

// Answer says whether a list is all there is.
type Answer int

// The answers.
const (
	NotAsked Answer = iota
	Refused
	Complete
)

// Report is what the model has found.
type Report struct {
	Rollouts []Rollout
	Harms    []Harm
}

// Harm is one fact about an object, which need not be of the release. The type of the fact stands beside its question.
type Harm struct {
	Object *manifest.Object
	Fact   any
}

// Unlisted is the fact that objects which the change to this one may well break could not be listed.
type Unlisted struct{ Kind Kind }

// Examine asks every question about the objects of one release.
func Examine(changes []Change, outside Outside) Report {
	m := newModel(changes, outside)
	// The other questions need to know which pods never start.
	harms := placement{m}.findStuck()
	for _, question := range []func() []Harm{
		m.endpoints, m.brokenRoutes, m.blindMonitors, m.staleConfig, m.replicasReset, m.blockedDrains, m.lostAddresses,
		m.revokedTokens, m.dataLeftBehind, m.passwordMismatches,
	} {
		harms = append(harms, question()...)
	}
	return Report{Rollouts: m.rollouts(), Harms: harms}
}
