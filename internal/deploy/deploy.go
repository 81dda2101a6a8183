// Package deploy turns two sides into a script: what a deployer does to the cluster, action by action. This package is the
// vocabulary of scripts, and each deployer has a folder.
package deploy

import (
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Procedure is one thing that a deployer is about to do to one release: an upgrade, a rollback, a sync, a removal.
type Procedure interface {
	// Outline returns what is known of it before any chart is rendered.
	Outline() Operation
	// Script returns the way from one side to the other. It has no actions where the deployer would do nothing.
	Script(from, to side.Side) Script
}

// Script is all that a deployer does between two sides.
type Script struct {
	Operation
	From, To side.Side
	// Items holds each object of the two sides, and what the deployer writes for itself, in the order in which it takes them.
	Items   []*Item
	Actions []Action
	// Rights are those that it needs besides what its actions do.
	Rights []Right
	// RunsAs is set where it is known whose rights count.
	RunsAs *Account
	Notes  []Note
	// OnForbiddenUpdate, if it is set, is run in this one's place once the server answers a write with "Forbidden: updates".
	OnForbiddenUpdate *Script
}

// Hooks lists each run of a hook, in order.
func (s Script) Hooks() []plan.Hook {
	var runs []plan.Hook
	for _, action := range s.Actions {
		if await, isHook := action.(*AwaitHook); isHook {
			runs = append(runs, plan.Hook{Event: await.Event, Kind: await.Item.Desired.Kind, Name: await.Item.Desired.Name})
		}
	}
	return runs
}
