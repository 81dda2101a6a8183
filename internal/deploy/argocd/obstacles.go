package argocd

import (
	"reflect"
	"slices"
	"time"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// obstacles returns what stops the sync, or holds it up.
func (s syncing) obstacles(resources []resource, starts bool) (notes []deploy.Note) {
	if moves := s.earlier.ProjectName != "" && s.earlier.ProjectName != s.app.ProjectName; moves && s.app.Project == nil {
		notes = append(notes, deploy.ProjectUnseen{Project: s.app.ProjectName})
	}
	refusals := s.app.refusals()
	if !starts {
		// An Application that was refused before, and that has nothing to deploy, is not this commit's fault.
		if s.Offline && reflect.DeepEqual(refusals, s.earlier.refusals()) {
			return notes
		}
		return append(notes, refusals...)
	}
	if len(refusals) == 0 {
		refusals = s.app.Project.refusalsOf(s.toBePermitted(resources), s.app.Destination)
	}
	if s.app.Suspended() {
		notes = append(notes, deploy.Paused{Annotation: skipReconcileAnnotation})
	} else if window, isClosed := s.app.Project.closedWindow(s.app, time.Now()); isClosed {
		notes = append(notes, window)
	}
	return append(notes, refusals...)
}

// toBePermitted returns the objects that Argo CD holds against the project before it writes any.
func (s syncing) toBePermitted(resources []resource) (objects []*manifest.Object) {
	for _, r := range resources {
		if isTask := r.Desired != nil && (r.Managed() || len(r.Events) > 0); isTask {
			objects = append(objects, r.Desired)
		}
	}
	namespace := &manifest.Object{APIVersion: "v1", Kind: "Namespace", Name: s.app.Destination.Namespace}
	isDeclared := slices.ContainsFunc(objects, func(object *manifest.Object) bool { return idOf(object) == namespace.ID() })
	if s.observed != nil && s.observed.lacksNamespace && !isDeclared {
		objects = append(objects, namespace)
	}
	return objects
}
