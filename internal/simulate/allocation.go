package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

func serviceKind() kind { return kind{name: "Service"} }

func isService(object *manifest.Object) bool { return keyOf(object).kind == serviceKind() }

// allocation is a node port or a cluster address, each of which the whole cluster hands out once.
type allocation struct {
	port    int64
	address string
}

func (a allocation) String() string {
	if a.address != "" {
		return "the cluster address " + a.address
	}
	return fmt.Sprint("the node port ", a.port)
}

func allocationsOf(service map[string]any) []allocation {
	spec := service["spec"]
	var all []allocation
	for _, address := range append([]any{fieldpath.Get[any](spec, "clusterIP")}, fieldpath.Get[[]any](spec, "clusterIPs")...) {
		all = append(all, allocation{address: fieldpath.Get[string](address)})
	}
	if serviceType := fieldpath.Get[string](spec, "type"); serviceType == "NodePort" || serviceType == "LoadBalancer" {
		all = append(all, allocation{port: fieldpath.Get[int64](spec, "healthCheckNodePort")})
		for _, port := range fieldpath.Get[[]any](spec, "ports") {
			all = append(all, allocation{port: fieldpath.Get[int64](port, "nodePort")})
		}
	}
	return slices.DeleteFunc(all, func(a allocation) bool { return a == allocation{} || a.address == "None" })
}

// asks returns what the write names and its Service does not hold yet.
func (e *effect) asks() []allocation {
	held := allocationsOf(fieldsOf(e.before))
	return slices.DeleteFunc(allocationsOf(e.written.Fields()), func(a allocation) bool { return slices.Contains(held, a) })
}

// holds leaves out what a dry-run has picked, as the real write picks afresh.
func (e *effect) holds(a allocation) bool {
	chosen := slices.Contains(allocationsOf(e.written.Fields()), a) || slices.Contains(allocationsOf(fieldsOf(e.before)), a)
	return chosen && slices.Contains(allocationsOf(fieldsOf(e.after)), a)
}

// bearingOn returns the effects that may take an allocation or give it up.
func (p *picture) bearingOn(a allocation) []*effect {
	return append(p.earlier.all(a), p.own.byKind[serviceKind()]...)
}

func givesUp(effects []*effect, a allocation) *effect {
	for _, e := range effects {
		if slices.Contains(allocationsOf(fieldsOf(e.before)), a) && !e.holds(a) {
			return e
		}
	}
	return nil
}

// alreadyAllocated finds a port or an address that another Service holds when Helm asks for it. A dry-run
// sees no earlier write, and does not look at addresses at all.
func (w *walk) alreadyAllocated(ctx context.Context, step *Step, write *effect) *Failure {
	if !isService(step.Desired) {
		return nil
	}
	for _, a := range write.asks() {
		holder := w.holder(ctx, step, a)
		if holder == "" {
			continue
		}
		failure := refused(fmt.Sprintf("%s is already allocated to %s when Helm asks for it", a, holder))
		if beside := givesUp(w.around.Unordered.all(a), a); beside != nil {
			failure.Unless = "the release " + beside.release.String() + ", which this one does not need, has given it up by then"
		}
		return failure
	}
	return nil
}

// nodePortOutOfRange finds what no dry-run looks at. The range cannot be read, so a port outside the usual one is
// told of only if no Service has such a port.
func (w *walk) nodePortOutOfRange(ctx context.Context, step *Step, write *effect) *Failure {
	if !isService(step.Desired) || !write.changes() {
		return nil
	}
	unusual := func(a allocation) bool { return a.address == "" && (a.port < 30000 || a.port > 32767) }
	i := slices.IndexFunc(write.asks(), unusual)
	if i < 0 {
		return nil
	}
	asked := write.asks()[i]
	if len(validation.IsValidPortNum(int(asked.port))) > 0 {
		return refused(asked.String() + " is not between 1 and 65535")
	}
	services, _ := w.picture.reader.list(ctx, serviceKind(), "")
	for _, service := range append(slices.Clip(services), fieldsOf(write.before)) {
		if slices.ContainsFunc(allocationsOf(service), unusual) {
			return nil
		}
	}
	failure := refused(asked.String() + " is not between 30000 and 32767")
	failure.Unless = "the cluster has another --service-node-port-range"
	return failure
}

func (w *walk) holder(ctx context.Context, step *Step, a allocation) string {
	self := keyOf(step.Desired)
	current := slices.DeleteFunc(w.picture.bearingOn(a), func(e *effect) bool { return !w.picture.isCurrent(e) })
	for _, e := range append(current, w.around.Unordered.all(a)...) {
		if keyOf(e.written) != self && e.holds(a) {
			return nameOf(e)
		}
	}
	if givesUp(w.picture.bearingOn(a), a) != nil {
		return ""
	}
	services, known := w.picture.reader.list(ctx, serviceKind(), "")
	if !known {
		services, _ = w.picture.reader.list(ctx, serviceKind(), self.namespace)
	}
	for _, service := range services {
		if k := liveKey(serviceKind(), service); k != self && slices.Contains(allocationsOf(service), a) {
			return "Service " + k.namespace + "/" + k.name
		}
	}
	for _, other := range w.steps {
		if isService(other.Object()) && keyOf(other.Object()) != self && slices.Contains(allocationsOf(fieldsOf(other.Before())), a) {
			return "Service " + other.Object().Namespace + "/" + other.Object().Name
		}
	}
	if !known && w.picture.reader != nil && a.address != "" {
		w.note("These credentials may not list the Services of all namespaces, so it is not known whether " + a.String() + " is free.")
	}
	return ""
}

func (w *walk) allocationGivenUp(_ context.Context, step *Step, write *effect, refusal *merge.Refusal) *doubt {
	if !isService(step.Desired) || !refusal.Mentions("already allocated") {
		return nil
	}
	for _, a := range write.asks() {
		// For a release that is not waited for, alreadyAllocated tells of the race.
		if e := cmp.Or(givesUp(w.picture.bearingOn(a), a), givesUp(w.around.Unordered.all(a), a)); e != nil {
			return &doubt{because: nameOf(e) + " gives up " + a.String() + " first"}
		}
	}
	return nil
}
