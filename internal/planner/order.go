package planner

import (
	"slices"
	"strings"
)

// CycleError says that releases need each other.
type CycleError struct{ Releases []string }

func (e *CycleError) Error() string {
	return "needs has a cycle: " + strings.Join(e.Releases, " needs ") + "; take one of these out"
}

// ordering is the members in the order of deployment, and for each all that it needs, directly or not.
type ordering struct {
	order  []int
	needed [][]int
}

func (o ordering) arrange(results []Result) []Result {
	ordered := make([]Result, len(results))
	for position, i := range o.order {
		ordered[position] = results[i]
	}
	return ordered
}

func deploymentOrder(members []Member) (ordering, error) {
	var order []int
	earlier := make([][]int, len(members))
	placed := make([]bool, len(members))
	var place func(path []int) error
	place = func(path []int) error {
		i := path[len(path)-1]
		if start := slices.Index(path, i); start < len(path)-1 {
			cycle := &CycleError{}
			for _, member := range path[start:] {
				cycle.Releases = append(cycle.Releases, members[member].Namespace+"/"+members[member].Name)
			}
			return cycle
		}
		if placed[i] {
			return nil
		}
		needed := map[int]bool{}
		for _, need := range members[i].Needs {
			if err := place(append(path, need)); err != nil {
				return err
			}
			for _, other := range append(earlier[need], need) {
				needed[other] = true
			}
		}
		earlier[i] = slices.Clip(slices.DeleteFunc(slices.Clone(order), func(other int) bool { return !needed[other] }))
		order, placed[i] = append(order, i), true
		return nil
	}
	for i := range members {
		if err := place([]int{i}); err != nil {
			return ordering{}, err
		}
	}
	return ordering{order: order, needed: earlier}, nil
}
