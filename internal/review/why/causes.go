package why

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Experiment sets a third state between two sides, the new chart with the old values. What differs from the old
// side to it is the chart's doing, and what differs from it to the new side is that of the values.
type Experiment struct {
	From, To side.Side
	// Rules say which differences count.
	Rules diff.Options
}

// Causes holds the cause of each object that has one.
type Causes map[identity]plan.Cause

// Of returns the cause of a change, or "" if neither input has it, as with drift or a random value.
func (c Causes) Of(change plan.Change) plan.Cause { return c[identityOf(change)] }

// Run renders once, and again only to tell a random value from one that both inputs change.
func (e Experiment) Run(ctx context.Context) (Causes, error) {
	between, err := e.render(ctx, e.From.Values)
	if err != nil {
		return nil, err
	}
	whole, byChart, byValues := e.compare(e.From.Objects, e.To.Objects), e.compare(e.From.Objects, between), e.compare(between, e.To.Objects)
	causes := attribute(whole, byChart, byValues)
	if !slices.Contains(slices.Collect(maps.Values(causes)), plan.ByBoth) {
		return causes, nil
	}
	again, err := e.render(ctx, e.From.Values)
	if err != nil {
		return nil, err
	}
	randomBefore := e.compare(between, again)
	if len(randomBefore) == 0 {
		return causes, nil
	}
	if again, err = e.render(ctx, e.To.Values); err != nil {
		return nil, err
	}
	// A field that is random with the old values alone is one that the new values fix.
	alwaysRandom := randomBefore.within(e.compare(e.To.Objects, again))
	return attribute(whole, byChart.without(randomBefore), byValues.without(alwaysRandom)), nil
}

// render gives the objects the identities that the two sides have settled on, and adds those of crds/.
func (e Experiment) render(ctx context.Context, values map[string]any) ([]*manifest.Object, error) {
	objects, err := e.To.Rendering.WithValues(ctx, values)
	if err != nil {
		return nil, err
	}
	known := map[manifest.ID]bool{}
	for _, object := range slices.Concat(e.From.Objects, e.To.Objects) {
		known[object.ID()] = true
	}
	for i, object := range objects {
		clusterScoped := *object
		if clusterScoped.Namespace = ""; known[clusterScoped.ID()] {
			objects[i] = &clusterScoped
		}
	}
	for _, object := range e.To.Objects {
		if strings.Contains(object.Source, "/crds/") && !strings.Contains(object.Source, "/templates/") {
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// attribute leaves out what one input changes and the other changes back.
func attribute(whole, byChart, byValues differences) Causes {
	causes := Causes{}
	for id := range byChart.within(whole) {
		causes[id] = plan.ByChart
	}
	for id := range byValues.within(whole) {
		if causes[id] == plan.ByChart {
			causes[id] = plan.ByBoth
		} else {
			causes[id] = plan.ByValues
		}
	}
	return causes
}
