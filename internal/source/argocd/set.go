package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

type applicationSet struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		GoTemplate        bool             `json:"goTemplate"`
		GoTemplateOptions []string         `json:"goTemplateOptions"`
		Generators        []map[string]any `json:"generators"`
		Template          map[string]any   `json:"template"`
		TemplatePatch     string           `json:"templatePatch"`
		SyncPolicy        struct {
			PreserveResourcesOnDeletion bool   `json:"preserveResourcesOnDeletion"`
			ApplicationsSync            string `json:"applicationsSync"`
		} `json:"syncPolicy"`
		IgnoreApplicationDifferences []any `json:"ignoreApplicationDifferences"`
	} `json:"spec"`
}

// keepsApplications reports whether the set leaves in place those that it no longer makes.
func (s *applicationSet) keepsApplications() bool {
	return slices.Contains([]string{"create-only", "create-update"}, s.Spec.SyncPolicy.ApplicationsSync)
}

// expansion is one ApplicationSet while its generators run.
type expansion struct {
	*reading
	*renderer
	node *node
	// made counts the sets of parameters on the way, which a selector may yet drop.
	made int
	// inputs stand for the files that the generators have read.
	inputs []string
	// guessedClusters says that the last generator has had to do without the clusters of the live Argo CD.
	guessedClusters bool
}

func (r *reading) expandSets(ctx context.Context) error {
	sets := r.sets
	r.sets = nil
	for _, n := range sets {
		e := &expansion{reading: r, node: n}
		gap := n.invalid
		if gap == nil {
			e.renderer, gap = newRenderer(n.set.Spec.GoTemplate, n.set.Spec.GoTemplateOptions)
		}
		if gap == nil {
			gap = e.expand(ctx)
		}
		if errors.Is(gap, errTooMany) {
			return fmt.Errorf("%s: %w", n, errTooMany)
		}
		if gap != nil {
			e.leaveGap(ctx, gap)
		}
	}
	return nil
}

// expand adds the Applications of all generators that can be run.
func (e *expansion) expand(ctx context.Context) (gap error) {
	for _, generator := range e.node.set.Spec.Generators {
		e.guessedClusters = false
		all, err := e.generate(ctx, generator, 0)
		if len(all) > maxApplications {
			return errTooMany
		}
		if err == nil && len(all) == 0 && e.guessedClusters && len(e.settings.clusters) == 0 {
			err = blame.OnAccess(errors.New("its clusters generator needs the Secrets of the clusters; commit them without their logins, or plan against Argo CD's cluster"))
		}
		template := e.templateOf(generator)
		for i := 0; err == nil && i < len(all); i++ {
			n := &node{parent: e.node, cluster: e.node.cluster}
			// So one Application is planned, and says what is not known, when a change may concern other clusters.
			if n.entry.Unchecked = e.doubts(); i == 0 && e.guessedClusters {
				n.standsFor = e.allInputs(ctx)
			}
			err = e.addApplication(n, template, all[i])
		}
		if errors.Is(err, errTooMany) {
			return err
		}
		gap = cmp.Or(gap, err)
	}
	return gap
}

// templateOf returns a generator's own template, with the set's where that says nothing.
func (e *expansion) templateOf(generator map[string]any) map[string]any {
	template := e.node.set.Spec.Template
	for _, kind := range slices.Sorted(maps.Keys(generator)) {
		template = filled(fieldpath.Get[map[string]any](generator, kind, "template"), template)
	}
	return template
}

func filled(own, defaults map[string]any) map[string]any {
	result := maps.Clone(defaults)
	if result == nil {
		return own
	}
	for key, value := range own {
		inner, isMap := value.(map[string]any)
		switch text := string(encoded(value)); {
		case isMap && key != "valuesObject":
			result[key] = filled(inner, fieldpath.Get[map[string]any](defaults, key))
		case !slices.Contains([]string{`""`, "[]", "null", "false"}, text):
			result[key] = value
		}
	}
	return result
}

func (e *expansion) addApplication(n *node, template map[string]any, p parameters) error {
	set := e.node.set
	fields, err := e.filledIn(template, p)
	if err != nil {
		return err
	}
	if set.Spec.TemplatePatch != "" {
		if fields, err = e.patched(fields, p); err != nil {
			return fmt.Errorf("templatePatch: %w", err)
		}
	}
	if fieldpath.Get[string](fields, "metadata", "name") == "" {
		return errors.New("its template gives an Application no metadata.name")
	}
	return e.add(n, "Application", set.Metadata.Namespace, fields)
}

// filledIn returns the Application of a template. With no parameters, Argo CD takes that as it is.
func (e *expansion) filledIn(template map[string]any, p parameters) (map[string]any, error) {
	if len(p) == 0 {
		return helm.CopyValues(template), nil
	}
	fields, err := e.rendered(template, p)
	if meta := fieldpath.Get[map[string]any](fields, "metadata"); meta != nil {
		if len(fieldpath.Get[[]any](meta, "finalizers")) == 0 && !e.node.set.Spec.SyncPolicy.PreserveResourcesOnDeletion {
			meta["finalizers"] = []any{byargocd.Finalizer}
		}
	}
	return fields, err
}

func (e *expansion) doubts() (all []gitops.Unchecked) {
	spec := e.node.set.Spec
	if e.guessedClusters {
		all = append(all, gitops.Unchecked{
			Message: fmt.Sprintf("Only the clusters that this repository declares were given to %s; Argo CD may know more.", e.node),
			Fix:     "Commit their Secrets without the logins, or plan against Argo CD's cluster.",
		})
	}
	neverUpdates := spec.SyncPolicy.ApplicationsSync == "create-only" || spec.SyncPolicy.ApplicationsSync == "create-delete"
	if neverUpdates || len(spec.IgnoreApplicationDifferences) > 0 {
		all = append(all, gitops.Unchecked{
			Message: fmt.Sprintf("This is the Application as %s would create it. One that exists may keep what it has.", e.node),
			Fix:     "See the set's applicationsSync and ignoreApplicationDifferences.",
		})
	}
	return all
}
