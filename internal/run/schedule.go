package run

import (
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// schedule says which units of a batch bear on which.
type schedule struct {
	planner     *Planner
	units       []source.Unit
	listed      ordering
	concurrency int
	// order starts with the releases that are to go, as those are uninstalled before any is upgraded. places is its inverse.
	order, places []int
	// waits holds what each unit waits for, beside those that are to go.
	waits [][]int
	// clusters has for each unit the number of its destination.
	clusters []int
	numbers  map[destination]int
}

func (p *Planner) schedule(units []source.Unit, concurrency int) (schedule, error) {
	listed, err := deploymentOrder(units)
	if err != nil {
		return schedule{}, err
	}
	s := schedule{planner: p, units: units, listed: listed, concurrency: concurrency, places: make([]int, len(units)), waits: nearestThatStay(units, listed.order)}
	s.numbers = map[destination]int{}
	for _, unit := range units {
		// A policy that does not compile fails the run once, and also where no unit changes.
		if _, err := p.policiesIn(unit.Flags.Admission.PolicyPaths); err != nil {
			return schedule{}, err
		}
		cluster := p.destinationOf(unit)
		if _, known := s.numbers[cluster]; !known {
			s.numbers[cluster] = len(s.numbers)
		}
		s.clusters = append(s.clusters, s.numbers[cluster])
	}
	stays := func(i int) bool { return !units[i].Absent }
	goes := func(i int) bool { return units[i].Absent }
	s.order = slices.Concat(slices.DeleteFunc(slices.Clone(listed.order), stays), slices.DeleteFunc(slices.Clone(listed.order), goes))
	for place, i := range s.order {
		s.places[i] = place
	}
	return s, nil
}

// destination keeps environments apart, as each is deployed by itself and none can count on another.
type destination struct {
	cluster, environment string
	// only is set for a unit that has its cluster to itself.
	only source.ID
}

func (p *Planner) destinationOf(unit source.Unit) destination {
	if unit.Alone {
		return destination{only: unit.ID()}
	}
	return destination{cluster: p.clusterOf(unit), environment: unit.Environment}
}

// clusterOf tells clusters apart by their address, as two contexts may name one.
func (p *Planner) clusterOf(unit source.Unit) string {
	if unit.Flags.DryRun != deploy.DryRunClient {
		// The unit's own plan reports a failure to connect.
		if c, err := p.connect(unit.Cluster); err == nil {
			return c.Client.Host()
		}
	}
	return unit.Cluster.Context
}

// follows reports whether the other unit is sure to be done before unit i, in the same cluster.
func (s schedule) follows(i, other int) bool {
	if s.units[i].Absent || s.clusters[other] != s.clusters[i] {
		return false
	}
	return s.units[other].Absent || s.listed.needs(i, other)
}

// isBeside reports whether the other unit goes to the cluster of unit i, which does not wait for it.
func (s schedule) isBeside(i, other int) bool {
	return other != i && s.clusters[other] == s.clusters[i] && !s.follows(i, other)
}

// selected returns the results in the order of the list, as far as needs allows, but for those that a selector leaves out.
func (s schedule) selected(results []Result) (ordered []Result) {
	for _, i := range s.listed.order {
		if !s.units[i].Unselected {
			ordered = append(ordered, results[i])
		}
	}
	return ordered
}

// inOrder does the work for each unit once that of all which it follows is done. A unit that would have to wait for
// one that it needs calls meanwhile first.
func inOrder[Result any](s schedule, meanwhile func(i int), work func(i int) Result) []Result {
	results, finished := make([]Result, len(s.units)), make([]chan struct{}, len(s.units))
	var going sync.WaitGroup
	for i, unit := range s.units {
		if finished[i] = make(chan struct{}); unit.Absent {
			going.Add(1)
		}
	}
	isAtWork := func(i int) bool {
		select {
		case <-finished[i]:
			return false
		default:
			return true
		}
	}
	// Work starts in the order of deployment, so none waits for one that has no place to run.
	iter.Iterator[int]{MaxGoroutines: s.concurrency}.ForEach(s.order, func(i *int) {
		defer close(finished[*i])
		if s.units[*i].Absent {
			defer going.Done()
		} else {
			if slices.ContainsFunc(s.waits[*i], isAtWork) {
				meanwhile(*i)
			}
			going.Wait()
			for _, other := range s.waits[*i] {
				<-finished[other]
			}
		}
		results[*i] = work(*i)
	})
	return results
}

// nearestThatStay returns for each unit those that it needs directly, or through units that are to go.
func nearestThatStay(units []source.Unit, order []int) [][]int {
	nearest := make([][]int, len(units))
	for _, i := range order {
		for _, need := range units[i].Needs {
			if units[need].Absent {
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
