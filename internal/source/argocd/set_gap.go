package argocd

import (
	"context"
	"fmt"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
)

// leaveGap makes an entry of the set.
func (e *expansion) leaveGap(ctx context.Context, gap error) {
	entry := &e.node.entry
	entry.Application = &byargocd.Application{}
	entry.Inputs, entry.Unrenderable = e.allInputs(ctx), fmt.Errorf("cannot expand %s: %w", e.node, gap)
}

// allInputs stands for all that any Application of the set might be made from.
func (e *expansion) allInputs(ctx context.Context) string {
	n := e.node
	inputs := []any{n.digest, e.inputs}
	for _, generator := range append([]map[string]any{nil}, n.set.Spec.Generators...) {
		template := e.templateOf(generator)
		if generator != nil && digest(template) == digest(n.set.Spec.Template) {
			continue
		}
		var app application
		_ = decode(template, &app) // What does decode still counts.
		for _, s := range app.sources() {
			inputs = append(inputs, looseInputs(ctx, &sourceOf{reading: e.reading, app: &app, source: s}))
		}
	}
	return digest(inputs...)
}
