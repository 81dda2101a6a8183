package simulate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// steps makes a step of each object, in Helm's order: crds/, the hooks that run first, the manifest, what
// leaves it, and the hooks that run last.
func (o Operation) steps(from, to side.Side) []Step {
	var steps []Step
	for _, object := range to.CRDs {
		if o.RendersChart {
			steps = append(steps, Step{Desired: object, Part: InCRDs})
		}
	}
	paired := slices.DeleteFunc(pair(from.Objects, to.Objects), func(step Step) bool { return o.OptionsOf(cmp.Or(step.Desired, step.Stored)).Skipped })
	if o.Removes {
		// A delete hook is written, and as part of the release it also leaves.
		running := from.Only(func(object *manifest.Object) bool { return len(o.eventsOf(object)) > 0 })
		paired = append(paired, pair(running.Objects, running.Objects)...)
	}
	for i, step := range paired {
		if step.Stored != nil && o.Offline && o.OptionsOf(step.Stored).Skipped {
			// The base has not deployed it.
			step.Stored, paired[i].Stored = nil, nil
		}
		if step.Stored != nil && step.Desired != nil && o.OptionsOf(step.Desired).OnlyCreate {
			paired[i].Desired = step.Stored
		}
		if step.Desired != nil {
			paired[i].Events = o.eventsOf(step.Desired)
		}
	}
	slices.SortStableFunc(paired, func(a, b Step) int {
		if order := cmp.Compare(a.phase(), b.phase()); order != 0 || len(a.Events) == 0 {
			return order
		}
		return byWeight(a, b)
	})
	steps = append(steps, paired...)
	if o.Removes {
		for _, object := range from.CRDs {
			steps = append(steps, Step{Stored: object, Part: InCRDs})
		}
	}
	return steps
}

// pair gives each desired object the stored one of its identity. Copies of one object pair in order.
func pair(stored, desired []*manifest.Object) []Step {
	waiting := map[manifest.ID][]*manifest.Object{}
	for _, object := range stored {
		waiting[object.ID()] = append(waiting[object.ID()], object)
	}
	seen := map[manifest.ID]bool{}
	steps := make([]Step, 0, max(len(stored), len(desired)))
	add := func(object, desired *manifest.Object) {
		id := object.ID()
		step := Step{Desired: desired, Repeat: seen[id] && id.Name != ""}
		if queue := waiting[id]; len(queue) > 0 {
			step.Stored, waiting[id] = queue[0], queue[1:]
		}
		if id.Hook {
			step.Part = InHooks
		}
		steps, seen[id] = append(steps, step), true
	}
	for _, object := range desired {
		add(object, object)
	}
	for _, object := range stored {
		if queue := waiting[object.ID()]; len(queue) > 0 && queue[0] == object {
			add(object, nil)
		}
	}
	return steps
}

type phase int

const (
	beforeManifest phase = iota
	withManifest
	afterManifest
	// never is for hooks of other events. Whether crds/ is written is the operation's to say.
	never
)

func (s Step) phase() phase {
	switch {
	case len(s.Events) > 0 && strings.HasPrefix(s.Events[0], "pre-"):
		return beforeManifest
	case len(s.Events) > 0:
		return afterManifest
	case s.Managed():
		return withManifest
	}
	return never
}

// RunsFirst reports whether the step is a hook that runs before the manifest is written.
func (s Step) RunsFirst() bool { return s.phase() == beforeManifest }

// Writes reports whether the operation sends the step's object to the cluster.
func (o Operation) Writes(step Step) bool { return o.writes(step) }

// writes reports whether the operation sends the step's object to the cluster.
func (o Operation) writes(step Step) bool {
	if step.Desired == nil {
		return false
	}
	if step.Part == InCRDs {
		exists := step.Live.Exists() || step.Stored != nil
		// Flux takes nothing but CRDs from the folder.
		passedOver := (exists && !o.ReplacesCRDs) || (o.fluxRelease() != nil && !crd.Is(step.Desired))
		return o.AppliesCRDs && !passedOver
	}
	if step.Live.Exists() && o.OptionsOf(step.Desired).OnlyCreate {
		return false
	}
	return step.Part == InHousekeeping || step.phase() != never
}
