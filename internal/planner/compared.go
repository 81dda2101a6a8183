package planner

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// compared is what the changes of a plan were made of.
type compared struct {
	sides         sides
	before, after []*manifest.Object
	options       diff.Options
}
