package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// applying is what Flux does about one Kustomization, or about its deletion. It is a deploy.Procedure.
type applying struct {
	deploy.Operation
	by Kustomization
	// api is nil where no cluster is asked.
	api *cluster.API
}

// Outline returns what is known of it before anything is built.
func (a applying) Outline() deploy.Operation { return a.Operation }

// Script applies each object, and prunes those that leave. What a race may delete is deleted.
func (a applying) Script(from, to side.Side) deploy.Script {
	items := a.items(from, to)
	if a.by.Suspended && !a.Removes {
		return suspended(a.Operation, Suspended{Waiting: differing(items), Known: a.Offline, Source: a.by.SuspendedSource})
	}
	var first, writes, last []deploy.Action
	for _, item := range items {
		if item.Desired == nil {
			last = append(last, a.pruning(item))
			continue
		}
		if a.mayBeLostFirst(item) {
			first = append(first, &deploy.Delete{Item: item, Purpose: deploy.Reinstall, Keeps: a.keeps(deploy.Kept{})})
		}
		writes = append(writes, a.write(item))
	}
	script := deploy.Script{Operation: a.Operation, From: from, To: to, Items: items, Actions: slices.Concat(first, writes, last)}
	if len(a.by.HoldsUp) > 0 {
		script.Notes = append(script.Notes, HoldsUp{Releases: a.by.HoldsUp})
	}
	if a.by.SuspendedLate {
		script.Notes = append(script.Notes, deploy.SuspendedLate{})
	}
	if a.Removes && a.by.Interim != nil {
		script.Notes = append(script.Notes, RemovedLate{})
	}
	return a.by.around(script)
}

func (a applying) items(from, to side.Side) (items []*deploy.Item) {
	_, marks, _ := a.by.controller()
	for _, item := range deploy.Pair(from.Objects, to.Objects) {
		if item.Stored == nil && a.by.Inherits != nil {
			item.Stored = inherited(item.Desired, a.by.Inherits(item.Desired))
		}
		pausedByHand := !a.Offline && a.by.LeavesAlone(headOf(item.Stored))
		taker := a.takerOf(item)
		switch {
		case item.Desired != nil && (pausedByHand || a.by.LeavesAlone(headOf(item.Desired))):
			continue
		case taker != nil && taker.InTime:
			continue
		case a.Offline && item.Stored != nil && a.by.HasMark(headOf(item.Desired), "ssa", "IfNotPresent"):
			item.Desired = item.Stored
		}
		item.Marks, item.Keep = deploy.Marks{Labels: a.by.labels(), Normalizes: true}, deploy.KeepWith{Key: marks + "prune", Value: "disabled"}
		items = append(items, item)
	}
	return items
}

// inherited returns the old side of an object whose old fields may be nil.
func inherited(desired *manifest.Object, fields map[string]any) *manifest.Object {
	switch {
	case fields == nil:
		return nil
	case manifest.Format(fields) == manifest.Format(desired.Fields()):
		return desired
	}
	return desired.With(fields, manifest.Format(fields))
}

func differing(items []*deploy.Item) (objects []*manifest.Object) {
	for _, item := range items {
		if !item.SameText() {
			objects = append(objects, item.Object())
		}
	}
	return objects
}

func (a applying) takerOf(item *deploy.Item) *Taker {
	if item.Desired != nil || a.by.TakerOf == nil {
		return nil
	}
	return a.by.TakerOf(item.Stored)
}

// keeps returns the test of a deletion, given the Kustomization's own reason to keep objects.
func (a applying) keeps(byEntry deploy.Kept) func(*manifest.Object) deploy.Kept {
	return func(object *manifest.Object) deploy.Kept {
		return cmp.Or(a.by.KeptByMark(headOf(object), !a.Offline), byEntry)
	}
}

// leavesInterim reports whether the old spec finds the object gone from the new files.
func (a applying) leavesInterim(item *deploy.Item) bool {
	return a.by.Interim != nil && item.Stored != nil && !a.by.Interim.Has(item.Stored)
}

// upset notes on the item that its fate hangs on a race, unless a mark keeps it in any case.
func (a applying) upset(item *deploy.Item, why UpsetReason, taker *Taker) {
	if a.keeps(deploy.Kept{})(item.Stored).Stays() {
		return
	}
	note := Upset{Why: why, Object: diff.Name(item.Stored), By: a.by.identity()}
	if taker != nil {
		note.To = taker.Object
	}
	item.Notes = append(item.Notes, note)
}

