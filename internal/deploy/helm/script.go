package helm

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Script returns Helm's actions in its order: crds/, the namespace, the record, the first hooks, the manifest, the
// deletion of what leaves it, and the last hooks.
func (c Command) Script(from, to side.Side) deploy.Script {
	ownItems, ownActions := c.housekeeping()
	items := c.items(from, to)
	helm := quirks{patchesUnowned: c.Client.Version.PatchesUnowned(), allowsGenerateName: c.Client.Version.AllowsGenerateName()}
	var folder, writes, deletions []deploy.Action
	var hooks []*deploy.Write
	for _, item := range items {
		switch {
		case item.Desired == nil:
			if deletion := c.deletion(item); deletion != nil {
				deletions = append(deletions, deletion)
			}
		case item.Part == deploy.InCRDs && c.CRDs.Applies():
			folder = append(folder, c.folderWrite(item))
		case len(item.Events) > 0:
			hooks = append(hooks, c.hookWrite(item))
		case item.Managed():
			writes = append(writes, c.manifestWrite(item, helm))
		}
	}
	return deploy.Script{
		Operation: c.Operation, From: from, To: to, Items: slices.Concat(ownItems, items), Rights: c.recordRights(), Notes: c.notes(to),
		Actions: slices.Concat(folder, ownActions, c.AroundHooks(hooks, slices.Concat(writes, deletions))),
	}
}

func (c Command) items(from, to side.Side) []*deploy.Item {
	var items []*deploy.Item
	if c.RendersChart {
		for _, object := range to.CRDs {
			items = append(items, &deploy.Item{Desired: object, Part: deploy.InCRDs})
		}
	}
	labels, annotations := c.Release.Marks()
	for _, item := range c.Items(from.Objects, to.Objects) {
		item.Keep = deploy.KeepWith{Key: merge.PolicyAnnotation, Value: "keep"}
		if item.Managed() {
			item.Owner, item.ReadsStored = c.Release, true
			item.Marks = deploy.Marks{Labels: labels, Annotations: annotations}
		}
		if item.New() && item.Stored != nil && c.Client.Version.DeletesOnNewAPIVersion() {
			item.Notes = []deploy.Note{deploy.DeletedAfterUpdate{Helm: c.Client.Version.Version}}
		}
		items = append(items, item)
	}
	if c.Removes {
		for _, object := range from.CRDs {
			items = append(items, &deploy.Item{Stored: object, Part: deploy.InCRDs})
		}
	}
	return items
}

// deletion returns that of an object which leaves the release, or nil.
func (c Command) deletion(item *deploy.Item) *deploy.Delete {
	if c.Removes {
		return c.Uninstalls(item)
	}
	if !item.Managed() {
		return nil
	}
	return &deploy.Delete{Item: item, Purpose: deploy.Prune, Keeps: keptByLivePolicy, LooksFirst: true, Tolerated: c.Client.Version.IgnoresFailedDeletes()}
}

// Helm reads the keep policy from the live object, so an annotation that was added or removed by hand counts.
func keptByLivePolicy(object *manifest.Object) deploy.Kept {
	if policy, _ := object.Annotation(merge.PolicyAnnotation); policy == "keep" {
		return keptByPolicy(policy)
	}
	return deploy.Kept{}
}

func (c Command) notes(to side.Side) (notes []deploy.Note) {
	if c.Obstacle != deploy.NoObstacle {
		notes = append(notes, deploy.Obstructed{Obstacle: c.Obstacle, History: c.Client.History})
	}
	if target := c.rollsBackTo; target != nil && neverDeployed(target.Status) {
		notes = append(notes, deploy.RollsBackToFailure{Status: target.Status})
	}
	if to.BytesOverLimit > 0 {
		notes = append(notes, deploy.RecordTooLarge{BytesOverLimit: to.BytesOverLimit})
	}
	if len(to.EmptyCRDFiles) > 0 {
		notes = append(notes, deploy.EmptyCRDFiles{Files: to.EmptyCRDFiles})
	}
	return notes
}

func neverDeployed(status string) bool {
	return status == "failed" || strings.HasPrefix(status, "pending")
}
