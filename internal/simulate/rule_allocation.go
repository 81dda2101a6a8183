package simulate

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func serviceKind() kind { return kind{name: "Service"} }

func isService(object *manifest.Object) bool { return keyOf(object).kind == serviceKind() }

// Allocation is a node port or a cluster address, each of which the whole cluster hands out once.
type Allocation struct {
	NodePort int64
	Address  string
}

// What becomes of a write that asks for one.
type (
	// Allocated is the Cause where another Service holds it.
	Allocated struct {
		Allocation
		Holder plan.Object
	}
	// GivenUp is the Excuse where that one gives it up first.
	GivenUp Allocated
	// GivenUpBeside is the Condition that a release which is not waited for has done so.
	GivenUpBeside struct{ By merge.Release }
	// PortOutOfRange is the Cause for a node port that is not between these two.
	PortOutOfRange struct{ Port, Lowest, Highest int64 }
	// OtherPortRange is the Condition that the cluster does not have the usual one.
	OtherPortRange struct{}
)

func allocationsOf(service map[string]any) []Allocation {
	spec := service["spec"]
	var all []Allocation
	for _, address := range append([]any{fieldpath.Get[any](spec, "clusterIP")}, fieldpath.Get[[]any](spec, "clusterIPs")...) {
		all = append(all, Allocation{Address: fieldpath.Get[string](address)})
	}
	if serviceType := fieldpath.Get[string](spec, "type"); serviceType == "NodePort" || serviceType == "LoadBalancer" {
		all = append(all, Allocation{NodePort: fieldpath.Get[int64](spec, "healthCheckNodePort")})
		for _, port := range fieldpath.Get[[]any](spec, "ports") {
			all = append(all, Allocation{NodePort: fieldpath.Get[int64](port, "nodePort")})
		}
	}
	return slices.DeleteFunc(all, func(a Allocation) bool { return a == Allocation{} || a.Address == "None" })
}

// asks returns what the write of a Service names and does not hold yet.
func (e *effect) asks() []Allocation {
	if !isService(e.written) {
		return nil
	}
	held := allocationsOf(fieldsOf(e.before))
	return slices.DeleteFunc(allocationsOf(e.written.Fields()), func(a Allocation) bool { return slices.Contains(held, a) })
}

// holds leaves out what a dry-run has picked, as the real write picks afresh.
func (e *effect) holds(a Allocation) bool {
	chosen := slices.Contains(allocationsOf(e.written.Fields()), a) || slices.Contains(allocationsOf(fieldsOf(e.before)), a)
	return chosen && slices.Contains(allocationsOf(fieldsOf(e.after)), a)
}

// bearingOn returns the effects that may take an allocation or give it up.
func bearingOn(v view, a Allocation) []*effect {
	return append(v.around.Earlier.all(a), v.own.byKind[serviceKind()]...)
}

func givesUp(effects []*effect, a Allocation) *effect {
	for _, e := range effects {
		if slices.Contains(allocationsOf(fieldsOf(e.before)), a) && !e.holds(a) {
			return e
		}
	}
	return nil
}

// allocations finds a port or an address that another Service holds when it is asked for. A dry-run
// sees no earlier write, and does not look at addresses at all.
type allocations struct{}

func (allocations) judge(ctx context.Context, v view, t turn) (facts []Fact) {
	for _, a := range t.effect.asks() {
		holder, answer := holderOf(ctx, v, keyOf(t.Desired), a)
		if holder == nil {
			if answer == denied && a.Address != "" {
				facts = append(facts, Gap{Kind: ServicesUnlisted, Name: a.Address})
			}
			continue
		}
		failure := refused(Allocated{Allocation: a, Holder: *holder})
		if beside := givesUp(v.around.Unordered.all(a), a); beside != nil {
			failure.Unless = GivenUpBeside{By: beside.release}
		}
		return append(facts, failure)
	}
	return facts
}

func holderOf(ctx context.Context, v view, self key, a Allocation) (*plan.Object, answer) {
	current := slices.DeleteFunc(bearingOn(v, a), func(e *effect) bool { return !v.isCurrent(e) })
	for _, e := range append(current, v.around.Unordered.all(a)...) {
		if keyOf(e.written) != self && e.holds(a) {
			return new(diff.Name(e.written)), answered
		}
	}
	if givesUp(bearingOn(v, a), a) != nil {
		return nil, answered
	}
	services, answer := v.neighbours.list(ctx, serviceKind(), "")
	if answer == denied {
		services, _ = v.neighbours.list(ctx, serviceKind(), self.namespace)
	}
	for _, t := range v.trials {
		if isService(t.Object()) && t.before() != nil {
			services = append(slices.Clip(services), merge.Placed(t.before()))
		}
	}
	for _, service := range services {
		if k := liveKey(serviceKind(), service); k != self && slices.Contains(allocationsOf(service), a) {
			return &plan.Object{APIVersion: "v1", Kind: "Service", Namespace: k.namespace, Name: k.name}, answered
		}
	}
	return nil, answer
}

func (allocations) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	if refusal.Ground != merge.Allocated {
		return nil
	}
	for _, a := range t.effect.asks() {
		// For a release that is not waited for, judge tells of the race.
		if e := cmp.Or(givesUp(bearingOn(v, a), a), givesUp(v.around.Unordered.all(a), a)); e != nil {
			return &lift{excuse: GivenUp{Allocation: a, Holder: diff.Name(e.written)}}
		}
	}
	return nil
}

// nodePortRange finds what no dry-run looks at. The range cannot be read, so a port outside the usual one is
// told of only if no Service has such a port.
type nodePortRange struct{}

func (nodePortRange) judge(ctx context.Context, v view, t turn) []Fact {
	const lowest, highest = 30000, 32767
	unusual := func(a Allocation) bool { return a.Address == "" && (a.NodePort < lowest || a.NodePort > highest) }
	asked := t.effect.asks()
	i := slices.IndexFunc(asked, unusual)
	if i < 0 {
		return nil
	}
	port := asked[i].NodePort
	if len(validation.IsValidPortNum(int(port))) > 0 {
		return failing(refused(PortOutOfRange{Port: port, Lowest: 1, Highest: 65535}))
	}
	services, _ := v.neighbours.list(ctx, serviceKind(), "")
	for _, service := range append(slices.Clip(services), fieldsOf(t.effect.before)) {
		if slices.ContainsFunc(allocationsOf(service), unusual) {
			return nil
		}
	}
	return failing(&Failure{Reason: merge.Rejected, Cause: PortOutOfRange{Port: port, Lowest: lowest, Highest: highest}, Unless: OtherPortRange{}})
}
