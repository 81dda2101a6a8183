package terraform

import (
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// applying is what the provider does about one resource. It is a deploy.Procedure.
type applying struct {
	// Procedure is Helm's.
	deploy.Procedure
	resource Resource
	// uninstall and its side are set for a replacement, of which they are sure even where the new chart does not render.
	uninstall   deploy.Procedure
	uninstalled side.Side
}

// Outline returns what is known of it before the chart is rendered.
func (a applying) Outline() deploy.Operation { return a.inTerraformsWords(a.Procedure.Outline()) }

func (a applying) inTerraformsWords(operation deploy.Operation) deploy.Operation {
	r := a.resource
	operation.Traits = deploy.Traits{
		Deployer: "Terraform", Writer: "Helm", Settings: deploy.Settings{Replace: "force_update = true", CreateNamespace: "create_namespace = true"},
	}
	operation.Verb, operation.HasPlaceholders = "apply", r.HasPlaceholders
	operation.ChangesRecord = operation.ChangesRecord || r.MayChange || r.Action == Create
	if r.Action == Keep {
		operation.Name, operation.Command, operation.Events, operation.ChangesRecord = plan.Upgrade, "", nil, false
	}
	return operation
}

// Script is Helm's, unless Terraform does not run that or the new objects are not known.
func (a applying) Script(from, to side.Side) deploy.Script {
	r := a.resource
	// A value that leaves the configuration is meant to go. valueNotes tells of the others.
	to.ResetsValues = true
	script := deploy.Script{Operation: a.Procedure.Outline(), From: from, To: to}
	switch isRendered := to.Chart != nil; {
	case r.Action == Keep:
		if objects := edited(from, to); isRendered && len(objects) > 0 {
			script.Notes = []deploy.Note{deploy.NotPlanned{Address: r.Address, Objects: objects}}
		}
	case r.Action == Destroy || isRendered:
		script = a.Procedure.Script(from, to)
		script.Notes = append(script.Notes, r.valueNotes(script)...)
		if r.RecreatePods && r.Action == Update {
			script.Notes = append(script.Notes, deploy.DeletesPods{})
		}
	case r.Action == Replace:
		script = a.uninstall.Script(a.uninstalled, to)
		script.Name = plan.Upgrade
	default:
		script.Command = ""
		if r.Action == Create {
			script.Name = plan.Install
		}
	}
	script.Operation, script.Notes = a.inTerraformsWords(script.Operation), append(script.Notes, r.Notes...)
	if _, neverStarts := deploy.Find[deploy.NameInUse](r.Notes); neverStarts {
		script.Notes = slices.DeleteFunc(script.Notes, func(note deploy.Note) bool { _, is := note.(deploy.Obstructed); return is })
	}
	return script
}

// edited returns the objects that differ between the sides, but for those that do from one render to the next.
func edited(from, to side.Side) (objects []*manifest.Object) {
	unstable := map[*manifest.Object]bool{}
	for _, position := range to.Unstable {
		unstable[to.Objects[position]] = true
	}
	for _, item := range deploy.Pair(from.Objects, to.Objects) {
		onBothSides := item.Stored != nil && item.Desired != nil
		same := item.SameText() || onBothSides && reflect.DeepEqual(item.Stored.Fields(), item.Desired.Fields())
		if !same && !unstable[item.Desired] {
			objects = append(objects, item.Object())
		}
	}
	return objects
}