// mayBeLostFirst reports whether Flux may delete an object that stays, and then make it anew.
func (a applying) mayBeLostFirst(item *deploy.Item) bool {
	if a.leavesInterim(item) && a.by.Interim.Prune {
		a.upset(item, OldSpecDeletes, nil)
		return true
	}
	return item.Stored != nil && a.by.Upset != nil
}

func (a applying) pruning(item *deploy.Item) *deploy.Delete {
	kept := a.by.keptOnPruning()
	switch {
	case a.Removes && a.leavesInterim(item) && a.by.Interim.Prune:
		a.upset(item, OldSpecDeletes, nil)
	case a.Removes:
		kept = a.by.KeptOnRemoval()
	case a.by.Upset != nil:
		kept = deploy.Kept{}
	case a.leavesInterim(item) && a.by.Interim.Prune && !a.by.Prune:
		kept = deploy.Kept{}
		a.upset(item, OldSpecDeletes, nil)
	case a.leavesInterim(item) && !a.by.Interim.Prune && a.by.Prune:
		a.upset(item, OldSpecKeeps, nil)
	}
	if taker := a.takerOf(item); taker != nil && !kept.Stays() {
		a.upset(item, Moves, taker)
	}
	return &deploy.Delete{Item: item, Purpose: deploy.Prune, Keeps: a.keeps(kept)}
}

func (a applying) write(item *deploy.Item) *deploy.Write {
	object := item.Desired
	// Most orders count on the object that is there too.
	marked := func(name, value string) bool {
		return a.by.HasMark(headOf(object), name, value) || a.by.HasMark(headOf(item.Stored), name, value)
	}
	write := &deploy.Write{
		Item: item, Original: deploy.LastApplied, Leaves: a.by.Leaves, AlsoNeeds: []string{"get"},
		Method:  merge.Method{ServerSide: true, ForceConflicts: true, Migrate: !a.Offline, UndoesKubectl: !marked("ssa", "Merge")},
		Reading: deploy.Reading{Lookup: deploy.AfterCRDs},
	}
	write.Manager, _, _ = a.by.controller()
	if a.by.HasMark(headOf(object), "ssa", "IfNotPresent") {
		write.Verb = deploy.CreateIfMissing
	}
	switch interim := a.by.Interim; {
	case a.by.Force || marked("force", "enabled"):
		write.OnImmutable = deploy.RecreateIfInvalid
	case interim != nil && interim.Force && interim.Has(object):
		write.OnImmutable = deploy.RecreateIfInvalid
		item.Notes = append(item.Notes, ForcedByOldSpec{By: a.by.identity()})
	}
	write.Reading.LacksNamespace = !a.by.HasTargetNamespace && object.Namespace != "" && fieldpath.Get[string](object.Metadata(), "namespace") == ""
	write.Objection = a.objectionTo(item, write.Reading.LacksNamespace)
	return write
}

func (a applying) objectionTo(item *deploy.Item, lacksNamespace bool) deploy.Objection {
	isFluxs := strings.HasSuffix(item.Desired.Group(), ".fluxcd.io")
	switch {
	case item.Desired.Name == "":
		return deploy.NoName{}
	case isFluxs && lacksNamespace:
		return deploy.NoNamespace{}
	case isFluxs && a.successorOf(item.Desired) != "":
		return deploy.InvalidSpec{Problems: []string{"the cluster no longer serves " + item.Desired.APIVersion + "; write " + a.successorOf(item.Desired)}}
	case isFluxs && a.by.Refuses != nil && !item.SameText():
		problems := a.by.Refuses(item.Desired.Fields())
		if item.Stored != nil && len(problems) > 0 {
			// What the old side has is taken to be deployed.
			accepted := a.by.Refuses(item.Stored.Fields())
			problems = slices.DeleteFunc(problems, func(problem string) bool { return slices.Contains(accepted, problem) })
		}
		if len(problems) > 0 {
			return deploy.InvalidSpec{Problems: problems}
		}
	}
	return deploy.ReadMetadata(item.Desired)
}

// successorOf returns the later apiVersion in which the cluster serves a kind in the place of the object's, if it does.
func (a applying) successorOf(object *manifest.Object) string {
	if a.api == nil {
		return ""
	}
	if _, served := a.api.Resource(object.APIVersion, object.Kind); served {
		return ""
	}
	other, served := a.api.AnyVersion(object.Group(), object.Kind)
	if !served || version.CompareKubeAwareVersionStrings(other.Version, path.Base(object.APIVersion)) < 0 {
		return ""
	}
	return other.GroupVersion().String()
}
