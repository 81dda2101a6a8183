package run

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// randomUnits need each other without a cycle, in two environments, and some are to go.
func randomUnits(random *rand.Rand) []source.Unit {
	units, order := make([]source.Unit, 12), random.Perm(12)
	for place, i := range order {
		units[i].Flags.DryRun, units[i].Absent = deploy.DryRunClient, random.IntN(5) == 0
		units[i].Environment = []string{"test", "prod"}[random.IntN(2)]
		for _, earlier := range order[:place] {
			if random.IntN(5) == 0 {
				units[i].Needs = append(units[i].Needs, earlier)
			}
		}
	}
	return units
}

func reaches(units []source.Unit, from, to int) bool {
	return slices.ContainsFunc(units[from].Needs, func(need int) bool { return need == to || reaches(units, need, to) })
}

func TestAUnitStartsAfterAllThatItFollows(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		units := randomUnits(random)
		s, err := New(source.Tools{}).schedule(units, 1+random.IntN(4))
		require.NoError(t, err)
		done := make([]atomic.Bool, len(units))
		inOrder(s, func(i int) { assert.NotEmpty(t, units[i].Needs, "seed %d", seed) }, func(i int) bool {
			for other := range units {
				together := units[i].Environment == units[other].Environment
				comesFirst := units[other].Absent || reaches(units, i, other)
				follows := together && comesFirst && !units[i].Absent
				assert.Equal(t, follows, s.follows(i, other), "seed %d: %d and %d", seed, i, other)
				assert.False(t, follows && !done[other].Load(), "seed %d: %d starts before %d", seed, i, other)
			}
			return done[i].Swap(true)
		})
	}
}
