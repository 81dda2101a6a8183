// Package settings reads .helm-diff2.yaml: the flags of a repository, and its targets.
package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// Name is that of the file, at the top of a repository.
const Name = ".helm-diff2.yaml"

// ListKey stands for the argument FILE of batch, which has no flag.
const ListKey = "file"

// Values holds those of some flags, by their names. A flag that is no list has one.
type Values map[string][]string

// File is what the settings file says.
type File struct {
	// Flags hold for all targets, and name no source. The sources that the file has among them are a target without a name.
	Flags   Values
	Targets []Target
	// entries are the keys as they are written.
	entries []entry
}

// Target is something to plan, with its own flags.
type Target struct {
	Name   string
	Values Values
}

// Source has the flags of one source of batch. The first names its paths.
type Source []string

// Keys are those that a file may have. They are the flags of batch.
type Keys struct {
	// NewFlags returns a fresh set of them.
	NewFlags func() *pflag.FlagSet
	Sources  []Source
}

// flags returns a fresh set that has ListKey too.
func (k Keys) flags() *pflag.FlagSet {
	flags := k.NewFlags()
	flags.StringArray(ListKey, nil, "plan the releases of this list (repeatable)")
	return flags
}

// PathKeys returns those that name what to plan.
func (k Keys) PathKeys() (keys []string) {
	for _, source := range k.Sources {
		keys = append(keys, source[0])
	}
	return keys
}

// Needed returns the sources of which a key needs one, if none of them is among those in use.
func (k Keys) Needed(key string, inUse func(pathKey string) bool) (pathKeys []string) {
	for _, source := range k.Sources {
		if slices.Contains(source, key) {
			pathKeys = append(pathKeys, source[0])
		}
	}
	if slices.ContainsFunc(pathKeys, inUse) {
		return nil
	}
	return pathKeys
}

func (k Keys) isOfSource(key string) bool {
	return slices.ContainsFunc(k.Sources, func(source Source) bool { return slices.Contains(source, key) })
}

// paths returns the files and folders that the values name to plan.
func (k Keys) paths(values Values) (paths []string) {
	for _, key := range k.PathKeys() {
		paths = append(paths, values[key]...)
	}
	return paths
}

// over returns a target's values over those for all. A list adds to the other, unless it is a source's.
func (k Keys) over(own, shared Values) Values {
	all, flags := Values{}, k.flags()
	maps.Copy(all, shared)
	for key, values := range own {
		if isList(flags.Lookup(key)) && !k.isOfSource(key) {
			values = union(shared[key], values)
		}
		all[key] = values
	}
	return all
}

func isList(flag *pflag.Flag) bool {
	_, isSlice := flag.Value.(pflag.SliceValue)
	return isSlice || isWords(flag)
}

// isWords holds for --fail-on, whose words must be given at once, as a later severity replaces an earlier one.
func isWords(flag *pflag.Flag) bool { return flag.Value.Type() == "list" }

func union(first, second []string) []string { return slices.Concat(first, without(second, first)) }

func without(values, others []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return slices.Contains(others, value) })
}

// Given returns the values of the flags that are set.
func Given(flags *pflag.FlagSet) Values {
	values := Values{}
	flags.Visit(func(flag *pflag.Flag) {
		values[flag.Name] = []string{flag.Value.String()}
		if slice, isSlice := flag.Value.(pflag.SliceValue); isSlice {
			values[flag.Name] = slice.GetSlice()
		} else if isWords(flag) {
			values[flag.Name] = gate.FailOn(flag.Value.String()).Words()
		}
	})
	return values
}

// Apply gives its values to each flag of the set that has none yet.
func (v Values) Apply(flags *pflag.FlagSet) error {
	for key, values := range v {
		flag := flags.Lookup(key)
		if flag == nil || flag.Changed || len(values) == 0 {
			continue
		}
		if isWords(flag) {
			values = []string{strings.Join(values, ",")}
		}
		for _, value := range values {
			if flag.Value.Type() == "stringSlice" {
				value = cmdline.OneItem(value)
			}
			if err := flags.Set(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}
