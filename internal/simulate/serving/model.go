package serving

import (
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// model holds the release's objects, and as much of the outside as has been asked for. It reads and decodes each thing once.
type model struct {
	outside Outside
	own     map[Kind][]member
	// ownIn has the same by namespace.
	ownIn map[scope][]member
	// workloads are the release's, and workloadsIn has them by namespace.
	workloads   []*workload
	workloadsIn map[string][]*workload
	// custom holds the release's objects of which an operator may make pods and Services, by namespace.
	custom map[string][]member

	lists   map[scope]*list
	crowds  map[scope]*crowd
	decoded map[*manifest.Object]any
}

// member is an object of the model.
type member struct {
	Change
	own bool
}

// changesHere reports whether it is this release that changes the object. A harm is told by the release that causes it.
func (m member) changesHere() bool { return m.own && m.changes() }

// scope is what a list is of. An empty namespace stands for all.
type scope struct {
	kind      Kind
	namespace string
	reach     Reach
}

type name struct{ namespace, name string }

func nameOf(object *manifest.Object) name { return name{object.Namespace, object.Name} }

// list is the objects of a scope: the release's own, and then the others.
type list struct {
	members []member
	byName  map[name]int
	answer  Answer
}

func (l *list) find(namespace, object string) (_ member, found bool) {
	if i, found := l.byName[name{namespace, object}]; found {
		return l.members[i], true
	}
	return member{}, false
}

func newModel(changes []Change, outside Outside) *model {
	m := &model{
		outside: outside, own: map[Kind][]member{}, ownIn: map[scope][]member{}, custom: map[string][]member{}, workloadsIn: map[string][]*workload{},
		lists: map[scope]*list{}, crowds: map[scope]*crowd{}, decoded: map[*manifest.Object]any{},
	}
	var runningPods []member
	for _, change := range changes {
		one, object := member{Change: change, own: true}, change.object()
		in := scope{kind: kindOf(object), namespace: object.Namespace}
		m.own[in.kind], m.ownIn[in] = append(m.own[in.kind], one), append(m.ownIn[in], one)
		if admission.RunsPods(object.Group(), object.Kind) {
			runningPods = append(runningPods, one)
		} else if change.After != nil && mayBeOperated(object) {
			m.custom[object.Namespace] = append(m.custom[object.Namespace], one)
		}
	}
	m.workloads = workloadsOf(runningPods, m.autoscaling())
	for _, w := range m.workloads {
		m.workloadsIn[w.object().Namespace] = append(m.workloadsIn[w.object().Namespace], w)
	}
	return m
}

func workloadsOf(members []member, scalers autoscaling) []*workload {
	workloads := iter.Map(members, func(one *member) *workload { return newWorkload(*one, scalers) })
	return slices.DeleteFunc(workloads, func(w *workload) bool { return w == nil })
}

// mayBeOperated leaves out the common custom kinds of which no controller makes pods or Services.
func mayBeOperated(object *manifest.Object) bool {
	inert := slices.Contains([]string{
		"ServiceMonitor", "PodMonitor", "PrometheusRule", "Certificate", "Issuer", "ExternalSecret", "SealedSecret", "Middleware", "IngressRoute",
		"VirtualService", "DestinationRule", "CiliumNetworkPolicy",
	}, object.Kind)
	return object.Namespace != "" && !inert && !slices.Contains(routeKinds(), kindOf(object)) && !admission.BuiltIn(object.APIVersion, object.Kind)
}

// operated returns a custom object that the release writes into a namespace, or nil. What its operator makes is not known.
func (m *model) operated(namespace string) *manifest.Object {
	if i := slices.IndexFunc(m.custom[namespace], member.changesHere); i >= 0 {
		return m.custom[namespace][i].After
	}
	return nil
}

func (m *model) list(of Kind, namespace string, reach Reach) *list {
	in := scope{of, namespace, reach}
	if known := m.lists[in]; known != nil {
		return known
	}
	l := &list{members: slices.Clone(m.ownIn[scope{kind: of, namespace: namespace}]), byName: map[name]int{}}
	if namespace == "" {
		l.members = slices.Clone(m.own[of])
	}
	for i, one := range l.members {
		l.byName[nameOf(one.object())] = i
	}
	others, answer := m.outside.List(of, namespace, reach)
	for _, other := range others {
		if i, known := l.byName[nameOf(other.object())]; !known {
			l.byName[nameOf(other.object())], l.members = len(l.members), append(l.members, member{Change: other})
		} else if moves := l.members[i].After == nil && other.Before == nil; moves {
			l.members[i].After, l.members[i].MadeAnew = other.After, true
		}
	}
	l.answer, m.lists[in] = answer, l
	return l
}

// typed returns a built-in object with the server's defaults. It is nil for none, and for one that the server cannot read.
func typed[T any](m *model, object *manifest.Object) *T {
	if object == nil {
		return nil
	}
	if _, known := m.decoded[object]; !known {
		m.decoded[object] = admission.Typed(object.Fields())
	}
	found, _ := m.decoded[object].(*T)
	return found
}

// widest holds the reach that is needed in each namespace.
type widest map[string]Reach

func (w widest) need(namespace string, reach Reach) { w[namespace] = max(w[namespace], reach) }

func (w widest) namespaces() []string { return slices.Sorted(maps.Keys(w)) }

// byLabel finds the things that a selector may match without going through all, so that the work grows with the release's size
// and not with its square.
type byLabel[T comparable] struct {
	all    []T
	having map[[2]string][]T
}

func (b *byLabel[T]) add(thing T, sets ...map[string]string) {
	if b.having == nil {
		b.having = map[[2]string][]T{}
	}
	b.all = append(b.all, thing)
	for _, set := range sets {
		for key, value := range set {
			if known := b.having[[2]string{key, value}]; len(known) == 0 || known[len(known)-1] != thing {
				b.having[[2]string{key, value}] = append(known, thing)
			}
		}
	}
}

// candidates returns those that have the rarest of the labels.
func (b *byLabel[T]) candidates(required map[string]string) []T {
	fewest := b.all
	for key, value := range required {
		if having := b.having[[2]string{key, value}]; len(having) < len(fewest) {
			fewest = having
		}
	}
	return fewest
}

// requiredBy returns labels that all have which a selector matches.
func requiredBy(selector *metav1.LabelSelector) map[string]string {
	required := map[string]string{}
	if selector != nil {
		maps.Copy(required, selector.MatchLabels)
		for _, r := range selector.MatchExpressions {
			if r.Operator == metav1.LabelSelectorOpIn && len(r.Values) == 1 {
				required[r.Key] = r.Values[0]
			}
		}
	}
	return required
}

func selects(selector, set map[string]string) bool {
	return labels.SelectorFromValidatedSet(selector).Matches(labels.Set(set))
}

// sameButForVersions reports whether two sets of labels differ at most in those that every new chart changes.
func sameButForVersions(a, b map[string]string) bool {
	lasting := func(set map[string]string) map[string]string {
		set = maps.Clone(set)
		maps.DeleteFunc(set, func(key, _ string) bool { return strings.HasSuffix(key, "version") || strings.HasSuffix(key, "chart") })
		return set
	}
	return maps.Equal(lasting(a), lasting(b))
}
