package flux

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// catalog holds each declaration of an object. Under no name, it holds all ArtifactGenerators, and all
// ResourceSetInputProviders, of a namespace. Under no namespace, it holds the sources named flux-system.
type catalog map[key][]*object

// add reports whether the object is the first of its key.
func (c catalog) add(o *object) bool {
	c[o.key] = append(c[o.key], o)
	if o.kind == kindArtifactGenerator || o.kind == kindInputProvider {
		all := key{cluster: o.cluster, kind: o.kind, namespace: o.namespace}
		c[all] = append(c[all], o)
	}
	if isBootstrap(o.key) {
		anywhere := key{kind: o.kind, name: o.name}
		c[anywhere] = append(c[anywhere], o)
	}
	return len(c[o.key]) == 1
}

func (c catalog) digest(k key) string {
	var digests strings.Builder
	for i, o := range c[k] {
		if i == 0 || k.name == "" {
			digests.WriteString(o.digest)
		}
	}
	return digests.String()
}

// view looks up what one Kustomization or HelmRelease refers to, and keeps track of that.
type view struct {
	*reading
	known catalog
	taint
	// uses has the digest of each declaration that was asked for, which is empty if there was none.
	uses map[key]string
	// inputs has what bears on the objects.
	inputs, notes []string
	// unread has the placeholders of the encrypted values that reach a chart.
	unread []string
	// needs names the ConfigMaps and Secrets that must be there.
	needs []key
	// suspendedSource names one that takes in no new files, or a dependency that takes up no commit.
	suspendedSource string
	// isDeleted, if it is set, tells the objects of the cluster that the commit prunes.
	isDeleted func(live *object) bool
	opened    int
}

func (r *reading) view(known catalog) *view {
	return &view{reading: r, known: known, uses: map[key]string{}}
}

func (v *view) declarations(k key) []*object {
	v.uses[k] = v.known.digest(k)
	return v.known[k]
}

// find returns an object as the repository declares it, or else as the cluster has it, or else nil.
func (v *view) find(ctx context.Context, k key) (*object, error) {
	declared := v.declarations(k)
	live, err := v.inCluster(ctx, k)
	switch isPausedByHand := live != nil && (byflux.Kustomization{}).LeavesAlone(live.fields); {
	case len(declared) > 0 && k.name != "" && !isPausedByHand:
		return declared[0], nil
	case live != nil && v.isDeleted != nil && v.isDeleted(live):
		return nil, nil
	}
	return live, err
}

func (r *reading) hasCluster(k key) bool { return r.Live != nil && k.cluster == "" }

func (r *reading) inCluster(ctx context.Context, k key) (*object, error) {
	if !r.hasCluster(k) || k.name == "" || apiVersionOf(k.kind) == "" {
		return nil, nil
	}
	return r.live.Get(k, func() (*object, error) {
		fields, err := r.Live.Get(ctx, apiVersionOf(k.kind), k.kind, k.namespace, k.name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s from the cluster: %w", k, err)
		}
		if fields == nil {
			return nil, nil
		}
		o := newObject("", fields, taint{})
		o.key, o.isLive = k, true
		return o, nil
	})
}

// holdsIn reports whether all that was looked up would be found the same.
func (v *view) holdsIn(known catalog) bool {
	for k, digest := range v.uses {
		if known.digest(k) != digest {
			return false
		}
	}
	return true
}

// entry returns one with what the view has gathered. Its inputs are only what bears on its objects, unless it has failed: then
// that cannot be told, and all that it refers to counts.
func (v *view) entry(name, namespace string, o *object, failure error) gitops.Entry {
	inputs := digestOf(name, namespace, v.inputs, v.ciphertext)
	if failure != nil {
		inputs = digestOf(inputs, o.digest, slices.Sorted(maps.Values(v.uses)))
	}
	return gitops.Entry{Name: name, Namespace: namespace, Inputs: inputs, Unrenderable: failure, Secrets: v.secrets, Unchecked: v.unchecked, Notes: v.notes}
}

// addInput takes what was decoded from JSON.
func (v *view) addInput(input any) { v.inputs = append(v.inputs, encoded(input)) }
