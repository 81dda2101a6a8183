package argocd

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// removal is the deletion of an Application. It is a deploy.Procedure.
type removal struct{ syncing }

// Script deletes all that the Application tracks, its hooks too, between the hooks of the deletion.
func (r removal) Script(from, to side.Side) deploy.Script {
	script := deploy.Script{Operation: r.Operation, From: from, To: to}
	var tasks []task
	for _, item := range r.Items(from.Objects, nil) {
		object := item.Object()
		if isGone := item.Desired == nil && !item.Managed() && !lasts(object); isGone || r.app.excludes(object) || r.Offline && IsSkipped(object) {
			continue
		}
		item.Marks, item.Keep = r.app.Tracking.marks(object), keepWith(object)
		script.Items = append(script.Items, item)
		for _, event := range item.Events {
			write, first := r.app.write(item, nil, r.Offline)
			tasks = append(tasks, task{item: item, phase: event, wave: Wave(object), write: write, deletesFirst: first})
		}
		if item.Desired != nil {
			continue
		}
		// A hook that has run is by now an object like any other.
		item.Part = deploy.InManifest
		if item.Kept = r.app.KeptOnRemoval(object); item.Kept.Stays() {
			continue
		}
		for _, key := range []string{"Prune", "Delete"} {
			if r.app.option(object, key) == "confirm" {
				item.Notes = []deploy.Note{deploy.AwaitsConfirmation{Option: key + "=confirm"}}
			}
		}
		tasks = append(tasks, task{item: item, phase: duringSync, wave: Wave(object)})
	}
	script.Actions = r.inWaves(tasks)
	return script
}
