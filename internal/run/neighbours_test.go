package run

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// randomMembers need each other without a cycle, in two environments, and some are to go.
func randomMembers(random *rand.Rand) []Member {
	members, order := make([]Member, 12), random.Perm(12)
	for place, i := range order {
		members[i].Flags.DryRun, members[i].Absent = simulate.DryRunClient, random.IntN(5) == 0
		members[i].Environment = []string{"test", "prod"}[random.IntN(2)]
		for _, earlier := range order[:place] {
			if random.IntN(5) == 0 {
				members[i].Needs = append(members[i].Needs, earlier)
			}
		}
	}
	return members
}

func reaches(members []Member, from, to int) bool {
	return slices.ContainsFunc(members[from].Needs, func(need int) bool { return need == to || reaches(members, need, to) })
}

func TestAMemberStartsAfterAllThatItFollows(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		members := randomMembers(random)
		b, err := newBatch(&Planner{}, members, 1+random.IntN(4))
		require.NoError(t, err)
		done := make([]atomic.Bool, len(members))
		inOrder(b, func(i int) bool {
			for other := range members {
				together := members[i].Environment == members[other].Environment
				comesFirst := members[other].Absent || reaches(members, i, other)
				follows := together && comesFirst && !members[i].Absent
				assert.Equal(t, follows, b.follows(i, other), "seed %d: %d and %d", seed, i, other)
				assert.False(t, follows && !done[other].Load(), "seed %d: %d starts before %d", seed, i, other)
			}
			return done[i].Swap(true)
		})
	}
}
