package run

import (
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

// batch says which members bear on which.
type batch struct {
	members     []Member
	listed      ordering
	concurrency int
	// order starts with the releases that are to go, as those are uninstalled before any is upgraded. places is its inverse.
	order, places []int
	// waits holds what each member waits for, beside those that are to go.
	waits [][]int
	// clusters has for each member the number of its destination.
	clusters []int
	numbers  map[[2]string]int
	policies []admission.OwnPolicies
}

func newBatch(p *Planner, members []Member, concurrency int) (batch, error) {
	listed, err := deploymentOrder(members)
	if err != nil {
		return batch{}, err
	}
	b := batch{members: members, listed: listed, concurrency: concurrency, places: make([]int, len(members)), waits: nearestThatStay(members, listed.order)}
	b.numbers = map[[2]string]int{}
	for _, member := range members {
		policies, err := p.policiesIn(member.Flags.Admission.PolicyPaths)
		if err != nil {
			return batch{}, err
		}
		cluster := p.destination(member)
		if _, known := b.numbers[cluster]; !known {
			b.numbers[cluster] = len(b.numbers)
		}
		b.policies, b.clusters = append(b.policies, policies), append(b.clusters, b.numbers[cluster])
	}
	stays := func(i int) bool { return !members[i].Absent }
	goes := func(i int) bool { return members[i].Absent }
	b.order = slices.Concat(slices.DeleteFunc(slices.Clone(listed.order), stays), slices.DeleteFunc(slices.Clone(listed.order), goes))
	for place, i := range b.order {
		b.places[i] = place
	}
	return b, nil
}

// destination keeps environments apart, as each is deployed by itself and none can count on another.
func (p *Planner) destination(member Member) [2]string {
	return [2]string{p.clusterOf(member), member.Environment}
}

// clusterOf tells clusters apart by their address, as two contexts may name one.
func (p *Planner) clusterOf(member Member) string {
	if member.Flags.DryRun != simulate.DryRunClient {
		// The member's own plan reports a failure to connect.
		if c, err := p.connect(member.Cluster); err == nil {
			return c.client.Host()
		}
	}
	return member.Cluster.Context
}

// follows reports whether the other member is sure to be done before member i, in the same cluster.
func (b batch) follows(i, other int) bool {
	if b.members[i].Absent || b.clusters[other] != b.clusters[i] {
		return false
	}
	return b.members[other].Absent || b.listed.needs(i, other)
}

// isBeside reports whether the other member goes to the cluster of member i, which does not wait for it.
func (b batch) isBeside(i, other int) bool {
	return other != i && b.clusters[other] == b.clusters[i] && !b.follows(i, other)
}

// inOrder does the work for each member once that of all which it follows is done.
func inOrder[Result any](b batch, work func(i int) Result) []Result {
	results, finished := make([]Result, len(b.members)), make([]chan struct{}, len(b.members))
	var going sync.WaitGroup
	for i, member := range b.members {
		if finished[i] = make(chan struct{}); member.Absent {
			going.Add(1)
		}
	}
	// Work starts in the order of deployment, so none waits for one that has no place to run.
	iter.Iterator[int]{MaxGoroutines: b.concurrency}.ForEach(b.order, func(i *int) {
		defer close(finished[*i])
		if b.members[*i].Absent {
			defer going.Done()
		} else {
			going.Wait()
			for _, other := range b.waits[*i] {
				<-finished[other]
			}
		}
		results[*i] = work(*i)
	})
	return results
}

// nearestThatStay returns for each member those that it needs directly, or through members that are to go.
func nearestThatStay(members []Member, order []int) [][]int {
	nearest := make([][]int, len(members))
	for _, i := range order {
		for _, need := range members[i].Needs {
			if members[need].Absent {
				nearest[i] = append(nearest[i], nearest[need]...)
			} else {
				nearest[i] = append(nearest[i], need)
			}
		}
		slices.Sort(nearest[i])
		nearest[i] = slices.Compact(nearest[i])
	}
	return nearest
}
