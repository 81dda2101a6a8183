package simulate

import (
	"iter"
	"slices"
	"sort"
	"sync"
)

// Journal holds the effects of a batch's releases on one cluster. It has an index, so that what a release looks up does
// not take longer for each one that comes before it. The zero value is empty, and it is safe for concurrent use.
type Journal struct {
	mutex sync.RWMutex
	// index has the entries of each topic in the order of deployment.
	index map[topic][]entry
}

type entry struct {
	*effect
	place int
}

// A topic is what effects are looked up by: a key, a kind, an Allocation, or one of these.
type (
	topic       any
	inNamespace string
	byReleaseIn string
	kindIn      struct {
		kind
		namespace string
	}
	// lostReference is that of the effects which may take away what a pod names.
	lostReference struct{}
)

func (e *effect) topics() []topic {
	k := keyOf(e.written)
	topics := []topic{k.kind, kindIn{k.kind, k.namespace}, inNamespace(k.namespace), byReleaseIn(e.release.Namespace)}
	if k.name != "" {
		topics = append(topics, k)
	}
	if e.mayLoseReference() {
		topics = append(topics, lostReference{})
	}
	if k.kind == serviceKind() {
		for _, a := range slices.Concat(allocationsOf(fieldsOf(e.before)), allocationsOf(e.written.Fields())) {
			if !slices.Contains(topics, topic(a)) {
				topics = append(topics, a)
			}
		}
	}
	return topics
}

// Add enters the effects of the release that has this place in the order of deployment.
func (j *Journal) Add(place int, effects Effects) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.index == nil {
		j.index = map[topic][]entry{}
	}
	for _, e := range effects.inOrder {
		for _, t := range e.topics() {
			j.index[t] = slices.Insert(j.index[t], firstFrom(j.index[t], place+1), entry{effect: e, place: place})
		}
	}
}

func firstFrom(entries []entry, place int) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].place >= place })
}

// Others is the part of a journal that bears on one release. The zero value is nothing.
type Others struct {
	journal  *Journal
	before   int
	includes func(place int) bool
}

// Before returns the effects of the releases before this place that pass the test. Those must have been added by the time
// that it is read.
func (j *Journal) Before(place int, includes func(place int) bool) Others {
	return Others{journal: j, before: place, includes: includes}
}

// backward yields the entries of a topic from the last to the first. It holds a lock, so the loop must not read the journal.
func (o Others) backward(t topic) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		if o.journal == nil {
			return
		}
		o.journal.mutex.RLock()
		defer o.journal.mutex.RUnlock()
		entries := o.journal.index[t]
		for _, e := range slices.Backward(entries[:firstFrom(entries, o.before)]) {
			if o.includes(e.place) && !yield(e) {
				return
			}
		}
	}
}

// lastThat returns the last effect of a topic that passes the test, or nil.
func (o Others) lastThat(t topic, test func(*effect) bool) *effect {
	for e := range o.backward(t) {
		if test(e.effect) {
			return e.effect
		}
	}
	return nil
}

// last returns the last effect of a topic, or nil.
func (o Others) last(t topic) *effect { return o.lastThat(t, func(*effect) bool { return true }) }

// all returns the effects of a topic in order.
func (o Others) all(t topic) []*effect {
	var effects []*effect
	for e := range o.backward(t) {
		effects = append(effects, e.effect)
	}
	slices.Reverse(effects)
	return effects
}

// inReachOf returns the effects on cluster-scoped objects, and then those in a namespace.
func (o Others) inReachOf(namespace string) []*effect {
	if namespace == "" {
		return o.all(inNamespace(""))
	}
	return append(o.all(inNamespace("")), o.all(inNamespace(namespace))...)
}
