package run

import (
	"cmp"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

// broughtCRDs holds those that units give to the others, in the order of deployment. It is safe for concurrent use.
type broughtCRDs struct {
	mutex sync.Mutex
	gifts []gift
}

type gift struct {
	place       int
	definitions crd.Set
}

func (b *broughtCRDs) add(place int, definitions crd.Set) {
	if len(definitions) == 0 {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	at, _ := slices.BinarySearchFunc(b.gifts, place, func(g gift, place int) int { return cmp.Compare(g.place, place) })
	b.gifts = slices.Insert(b.gifts, at, gift{place: place, definitions: definitions})
}

func (b *broughtCRDs) by(counts func(place int) bool) (definitions crd.Set) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, g := range b.gifts {
		if counts(g.place) {
			definitions = append(definitions, g.definitions...)
		}
	}
	return definitions
}

// neighbourhood is what the units of a batch know of each other while they are simulated.
type neighbourhood struct {
	schedule
	old     oldSides
	brought broughtCRDs
	// sides has each unit's, with their identities final.
	sides []sides
	// intended has what the sides tell of all units' effects, and done what has been simulated, by the number of a cluster.
	intended, done []simulate.Journal
}

// beforeAll is the place of what stands in a cluster before the batch.
const beforeAll = -1

func (s schedule) neighbourhood(prepared []preparation, old oldSides) *neighbourhood {
	n := &neighbourhood{schedule: s, old: old, sides: make([]sides, len(prepared))}
	n.intended, n.done = make([]simulate.Journal, len(s.numbers)), make([]simulate.Journal, len(s.numbers))
	for cluster, releases := range old.standing() {
		for _, effects := range releases {
			n.done[cluster].Add(beforeAll, effects)
		}
	}
	for place, i := range s.order {
		n.brought.add(place, prepared[i].brings)
	}
	for place, i := range s.order {
		n.sides[i] = prepared[i].sides.scoped(n.late(i))
		n.sides[i].policies = s.planner.policiesOf(n.sides[i].checks, prepared[i].attempt.Rules)
		n.intended[s.clusters[i]].Add(place, simulate.Intended(prepared[i].attempt.Release(), n.sides[i].from, n.sides[i].to))
	}
	return n
}

// late returns the CRDs that a unit does not wait for.
func (n *neighbourhood) late(i int) crd.Set {
	return n.brought.by(func(place int) bool { return n.isBeside(i, n.order[place]) })
}

func (n *neighbourhood) record(i int, effects simulate.Effects) {
	n.done[n.clusters[i]].Add(n.places[i], effects)
}

func (n *neighbourhood) around(i int) simulate.Surroundings {
	cluster, own := n.clusters[i], n.places[i]
	return simulate.Surroundings{
		Late:      n.late(i),
		Batch:     n.intended[cluster].Before(len(n.order), func(place int) bool { return place != own }),
		Skipped:   n.old.skippedBeside(i),
		Earlier:   n.done[cluster].Before(own, func(place int) bool { return place == beforeAll || n.follows(i, n.order[place]) }),
		Unordered: n.intended[cluster].Before(own, func(place int) bool { return n.isBeside(i, n.order[place]) }),
	}
}
