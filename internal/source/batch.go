package source

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Choice is what a command line asks of a source.
type Choice struct {
	// Paths are the files or folders to read, as they were given. Each is a batch of its own.
	Paths []string
	// Details tell apart the questions that can be asked of one path, such as its environments.
	Details []string
	// Guarded says that the source reads its files through a guard even where no report is posted.
	Guarded bool
}

// Tools are what the sources and the plans of a run share.
type Tools struct {
	Loader   *load.Loader
	Clusters *deploy.Clusters
	// Pins give both sides of a comparison the same random and clock values.
	Pins *helm.Pins
	// Secrets learns those that a source meets, and that belong to no one unit.
	Secrets *secrets.Set
}

// Request is what a source is read with.
type Request struct {
	Tools
	// Path is one of the Paths of its Choice.
	Path string
	// Like is a unit with the flags of the batch, and no more. Its Timeout bounds each reading too.
	Like Unit
	// Head is the working tree. Base is nil without --base.
	Head Checkout
	Base *Checkout
}

// Batch is what is to be deployed.
type Batch struct {
	Head List
	// Base stands for what is deployed. If it is nil, the clusters are asked.
	Base *List
	// Whole says that Head has all Helm releases that its clusters are meant to have, so that any other is worth a note.
	Whole bool
	// Remarks, if it is set, returns what only the source can say of the plans, which are in the order of Head's units.
	Remarks func(plans []plan.Release) []Remark
}

// Remark is a warning or a note on the unit at a position. It changes no verdict.
type Remark struct {
	Position int
	Finding  plan.Finding
}

// List is the units of one commit, or of the working tree.
type List struct {
	Units []Unit
	// Complete returns the outlines at these positions as whole units. So a source does costly work only for those that change.
	Complete func(ctx context.Context, positions []int) []Unit
	// Broken says, by environment, why the base could not be listed.
	Broken map[string]error
	// Above has, for each unit that another object declares or generates, that object and those above it, without API versions.
	Above map[ID][]plan.Object
}

// Declares reports whether a unit is in the list by way of an object.
func (l List) Declares(object plan.Object, unit Unit) bool {
	object.APIVersion = ""
	return slices.Contains(l.Above[unit.ID()], object)
}
