package run

import (
	"math/big"
	"slices"
	"strings"
)

// CycleError says that releases need each other.
type CycleError struct{ Releases []string }

func (e *CycleError) Error() string {
	return "needs has a cycle: " + strings.Join(e.Releases, " needs ") + "; take one of these out"
}

// ordering is the members in the order of deployment.
type ordering struct {
	order []int
	// needed has, for each member, a bit for each that it needs.
	needed []big.Int
}

// needs reports whether one member needs the other, directly or not.
func (o ordering) needs(i, other int) bool { return o.needed[i].Bit(other) == 1 }

func (o ordering) arrange(results []Result) []Result {
	ordered := make([]Result, len(results))
	for position, i := range o.order {
		ordered[position] = results[i]
	}
	return ordered
}

func deploymentOrder(members []Member) (ordering, error) {
	o := ordering{needed: make([]big.Int, len(members))}
	begun, placed := make([]bool, len(members)), make([]bool, len(members))
	var path []int
	var place func(i int) error
	place = func(i int) error {
		if placed[i] {
			return nil
		}
		if begun[i] {
			return cycleOf(members, append(path[slices.Index(path, i):], i))
		}
		begun[i], path = true, append(path, i)
		needed := &o.needed[i]
		for _, need := range members[i].Needs {
			if err := place(need); err != nil {
				return err
			}
			needed.Or(needed, &o.needed[need]).SetBit(needed, need, 1)
		}
		placed[i], path, o.order = true, path[:len(path)-1], append(o.order, i)
		return nil
	}
	for i := range members {
		if err := place(i); err != nil {
			return ordering{}, err
		}
	}
	return o, nil
}

func cycleOf(members []Member, path []int) error {
	cycle := &CycleError{}
	for _, i := range path {
		cycle.Releases = append(cycle.Releases, members[i].Namespace+"/"+members[i].Name)
	}
	return cycle
}
