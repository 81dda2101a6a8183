package planner

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/admission"
	"github.com/helm-diff2/helm-diff2/internal/predict"
)

// batch says which members bear on which.
type batch struct {
	members     []Member
	concurrency int
	// order starts with the releases that are to go, as those are uninstalled before any is upgraded.
	order []int
	// earlier holds, for each member, those that are sure to be done before it in the same cluster.
	earlier  [][]int
	clusters []string
	policies []admission.OwnPolicies
}

func newBatch(p *Planner, members []Member, listed ordering, concurrency int) (batch, error) {
	b := batch{members: members, concurrency: concurrency, earlier: make([][]int, len(members))}
	for _, member := range members {
		policies, err := p.policiesIn(member.Flags.Admission.PolicyPaths)
		if err != nil {
			return batch{}, err
		}
		b.policies = append(b.policies, policies)
		// Each environment is deployed by itself, so none can count on another.
		b.clusters = append(b.clusters, p.clusterOf(member)+" "+member.Environment)
	}
	stays := func(i int) bool { return !members[i].Absent }
	goes := func(i int) bool { return members[i].Absent }
	going := slices.DeleteFunc(slices.Clone(listed.order), stays)
	b.order = slices.Concat(going, slices.DeleteFunc(slices.Clone(listed.order), goes))
	for i := range members {
		if stays(i) {
			before := slices.Concat(going, slices.DeleteFunc(slices.Clone(listed.needed[i]), goes))
			b.earlier[i] = slices.DeleteFunc(before, func(other int) bool { return b.clusters[other] != b.clusters[i] })
		}
	}
	return b, nil
}

// clusterOf tells clusters apart by their address, as two contexts may name one.
func (p *Planner) clusterOf(member Member) string {
	if member.Flags.DryRun != predict.DryRunClient {
		// The member's own plan reports a failure to connect.
		if c, err := p.connect(member.Cluster); err == nil {
			return c.client.Host()
		}
	}
	return member.Cluster.Context
}

// notNeeded returns the others among these members that go to the cluster of member i, and that it does not wait for.
func (b batch) notNeeded(i int, members []int) []int {
	waitedFor := make([]bool, len(b.members))
	for _, other := range b.earlier[i] {
		waitedFor[other] = true
	}
	return slices.DeleteFunc(slices.Clone(members), func(other int) bool {
		return other == i || waitedFor[other] || b.clusters[other] != b.clusters[i]
	})
}
