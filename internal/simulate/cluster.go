package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// knownCluster is the cluster as it is before the script: an API server, or a stand-in that is made from the old side.
type knownCluster interface {
	// try finds where each item lives and what is there, and takes its write alone.
	try(ctx context.Context, trials []*trial) error
	// traceFailures finds what the release's failed operations have left.
	traceFailures(ctx context.Context, trials []*trial) ([]Leftover, error)
	// depth and neighbours say how much is known of what stands around the release, and what that is.
	depth() depth
	neighbours() neighbours
	// claims lists the names of the PersistentVolumeClaims of a namespace.
	claims(ctx context.Context, namespace string) ([]string, answer)
	// served returns a kind's resource and its versions, or no versions if that is not known.
	served(of kind) (cluster.Resource, []string)
	kubernetes() admission.Version
	// readError returns the first that a rule's read has met, other than for a lack of rights.
	readError() error
	missingRights(ctx context.Context, trials []*trial) (missing []deploy.Right, user string, err error)
}

// neighbours are the objects that stand around a release.
type neighbours interface {
	get(ctx context.Context, k key) (map[string]any, answer)
	// list returns the objects of a kind in one namespace, or in all.
	list(ctx context.Context, of kind, namespace string) ([]map[string]any, answer)
	// definition returns the CRD that serves the item's kind.
	definition(ctx context.Context, t *trial) (*crd.Definition, answer)
}

// answer says how far the result of a read can be trusted.
type answer int

const (
	// answered is all there is.
	answered answer = iota
	// denied is nothing, as these credentials may not read it.
	denied
	// notAsked and assumed are what the old side has. A cluster was not asked, or there is none.
	notAsked
	assumed
)

// depth is how much is known of the rules of admission that stand around a release.
type depth int

const (
	// rulesUnknown is a cluster that was asked only about the release's own objects.
	rulesUnknown depth = iota
	// rulesOfOldSide takes those of the old side to be all.
	rulesOfOldSide
	rulesRead
)

// clusterFor is the one place that asks whether there is a cluster.
func clusterFor(api Server, given setting) (knownCluster, error) {
	if api == nil {
		return newStandIn(given), nil
	}
	return newServer(api, given)
}

func versionOrNewest(text string) admission.Version {
	if version, err := admission.ParseVersion(text); err == nil {
		return version
	}
	return admission.Newest()
}
