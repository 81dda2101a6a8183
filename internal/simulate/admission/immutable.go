package admission

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// update is a write of an object that exists, with the defaults of both sides filled in.
type update struct {
	Write
	refusals []Refusal
}

// Immutable returns a refusal for each field that the write changes and no update may.
func Immutable(write Write) []Refusal {
	rule := immutableRule(kindOf(write.After).GroupKind().String())
	mayChangeFreely := write.Before["kind"] == "ConfigMap" && write.Before["immutable"] != true
	if rule == nil || write.Before == nil || mayChangeFreely {
		return nil
	}
	before, _, _ := decode(write.Before)
	after, _, _ := decode(write.After)
	// Invalid tells of an object that does not decode. Only the server can convert between versions.
	if before == nil || after == nil || kindOf(write.Before) != kindOf(write.After) {
		return nil
	}
	write.Before, write.After = cluster.Untyped(before), cluster.Untyped(after)
	u := &update{Write: write}
	rule(u)
	return u.refusals
}

func pathOf(dotted string) (path fieldpath.Path) {
	for key := range strings.SplitSeq(dotted, ".") {
		path = path.Key(key)
	}
	return path
}

func (u *update) was(dotted string) any { return pathOf(dotted).Get(u.Before) }

func (u *update) is(dotted string) any { return pathOf(dotted).Get(u.After) }

// changes returns how what is at the path differs, in meaning and not in spelling.
func (u *update) changes(dotted string) []fieldpath.Difference {
	differences := fieldpath.CompareByPosition(u.was(dotted), u.is(dotted))
	for i := range differences {
		differences[i].Path = slices.Concat(pathOf(dotted), differences[i].Path)
	}
	return slices.DeleteFunc(differences, func(d fieldpath.Difference) bool {
		onlyNull := d.Before == nil && d.After == nil
		return onlyNull || sameQuantity(d) || keptByServer(d) || u.droppedByServer(d)
	})
}

// keep refuses any change below the paths.
func (u *update) keep(paths ...string) {
	for _, path := range paths {
		u.keepBut(path)
	}
}

// keepSince is keep for fields that an older Kubernetes drops, at least by default.
func (u *update) keepSince(first Version, paths ...string) {
	if u.Kubernetes >= first {
		u.keep(paths...)
	}
}

// keepBut refuses any change below the path, but for those below one of the free keys.
func (u *update) keepBut(path string, free ...string) {
	for _, change := range u.changes(path) {
		if !slices.ContainsFunc(change.Path, func(step fieldpath.Step) bool { return slices.Contains(free, step.Key) }) {
			u.refuse(change.Path.String(), "field is immutable")
		}
	}
}

// keepFilledIn is keep for a field that the server or a controller fills in, so that only the live object shows it.
func (u *update) keepFilledIn(path string) {
	known := len(u.refusals)
	u.keep(path)
	if !u.Live && u.was(path) == nil {
		for i := known; i < len(u.refusals); i++ {
			u.refusals[i].Unless = Doubt{Kind: SameValueFilledIn}
		}
	}
}

func (u *update) refuse(path, why string) {
	u.refusals = append(u.refusals, Refusal{Message: path + ": " + why})
}

func quantity(value any) (resource.Quantity, bool) {
	parsed, err := resource.ParseQuantity(fieldpath.Get[string](value))
	return parsed, err == nil
}

func sameQuantity(d fieldpath.Difference) bool {
	holdsQuantities := slices.ContainsFunc(d.Path, func(step fieldpath.Step) bool {
		return slices.Contains([]string{"requests", "limits", "capacity", "overhead", "sizeLimit", "divisor"}, step.Key)
	})
	before, wasOne := quantity(d.Before)
	after, isOne := quantity(d.After)
	return holdsQuantities && wasOne && isOne && before.Cmp(after) == 0
}

// droppedByServer reports whether the live object lacks a field although it was made with it. Nobody can have taken
// an immutable field out, so the server does not know it, or has its feature gate off.
func (u *update) droppedByServer(d fieldpath.Difference) bool {
	return u.Live && d.Before == nil && u.Stored != nil && len(fieldpath.CompareByPosition(d.Path.Get(Defaulted(u.Stored)), d.After)) == 0
}

// keptByServer is for a pod's account, which has two fields. If a patch takes out one, the other brings it back.
func keptByServer(d fieldpath.Difference) bool {
	key := d.Path[len(d.Path)-1].Key
	dropped := key == "serviceAccountName" && d.After == nil
	return dropped || key == "serviceAccount"
}
