package apply

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// sync is one sync, or the removal of all that has been synced. It is a deploy.Procedure.
type sync struct {
	deploy.Operation
	rules Rules
}

// Outline returns what is known of the sync before anything is rendered.
func (s sync) Outline() deploy.Operation { return s.Operation }

// Script writes each object between the hooks, and prunes those that leave.
func (s sync) Script(from, to side.Side) deploy.Script {
	script := deploy.Script{Operation: s.Operation, From: from, To: to, Items: s.items(from, to)}
	if s.rules.Suspended {
		script.Notes = []deploy.Note{deploy.Suspended{}}
	}
	emptied := s.rules.KeptIfEmpty && !slices.ContainsFunc(to.Objects, s.isDeclared)
	var writes, deletions []deploy.Action
	var hooks []*deploy.Write
	for _, item := range script.Items {
		switch {
		case item.Desired == nil:
			if deletion := s.deletion(item, emptied); deletion != nil {
				deletions = append(deletions, deletion)
			}
		case len(item.Events) > 0:
			hooks = append(hooks, s.write(item))
		case item.Managed():
			writes = append(writes, s.write(item))
		}
	}
	script.Actions = s.AroundHooks(hooks, slices.Concat(writes, deletions))
	return script
}

func (s sync) items(from, to side.Side) (items []*deploy.Item) {
	for _, item := range s.Items(from.Objects, to.Objects) {
		options := s.rules.Options(item.Object())
		if options.Skipped {
			continue
		}
		// With no cluster, the old side is all there is to say whether it was deployed.
		if item.Stored != nil && s.Offline && s.rules.Options(item.Stored).Skipped {
			item.Stored = nil
		}
		if item.Stored != nil && item.Desired != nil && options.OnlyCreate {
			item.Desired = item.Stored
		}
		item.Marks, item.Keep, item.Notes = options.Marks, options.Keep, options.Notes
		if item.Part == deploy.InHooks && s.Name == plan.Upgrade {
			item.Notes = append(slices.Clip(item.Notes), deploy.StartsNoSync{})
		}
		items = append(items, item)
	}
	return items
}

// isDeclared reports whether it is one of the objects that a sync keeps as the repository has them.
func (s sync) isDeclared(object *manifest.Object) bool {
	return object.Hook == nil && !s.rules.Options(object).Implied
}

func (s sync) write(item *deploy.Item) *deploy.Write {
	object, options := item.Desired, s.rules.Options(item.Desired)
	write := &deploy.Write{
		Item: item, Manager: s.rules.FieldManager, Method: merge.Method{ThreeWayJSON: true}, Original: deploy.LastApplied,
		OnImmutable: options.OnImmutable, Reading: deploy.Reading{Lookup: deploy.AfterCRDs}, Objection: deploy.ReadMetadata(object), AlsoNeeds: []string{"get"},
	}
	switch {
	case options.Replace:
		write.Method = merge.Method{Replace: true}
	case options.ServerSide:
		write.Method = merge.Method{ServerSide: true, ForceConflicts: true, Migrate: !s.Offline}
	}
	switch {
	case options.OnlyCreate:
		write.Verb = deploy.CreateIfMissing
	case item.DeletedFirst():
		write.Verb = deploy.Create
	}
	write.Reading.LacksNamespace = s.rules.NeedsNamespaces && object.Namespace != "" && fieldpath.Get[string](object.Metadata(), "namespace") == ""
	// The deployer makes up the name of a hook that has only the start of one.
	namedByDeployer := item.Part == deploy.InHooks && fieldpath.Get[string](object.Metadata(), "generateName") != ""
	switch {
	case object.Name == "" && !namedByDeployer:
		write.Objection = deploy.NoName{}
	case write.Reading.LacksNamespace && options.Namespaced:
		write.Objection = deploy.NoNamespace{}
	}
	return write
}

// deletion returns that of an object which leaves, or nil. emptied says that the sync will not start for lack of objects.
func (s sync) deletion(item *deploy.Item, emptied bool) *deploy.Delete {
	switch {
	case s.Removes && !s.rules.Cascades:
		item.Kept = deploy.Kept{Because: deploy.EntryDoesNotCascade}
		return nil
	case s.Removes && !item.Managed():
		item.Kept = s.rules.Options(item.Stored).KeptOnRemoval
		return nil
	case !item.Managed():
		return nil
	}
	return &deploy.Delete{Item: item, Purpose: deploy.Prune, Keeps: func(object *manifest.Object) deploy.Kept {
		switch options := s.rules.Options(object); {
		case s.Removes:
			return options.KeptOnRemoval
		case emptied && !options.Kept.Stays():
			return deploy.Kept{Because: deploy.EntryWouldBeEmpty}
		default:
			return options.Kept
		}
	}}
}
