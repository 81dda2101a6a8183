package flux

import (
	"context"
	"slices"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// What the repository says is not always what Flux goes by: an object may be suspended, or marked to be left as it is.

// inForce returns the objects of a Kustomization that Flux reads, as they will be in the cluster.
func (v *view) inForce(ctx context.Context, k *kustomization) (declares []*object) {
	kept := func(old *object) *object {
		held := *old
		held.parent = k
		return &held
	}
	if k.spec.Suspend && v.before().isKnown {
		for _, old := range v.before().inOrder {
			if old.owner() == k.key {
				declares = append(declares, kept(old))
			}
		}
		return declares
	}
	rules := k.rules()
	for _, o := range k.objects {
		if !o.isRead() && !o.isController() {
			continue
		}
		isLeftAlone := rules.LeavesAlone(o.fields)
		var old *object
		if isLeftAlone || rules.HasMark(o.fields, "ssa", "IfNotPresent") {
			old = v.deployedTwin(ctx, o.key)
		} else if live := v.listed(o.key); live != nil && rules.LeavesAlone(live.fields) {
			old = live
		}
		if old != nil {
			declares = append(declares, kept(old))
		} else if !isLeftAlone || !v.before().isKnown {
			declares = append(declares, o)
		}
	}
	return declares
}

// listed returns a deployer of the cluster, or nil. It sends no request.
func (r *reading) listed(k key) *object {
	if len(r.deployers) == 0 {
		return nil
	}
	return r.before().objects[k]
}

// isSuspendedByHand reports whether the cluster has the object suspended, and applying the declared one does not end that.
func (r *reading) isSuspendedByHand(ctx context.Context, declared *object) bool {
	live, _ := r.inCluster(ctx, declared.key) // What cannot be read is taken to be as it is declared.
	if live == nil || !live.isSuspended() {
		return false
	}
	path := fieldpath.Path{}.Key("spec").Key("suspend")
	if declared.kind == kindResourceSet {
		path = fieldpath.Path{}.Key("metadata").Key("annotations").Key(byflux.OperatorMarkPrefix + "reconcile")
	}
	if declared.parent == nil {
		// Nothing but itself would apply it.
		return true
	}
	takesKubectls := !declared.parent.rules().HasMark(declared.fields, "ssa", "Merge")
	outlastsApply := func(manager string) bool {
		return manager != "kustomize-controller" && manager != "flux-operator" && (!takesKubectls || !merge.IsKubectl(manager))
	}
	return path.Get(declared.fields) == nil && slices.ContainsFunc(merge.OwnersOf(live.fields).Of(path), outlastsApply)
}

func (o *object) isSuspended() bool {
	if o.kind == kindResourceSet {
		return byflux.Kustomization{IsResourceSet: true}.HasMark(o.fields, "reconcile", "disabled")
	}
	return fieldpath.Get[bool](o.fields, "spec", "suspend")
}

// wasSuspended reports whether an object that is declared so was already when the commit arrived, as far as is known.
func (r *reading) wasSuspended(ctx context.Context, declared *object) bool {
	if !declared.isSuspended() {
		return r.isSuspendedByHand(ctx, declared)
	}
	old := r.deployedTwin(ctx, declared.key)
	return old == nil || old.isSuspended()
}

// suspendedDependency returns a Kustomization that this one waits for and that takes up no commit, or nil.
func (v *view) suspendedDependency(ctx context.Context, k *kustomization) *object {
	specOf := func(other key) (kustomizationSpec, bool) {
		declared := v.declarations(other)
		if len(declared) == 0 {
			return kustomizationSpec{}, false
		}
		spec, err := declared[0].applierSpec()
		return spec, err == nil
	}
	for _, other := range awaited(k.key, k.spec, specOf) {
		if o := v.known[other][0]; o.isSuspended() || v.isSuspendedByHand(ctx, o) {
			return o
		}
	}
	return nil
}

// awaited returns the Kustomizations that must have applied a commit before one with this spec takes it up. specOf returns
// the spec of each on the way.
func awaited(k key, spec kustomizationSpec, specOf func(key) (kustomizationSpec, bool)) (all []key) {
	source := spec.SourceRef.from(k)
	for next := spec.dependencies(k); len(next) > 0; next = next[1:] {
		dependency := next[0]
		if slices.Contains(all, dependency) {
			continue
		}
		if its, found := specOf(dependency); found && its.SourceRef.from(dependency) == source {
			all, next = append(all, dependency), append(next, its.dependencies(dependency)...)
		}
	}
	return all
}

func waitsFor(k key, spec kustomizationSpec, other key, specOf func(key) (kustomizationSpec, bool)) bool {
	return slices.Contains(awaited(k, spec, specOf), other)
}

// dependencies returns the Kustomizations that must be ready, and not only meet an expression.
func (s kustomizationSpec) dependencies(holder key) (keys []key) {
	for _, ref := range s.DependsOn {
		if ref.Kind = kindKustomization; holder.kind == kindKustomization && ref.ReadyExpr == "" {
			keys = append(keys, ref.from(holder))
		}
	}
	return keys
}

func (b *before) specOf(k key) (kustomizationSpec, bool) {
	if b.objects[k] == nil {
		return kustomizationSpec{}, false
	}
	spec, err := b.objects[k].applierSpec()
	return spec, err == nil
}

// oldSpec returns that of a Kustomization which may meet the commit's files before it gets the commit's spec. Flux takes up a
// commit in all Kustomizations of a source at once, also in those whose parent has yet to update them.
func (r *reading) oldSpec(k *kustomization) (_ kustomizationSpec, races bool) {
	old, found := r.before().specOf(k.key)
	if !found || k.kind != kindKustomization || old.Suspend || k.spec.SourceRef.Kind == checkoutKind || old.isSame(k.spec) {
		return old, false
	}
	return old, k.parent == nil || !waitsFor(k.key, old, k.parent.key, r.before().specOf)
}
