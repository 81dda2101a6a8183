package simulate

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// standIn is the cluster that the old side makes. Unless the script is Offline, it may hold anything else besides.
type standIn struct {
	setting
	// deployed are the CRDs that it has.
	deployed crd.Set
}

func newStandIn(given setting) standIn {
	return standIn{setting: given, deployed: slices.Concat(given.around.Deployed, given.script.From.Definitions())}
}

func (s standIn) kubernetes() admission.Version { return versionOrNewest(s.script.To.KubeVersion) }

func (standIn) depth() depth { return rulesOfOldSide }

func (s standIn) neighbours() neighbours {
	// With no cluster, the user's word on which CRDs it has is all that there is to go by.
	named := slices.DeleteFunc(slices.Clone(s.around.Pending), func(d crd.Definition) bool { return d.Origin != crd.Elsewhere })
	return newOldSide(s.script, slices.Concat(s.deployed, named), assumed)
}

func (standIn) claims(context.Context, string) ([]string, answer) { return nil, assumed }

func (standIn) served(kind) (cluster.Resource, []string) { return cluster.Resource{}, nil }

func (standIn) traceFailures(context.Context, []*trial) ([]Leftover, error) { return nil, nil }

func (standIn) readError() error { return nil }

func (standIn) missingRights(context.Context, []*trial) ([]deploy.Right, string, error) {
	return nil, "", nil
}

func (s standIn) try(_ context.Context, trials []*trial) error {
	unowned := s.unowned()
	for _, t := range trials {
		s.find(t, unowned)
		t.decide()
	}
	s.serve(trials)
	kubernetes := s.kubernetes()
	iter.ForEach(trials, func(t **trial) {
		if s.script.Offline && (*t).Part == deploy.InCRDs && (*t).Desired != nil && !(*t).Written {
			s.compareWithFolder(*t)
		}
		(*t).validate(s.script.Operation, kubernetes)
	})
	return nil
}

// find says where the object would live, and what is there.
func (s standIn) find(t *trial, unowned map[key]*manifest.Object) {
	object := t.Object()
	guessed, _ := meta.UnsafeGuessKindToResource(kindOf(object))
	t.At = cluster.Address{Resource: cluster.Resource{GroupVersionResource: guessed, Namespaced: object.Namespace != ""}, Namespace: object.Namespace, Name: object.Name}
	if s.script.Offline && t.Part == deploy.InCRDs && t.Write != nil {
		t.Stored = s.deployedTwin(object)
	}
	checksOwner := t.Write != nil && t.Write.Adoption == deploy.AdoptOwned
	switch there := unowned[keyOf(object)]; {
	case !s.script.Offline || t.Stored != nil:
		t.Live = Live{State: Assumed}
	case there != nil && checksOwner:
		t.Live = Live{State: Present, Object: map[string]any{"metadata": there.Metadata()}}
	default:
		t.Live = Live{State: Absent}
	}
}

// unowned returns what the install of the old side has left in the cluster without the release's marks: its crds/, and its hooks.
func (s standIn) unowned() map[key]*manifest.Object {
	left := map[key]*manifest.Object{}
	for _, object := range s.script.From.CRDs {
		if s.script.CRDs != deploy.SkipCRDs {
			left[keyOf(object)] = object
		}
	}
	for _, object := range s.script.From.Objects {
		hasRun := object.Hook != nil && slices.ContainsFunc(object.Hook.Events, func(event string) bool { return strings.HasSuffix(event, "-install") })
		if hasRun && !(deploy.Item{Stored: object}).Transient() {
			left[keyOf(object)] = object
		}
	}
	return left
}

// serve finds the CRD of each custom resource among those that are known.
func (s standIn) serve(trials []*trial) {
	inUse := map[schema.GroupVersionKind]bool{}
	for _, t := range trials {
		if t.Stored != nil {
			inUse[kindOf(t.Stored)] = true
		}
	}
	definitions := s.definitionsFor(trials)
	for _, t := range trials {
		switch object := t.Desired; {
		case !t.Written:
		case t.Part == deploy.InCRDs:
			definitions.first = append(definitions.first, crd.Among([]*manifest.Object{object}, crd.CRDsFolder, "the chart's crds/")...)
		case crd.Is(object) && !t.SameText():
			definitions.made = append(definitions.made, ownDefinition(t)...)
		case !admission.BuiltIn(object.APIVersion, object.Kind) && (s.script.Offline || s.checks.Merges()):
			s.serveOne(t, definitions, inUse[kindOf(object)])
		}
	}
}

func (s standIn) serveOne(t *trial, definitions definitions, inUse bool) {
	deployed := s.deployed.Serving(t.Desired)
	serving, bringing := definitions.bringing(t)
	// Without an old side that is all there is, any kind may be served already. So may one that nothing here defines.
	if s.script.Offline && !inUse && deployed == nil && serving != Unknown {
		t.Serving, t.Definition = serving, bringing
	} else if t.Definition = definitions.made.Serving(t.Desired); t.Definition == nil && serving == Pending {
		t.Definition = bringing
	}
	if known := cmp.Or(t.Definition, deployed); known != nil {
		t.At.Resource.Resource = known.Plural()
	}
}

// deployedTwin returns the CRD of this name that is taken to be deployed, or nil.
func (s standIn) deployedTwin(definition *manifest.Object) *manifest.Object {
	for _, deployed := range slices.Backward(s.deployed) {
		if deployed.Object.Name == definition.Name {
			return deployed.Object
		}
	}
	return nil
}

func kindOf(object *manifest.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
}
