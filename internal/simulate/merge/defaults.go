package merge

import (
	"reflect"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// defaults puts back what a local merge drops and the server would fill in again. A field of the live
// object is a default if the stored manifest did not set it and nobody else wrote it.
type defaults struct {
	owners Owners
	// manager is the deployer's name.
	manager string
	// trusted managers count as the server. There are some only for an object that is created anew.
	trusted []string
}

// restore changes merged in place, and returns it.
func (d defaults) restore(path fieldpath.Path, live, merged, stored, desired map[string]any) map[string]any {
	// A Secret has no defaults, and its stored keys may stand under stringData.
	if len(path) == 0 && live["kind"] == "Secret" {
		stored = secrets.AsServed(stored)
	}
	// The defaults of one type, such as a strategy's rollingUpdate, are not those of another.
	typeChanges := merged["type"] != nil && !reflect.DeepEqual(live["type"], merged["type"])
	if len(path) > 0 && typeChanges {
		return merged
	}
	for key, liveValue := range live {
		switch value := merged[key].(type) {
		case map[string]any:
			d.restore(path.Key(key), fieldpath.Get[map[string]any](liveValue), value,
				fieldpath.Get[map[string]any](stored, key), fieldpath.Get[map[string]any](desired, key))
		case []any:
			d.restoreItems(path.Key(key), fieldpath.Get[[]any](liveValue), value, fieldpath.Get[[]any](stored, key), fieldpath.Get[[]any](desired, key))
		default:
			dropped := missing(value, desired[key]) && Blank(desired[key])
			if dropped && leftToServer(stored, key, liveValue) && !d.foreign(path.Key(key)) && d.filledInAgain(path.Key(key)) {
				merged[key] = liveValue
			}
		}
	}
	return merged
}

// filledInAgain is false for an update that drops what the server gives only to a new object.
func (d defaults) filledInAgain(path fieldpath.Path) bool {
	onCreation := map[any][]string{
		"PersistentVolumeClaim": {"spec.storageClassName"},
		"Ingress":               {"spec.ingressClassName"},
		"Job":                   {"spec.selector", "spec.template.metadata.labels"},
		// This one comes from the webhook of a cloud.
		"Service": {"spec.loadBalancerClass"},
	}[d.owners.live["kind"]]
	return d.trusted != nil || !slices.ContainsFunc(onCreation, func(field string) bool { return strings.HasPrefix(path.String(), field) })
}

// missing reports whether the merged object lacks a field. A port that is left out comes back from its
// Go type as 0.
func missing(merged, desired any) bool {
	zeroOfGoType := Blank(merged) && desired == nil
	return merged == nil || zeroOfGoType
}

// leftToServer reports whether the live value of a field is none that the stored manifest asked for.
func leftToServer(stored map[string]any, key string, live any) bool {
	written, wasWritten := stored[key]
	filledIn := Blank(written) && !reflect.DeepEqual(written, live)
	return !wasWritten || filledIn
}

func (d defaults) restoreItems(path fieldpath.Path, live, merged, stored, desired []any) {
	item := func(list []any, position int) map[string]any {
		if position < 0 {
			return nil
		}
		return fieldpath.Get[map[string]any](list[position])
	}
	inStored, inDesired := fieldpath.Counterparts(live, stored), fieldpath.Counterparts(merged, desired)
	for i, j := range fieldpath.Counterparts(merged, live) {
		if item(merged, i) != nil && item(live, j) != nil {
			d.restore(path.Item(j, live[j]), item(live, j), item(merged, i), item(stored, inStored[j]), item(desired, inDesired[i]))
		}
	}
}

// foreign reports whether someone other than the server wrote the field.
func (d defaults) foreign(path fieldpath.Path) bool {
	return slices.ContainsFunc(d.owners.Of(path), func(manager string) bool {
		if manager == d.manager {
			// Helm owns the defaults of what it creates, but a label or a key of data that it owns it has written.
			return d.freeForm(path)
		}
		return !slices.Contains(d.trusted, manager)
	})
}

// freeForm reports whether the field lies in a map that has no defaults.
func (d defaults) freeForm(path fieldpath.Path) bool {
	within := func(key string) bool {
		return slices.ContainsFunc(path, func(step fieldpath.Step) bool { return step.Key == key })
	}
	// Only a Job's labels default, to those of its template.
	plainLabel := within("labels") && d.owners.live["kind"] != "Job"
	return path[0].Key == "data" || within("annotations") || plainLabel
}

// Blank reports whether the value is one that the server takes for unset.
func Blank(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		return len(value) == 0
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == int64(0)
}
