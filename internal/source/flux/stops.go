package flux

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// circumstances returns what bears on a HelmRelease or a Kustomization besides its spec. source is what it is made from.
func (c *commit) circumstances(ctx context.Context, o *object, seen *view, common commonSpec, source reference) byflux.Circumstances {
	by := c.view(c.declared).controllerOf(ctx, o.kind)
	result := byflux.Circumstances{SuspendedSource: seen.suspendedSource, Lags: o.parent.lags(), Upset: c.upsetOf(ctx, o.key)}
	if by.forbidsCrossNamespaceRefs && source.from(o.key).namespace != o.namespace {
		result.Stops = append(result.Stops, byflux.Stop{Why: byflux.CrossesNamespaces, Name: source.from(o.key).String(), Certain: true})
	}
	for _, needed := range seen.needs {
		if c.willLack(ctx, needed) && !c.isMentioned(needed) {
			certain := c.isWhole() && len(common.DependsOn) == 0 && !c.hasNewReleaseBesides(o.key)
			result.Stops = append(result.Stops, byflux.Stop{Why: byflux.LacksValues, Name: needed.String(), Certain: certain})
		}
	}
	for _, ref := range common.DependsOn {
		if ref.Kind = o.kind; o.kind == kindResourceSet || !c.isWhole() {
			break
		}
		needed := ref.from(o.key)
		if certain := c.willLack(ctx, needed); certain || c.isNewAndUnknown(o, ref) {
			result.Stops = append(result.Stops, byflux.Stop{Why: byflux.LacksDependency, Name: needed.String(), Certain: certain})
		}
	}
	name := common.ServiceAccountName
	if name == "" {
		name = by.defaultAccount
	}
	if name != "" && c.hasCluster(o.key) && common.KubeConfig.cluster(o.key) == "" {
		result.Account = &deploy.Account{Namespace: o.namespace, Name: name}
		for _, granting := range c.objects {
			if granting.group() == "rbac.authorization.k8s.io" && granting.cluster == "" {
				result.Account.Coming = append(result.Account.Coming, granting.asManifest())
			}
		}
	}
	return result
}

// lags reports whether the Kustomization, or one above it, is suspended.
func (k *kustomization) lags() bool { return k != nil && (k.spec.Suspend || k.parent.lags()) }

// willLack reports whether an object is sure not to be there: nothing declares it, and it is deleted or the cluster lacks it.
func (c *commit) willLack(ctx context.Context, k key) bool {
	if c.declared[k] != nil || c.applied[k] != nil {
		return false
	}
	if old := c.deployedTwin(ctx, k); old != nil {
		return c.fateOf(ctx, old).isDeleted
	}
	_, err := c.inCluster(ctx, k)
	return c.hasCluster(k) && err == nil
}

// isNewAndUnknown reports whether a pull request adds a dependency that neither side declares.
func (c *commit) isNewAndUnknown(o *object, ref dependency) bool {
	needed := ref.from(o.key)
	if c.Base == nil || c.declared[needed] != nil || c.applied[needed] != nil || c.before().objects[needed] != nil {
		return false
	}
	var had commonSpec
	if old := c.before().objects[o.key]; old != nil {
		had, _ = specOf[commonSpec](old) // The base tells what is wrong with it.
	}
	return !slices.ContainsFunc(had.DependsOn, func(other dependency) bool { return other.Name == ref.Name })
}

// isMentioned reports whether an object of the repository names a ConfigMap or a Secret, and so may have an operator make it.
func (c *commit) isMentioned(k key) bool {
	return slices.ContainsFunc(c.objects, func(o *object) bool {
		isCopied := o.kind == k.kind && o.name == k.name && fieldpath.Get[any](o.fields, "metadata", "annotations") != nil
		return isCopied || !o.isRead() && merge.Custom(o.fields) && bytes.Contains(o.encoded, []byte(strconv.Quote(k.name)))
	})
}

// hasNewReleaseBesides reports whether the commit installs a chart, which may make any object.
func (c *commit) hasNewReleaseBesides(k key) bool {
	return slices.ContainsFunc(c.inOrder, func(o *object) bool {
		return o.kind == kindHelmRelease && o.key != k && c.before().objects[o.key] == nil
	})
}

// noteHeldUp tells each Kustomization the releases that get no further unless it succeeds: those that it is to create or to
// update, itself or through others.
func (c *commit) noteHeldUp(nodes []node) {
	held := map[key][]string{}
	for _, n := range nodes {
		if n.Release == nil || !c.before().isKnown || !c.isEdited(n.object) {
			continue
		}
		seen := map[key]bool{}
		for next := []key{n.parent.key}; len(next) > 0; next = next[1:] {
			k := c.applied[next[0]]
			if k == nil || seen[k.key] {
				continue
			}
			seen[k.key], held[k.key] = true, append(held[k.key], merge.Release{Namespace: n.Namespace, Name: n.Name}.String())
			if next = append(next, k.spec.dependencies(k.key)...); k.parent != nil && c.before().objects[k.key] == nil {
				next = append(next, k.parent.key)
			}
		}
	}
	for _, n := range nodes {
		if n.Kustomization != nil {
			n.Kustomization.HoldsUp = held[n.key]
		}
	}
}

// isEdited reports whether a HelmRelease is new, or has another spec.
func (c *commit) isEdited(o *object) bool {
	old := c.before().objects[o.key]
	if old == nil {
		return true
	}
	// Their entries tell what is wrong with them.
	was, _ := specOf[releaseSpec](old)
	is, _ := specOf[releaseSpec](o)
	isPackedAlike := was.packing() == is.packing()
	// The cluster's spec has the defaults of these.
	was.Chart, is.Chart, was.Uninstall = nil, nil, is.Uninstall
	return !isPackedAlike || encoded(was) != encoded(is)
}
