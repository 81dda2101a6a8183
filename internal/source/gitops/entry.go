// Package gitops holds what the sources for Flux and Argo CD share: their entries, and the repositories that they read.
package gitops

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/deploy/flux"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Reader is what a source has to read one side with.
type Reader struct {
	Repositories *Repositories
	// Live is nil where no cluster is asked.
	Live Live
	// Base is set for the head of a pull request. It waits for the entries of the base, and has none if that cannot be read.
	Base func() []Entry
	// Render is for an entry whose objects may declare more entries, as an app of apps that is a chart does.
	Render func(context.Context, Entry) ([]*manifest.Object, error)
}

// Live reads the cluster in which the deployer runs. An object that is not there, or whose kind is not, is nil.
type Live interface {
	Get(ctx context.Context, apiVersion, kind, namespace, name string) (map[string]any, error)
	List(ctx context.Context, apiVersion, kind, namespace, labelSelector string) ([]map[string]any, error)
}

// Entry is what is deployed as one: a HelmRelease, a Kustomization's plain objects, or an Application.
type Entry struct {
	// Name is the Helm release's, or else that of the declaring object. Namespace is where its objects go.
	Name, Namespace string
	// Object declares it, and is what pairs the two sides of a pull request.
	Object plan.Object
	// Labels are those of that object, and Declaration is the source's own form of it, for the reading of the other side.
	Labels      map[string]string
	Declaration any
	// Parent is the Object of the entry that declares this one, and nil at the top.
	Parent *plan.Object
	// Generator is the ApplicationSet that makes it. That is an entry only on a side where it cannot be expanded.
	Generator *plan.Object
	// Absent says that only the cluster or the base has it, and that nothing will deploy it any more. It has no Parts.
	Absent bool
	// Cluster is empty for the one in which the deployer runs.
	Cluster string
	// Needs holds the positions of the entries that are deployed before this one.
	Needs []int
	// Release is set for a HelmRelease, and Kustomization for one or for a ResourceSet.
	Release       *flux.HelmRelease
	Kustomization *flux.Kustomization
	// Application is set for an entry of Argo CD.
	Application *argocd.Application

	// Parts works out what to render, which may take a clone or a build. It is called only for an entry that is planned.
	Parts func(context.Context) ([]Part, error)
	// Arrange, if it is set, turns the objects of all parts into those that the deployer writes, in its order, and with
	// its own hooks. It changes none of those that it is given.
	Arrange func([]*manifest.Object) []*manifest.Object
	// Ignore holds the differences that the deployer passes over.
	Ignore []diff.Rule

	// Inputs stands for all that the entry is made from, its rules and the content of charts in this repository
	// included. It holds no path of a checkout, so that the two sides can be equal, and is empty if it cannot be told.
	Inputs string
	// Secrets are the values that came from Secrets.
	Secrets []string
	// Unchecked names what stands in for something that cannot be had, such as encrypted values.
	Unchecked []Unchecked
	// Notes say what the ranges of its git repositories have resolved to.
	Notes []string
	// Unsearched is set if it may declare entries that only a download would show, and says how to have it searched.
	Unsearched string
	// MayReadAnyFile says that it stands for entries which are not known.
	MayReadAnyFile bool
	// Doubts are told even if its inputs are the same on both sides.
	Doubts []Unchecked
	// Unrenderable says why it has no Parts: a plugin, for one. That is an error unless the inputs are the same on both sides.
	Unrenderable error
}

// Deployer returns the one of these that is set.
func (e Entry) Deployer() deploy.Deployer {
	if e.Application != nil {
		return *e.Application
	}
	if e.Release != nil {
		return *e.Release
	}
	return *e.Kustomization
}

// Suspended reports whether it is an Application that syncs nothing by itself.
func (e Entry) Suspended() bool { return e.Application != nil && e.Application.Suspended() }

// Orphaning returns the entry as one whose objects stay when it leaves.
func (e Entry) Orphaning() Entry {
	if e.Application != nil {
		e.Application = new(*e.Application)
		e.Application.Finalizers = nil
		return e
	}
	if e.Release != nil {
		e.Release = new(*e.Release)
		e.Release.Cascades = false
	} else {
		e.Kustomization = new(*e.Kustomization)
		e.Kustomization.Orphaned = true
	}
	return e
}

// Unchecked is something that a plan could not find out, and what would let it.
type Unchecked = side.Unchecked

// Part is one of the things that an entry is rendered from.
type Part = load.Part

// Chart is a part that Helm renders.
type Chart = load.Chart
