// Package side makes one side of a comparison: a chart rendered, a stored revision, or manifests in files.
package side

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Side is a release as it is or as it will be. The zero value is no release.
type Side struct {
	Chart *plan.Chart
	// Values are the user's, and Defaults the chart's.
	Values   map[string]any
	Defaults helm.Defaults
	// ResetsValues says that the user has asked to drop the values of the revision before.
	ResetsValues bool
	// Objects holds the manifest's objects, then the hooks. CRDs are those of crds/.
	Objects, CRDs []*manifest.Object

	// KubeVersion is the Kubernetes that the objects are meant for. A stored revision has none.
	KubeVersion string
	// KubeVersionAssumed says that neither a cluster nor --kube-version has told it.
	KubeVersionAssumed bool
	// Rendering is nil unless the side is a chart that was rendered.
	Rendering *Rendering
	// Guesswork is nil unless it was rendered with no cluster.
	Guesswork *Guesswork

	// EmptyCRDFiles names the files of crds/ that Helm applies and that hold no object.
	EmptyCRDFiles []string
	// BytesOverLimit is the number by which the record of a rendered chart is too large to be stored.
	BytesOverLimit int
	// Unstable holds the positions in Objects of those that differ from one render to the next.
	Unstable []int
	// Unchecked says where this side may fall short of what Helm makes.
	Unchecked []Unchecked
	// Resolved says what each range of versions has come to.
	Resolved []string
}

// Unchecked is something that a plan could not find out, and what would let it.
type Unchecked struct{ Message, Fix string }

// Env says where a side's objects will live, and which of them count.
type Env struct {
	Namespace string
	// API is nil where no cluster is asked.
	API *cluster.API
	// Helm is the version that renders the new side, if one is rendered.
	Helm helm.Version

	NoHooks, IncludeTests, IncludeCRDs bool
	// Secrets learns the value of each Secret that is read.
	Secrets *secrets.Set
}

// Only returns the side with those objects that pass the test.
func (s Side) Only(test func(*manifest.Object) bool) Side {
	s.Objects = slices.DeleteFunc(slices.Clone(s.Objects), func(object *manifest.Object) bool { return !test(object) })
	s.Unstable = nil
	return s
}
