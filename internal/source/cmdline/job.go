package cmdline

import (
	"maps"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
)

// Job returns a unit that has the flags of the batch as its own. Its files of rules are those of a commit, or with nil
// those of the working tree.
func (r Reader) Job(commit *checkout.Base) (source.Unit, error) {
	r.Given = maps.Clone(r.Given)
	for _, name := range []string{"ignore-file", "allow-file", "policy"} {
		r.Given[name] = slices.Clone(r.Given[name])
		for i, path := range r.Given[name] {
			r.Given[name][i] = commit.Path(path)
		}
	}
	at := source.Checkout{Base: commit}
	flags, err := r.parse(source.Release{}, at)
	if err != nil {
		return source.Unit{}, err
	}
	for _, name := range []string{"allow", "suppress", "suppress-output-line-regex"} {
		flags.given.Lookup(name).Changed = true
	}
	unit, err := r.unit(flags, source.Target{}, source.Release{}, at)
	unit.Flags = WithoutCluster(unit.Flags)
	return unit, err
}
