package flux

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

const (
	maxEntries = 2000
	maxDepth   = 32
	maxPasses  = 32
)

func errTooMany() error {
	return fmt.Errorf("there are more than the limit of %d Kustomizations and HelmReleases; start at a folder further down, or look for Kustomizations that multiply", maxEntries)
}

// tree is what one pass over the Kustomizations has found.
type tree struct {
	top     *kustomization
	applied map[key]*kustomization
	// declared holds what Flux reads of their objects, and inOrder the first of each key.
	declared catalog
	inOrder  []*object
	// objects are all that they apply.
	objects []*object
}

// isWhole reports whether all that the repository declares is known.
func (t *tree) isWhole() bool {
	for _, k := range t.applied {
		if k.failure != nil {
			return false
		}
	}
	return true
}

func (t *tree) specOf(k key) (kustomizationSpec, bool) {
	if t.applied[k] == nil {
		return kustomizationSpec{}, false
	}
	return t.applied[k].spec, true
}

// settle follows the Kustomizations until none has missed what another declares. Flux gets there by retrying: the
// variables or the source of one may come from any other, or from itself.
func (r *reading) settle(ctx context.Context) (*tree, error) {
	top, err := r.assumedTop()
	if err != nil {
		return nil, err
	}
	previous := &tree{declared: catalog{}}
	for range maxPasses {
		found, err := r.pass(ctx, top, previous)
		if err != nil {
			return nil, err
		}
		if inner := r.innerStart(found); inner != "" {
			r.own, r.start = r.Repositories.Below(strings.TrimSuffix(r.start, inner)), inner
			return r.settle(ctx)
		}
		if declared := r.declaredTop(found); declared != nil {
			top = declared
		} else if found.isSettled() {
			return found, found.top.checkTop(r.start)
		}
		previous = found
	}
	return nil, errors.New("the variables and sources of the Kustomizations keep changing each other; look for a ConfigMap that is substituted from itself")
}

func (t *tree) isSettled() bool {
	for _, k := range t.applied {
		if !k.holdsIn(t.declared) {
			return false
		}
	}
	return true
}

// pass goes down from the top, a level at a time. It builds again only what would now come out otherwise.
func (r *reading) pass(ctx context.Context, top *object, previous *tree) (*tree, error) {
	found := &tree{applied: map[key]*kustomization{}, declared: catalog{}}
	known := maps.Clone(previous.declared)
	for depth, level := 0, []*object{top}; len(level) > 0; depth++ {
		if depth > maxDepth {
			return nil, fmt.Errorf("%s lies more than %d Kustomizations deep; look for one that includes itself under a new name", level[0].key, maxDepth)
		}
		if len(found.applied)+len(level) > maxEntries {
			return nil, errTooMany()
		}
		applied, err := parallel.Map(ctx, level, func(ctx context.Context, o *object) (*kustomization, error) {
			if before := previous.applied[o.key]; before != nil && before.object == o && before.holdsIn(known) {
				return before, nil
			}
			return r.view(known).apply(ctx, o), context.Cause(ctx)
		})
		if err != nil {
			return nil, err
		}
		if depth == 0 {
			found.top = applied[0]
		}
		level = found.add(applied)
		maps.Copy(known, found.declared)
		if r.declaredTop(found) != nil || r.innerStart(found) != "" {
			break
		}
	}
	return found, nil
}

// add returns the Kustomizations that are new.
func (t *tree) add(level []*kustomization) (next []*object) {
	for _, k := range level {
		t.applied[k.key], t.objects = k, append(t.objects, k.objects...)
		for _, o := range k.declares {
			if o.isController() {
				at := key{kind: kindController, name: o.name}
				if o.isOfInstance {
					at.kind = kindAskedController
				}
				t.declared[at] = append(t.declared[at], o)
			} else if t.declared.add(o) {
				t.inOrder = append(t.inOrder, o)
				if o.isDeployer() && o.kind != kindHelmRelease && o.key != t.top.key && !o.isOfInstance {
					next = append(next, o)
				}
			}
		}
	}
	return next
}

// followKept adds the Kustomizations that have left the repository and go on applying its files, and all below them. One that
// can no longer be built changes nothing.
func (r *reading) followKept(ctx context.Context, found *tree) error {
	for _, o := range r.commit(found).keptOn(ctx) {
		k := r.view(found.declared).apply(ctx, o)
		if k.failure != nil {
			continue
		}
		found.declared.add(o)
		found.inOrder = append(found.inOrder, o)
		for next := found.add([]*kustomization{k}); len(next) > 0; next = next[1:] {
			if len(found.applied) > maxEntries {
				return errTooMany()
			}
			next = append(next, found.add([]*kustomization{r.view(found.declared).apply(ctx, next[0])})...)
		}
	}
	return context.Cause(ctx)
}
