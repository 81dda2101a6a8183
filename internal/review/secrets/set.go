package secrets

import (
	"maps"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Set holds what a run has met: secret values, and text that is public. It only takes notes, as most
// releases of a run have nothing to show. It is safe for concurrent use; the zero value is empty.
type Set struct {
	mutex sync.Mutex
	notes notes
	// scrub serves until the next note, as a plan may have a message for each of its objects.
	scrub func(string) string
}

type notes struct {
	values []string
	// decrypted are values too, and those that a program or a store has given up.
	decrypted []string
	// chartValues are searched for credentials when they are needed. stored are those among them that Helm has stored.
	chartValues, stored []map[string]any
	public              [][]byte
	defaults            []storedDefaults
	// names are those of objects and of the keys of Secrets.
	names []string
}

type storedDefaults struct{ defaults, given map[string]any }

func (n notes) with(more notes) notes {
	return notes{
		values: append(n.values, more.values...), chartValues: append(n.chartValues, more.chartValues...),
		decrypted: append(n.decrypted, more.decrypted...), stored: append(n.stored, more.stored...), defaults: append(n.defaults, more.defaults...),
		public: append(n.public, more.public...), names: append(n.names, more.names...),
	}
}

func (s *Set) note(more notes) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.notes, s.scrub = s.notes.with(more), nil
}

func notesOf(sets ...*Set) notes {
	var all notes
	for _, s := range sets {
		if s == nil {
			continue
		}
		s.mutex.Lock()
		all = all.with(s.notes)
		s.mutex.Unlock()
	}
	return all
}

// Add notes secret values.
func (s *Set) Add(values ...string) { s.note(notes{values: values}) }

// AddObject notes the values of a Secret, or of each Secret in a SecretList.
func (s *Set) AddObject(secret map[string]any) {
	// A value of data that stringData overrides is a secret still.
	for _, field := range []string{"data", "stringData"} {
		values := Values(map[string]any{field: secret[field]})
		s.note(notes{values: slices.Collect(maps.Values(values)), names: slices.Collect(maps.Keys(values))})
	}
	for _, item := range fieldpath.Get[[]any](secret, "items") {
		s.AddObject(fieldpath.Get[map[string]any](item))
	}
}

// AddCredentials notes the chart values whose keys say that they are credentials. They may reach no Secret,
// and a chart that fails to render has no Secrets yet.
func (s *Set) AddCredentials(values map[string]any) {
	s.note(notes{chartValues: []map[string]any{values}})
}

// AddStored is AddCredentials for the values of a stored revision, which does not tell which of them were decrypted.
func (s *Set) AddStored(values map[string]any) {
	s.note(notes{chartValues: []map[string]any{values}, stored: []map[string]any{values}})
}

// AddPublic notes the content of a chart's own files.
func (s *Set) AddPublic(texts ...[]byte) { s.note(notes{public: texts}) }

// AddNames notes names that every format prints.
func (s *Set) AddNames(names ...string) { s.note(notes{names: names}) }

// AddDefaults notes a stored chart's default values as public. It leaves out the keys that the user has
// set, as under --reuse-values Helm stores the user's values among the defaults.
func (s *Set) AddDefaults(defaults, given map[string]any) {
	s.note(notes{defaults: []storedDefaults{{defaults: defaults, given: given}}})
}

func (d storedDefaults) text() []byte {
	var public []byte
	fieldpath.Rewrite(d.defaults, d.given, func(path fieldpath.Path, value, givenValue any) (any, fieldpath.Edit) {
		if _, isMap := value.(map[string]any); !isMap && givenValue != nil {
			return nil, fieldpath.Delete
		}
		written, _ := value.(string)
		public = append(public, path[len(path)-1].Key+"\n"+written+"\n"...)
		return nil, fieldpath.Descend
	})
	return public
}
