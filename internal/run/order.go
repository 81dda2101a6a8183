package run

import (
	"math/big"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// CycleError says that releases need each other.
type CycleError struct{ Releases []string }

func (e *CycleError) Error() string {
	return "needs has a cycle: " + strings.Join(e.Releases, " needs ") + "; take one of these out"
}

// ordering is the units in the order of deployment.
type ordering struct {
	order []int
	// needed has, for each unit, a bit for each that it needs.
	needed []big.Int
}

// needs reports whether one unit needs the other, directly or not.
func (o ordering) needs(i, other int) bool { return o.needed[i].Bit(other) == 1 }

func deploymentOrder(units []source.Unit) (ordering, error) {
	o := ordering{needed: make([]big.Int, len(units))}
	begun, placed := make([]bool, len(units)), make([]bool, len(units))
	var path []int
	var place func(i int) error
	place = func(i int) error {
		if placed[i] {
			return nil
		}
		if begun[i] {
			return cycleOf(units, append(path[slices.Index(path, i):], i))
		}
		begun[i], path = true, append(path, i)
		needed := &o.needed[i]
		for _, need := range units[i].Needs {
			if err := place(need); err != nil {
				return err
			}
			needed.Or(needed, &o.needed[need]).SetBit(needed, need, 1)
		}
		placed[i], path, o.order = true, path[:len(path)-1], append(o.order, i)
		return nil
	}
	for i := range units {
		if err := place(i); err != nil {
			return ordering{}, err
		}
	}
	return o, nil
}

func cycleOf(units []source.Unit, path []int) error {
	cycle := &CycleError{}
	for _, i := range path {
		cycle.Releases = append(cycle.Releases, units[i].Namespace+"/"+units[i].Name)
	}
	return cycle
}
