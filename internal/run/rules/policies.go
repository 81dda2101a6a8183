package rules

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// policyObjects has the fields of what the files of --policy hold, by kind and name. So a comment, or a file that moves, is no edit.
type policyObjects map[string][]map[string]any

func (p *PullRequest) objectsIn(paths []string) (policyObjects, error) {
	return p.policies.Get(fmt.Sprintf("%q", paths), func() (policyObjects, error) {
		found := policyObjects{}
		for _, path := range paths {
			if err := p.job.Guard.CheckAll(path, ""); err != nil {
				return nil, err
			}
			files, err := textfile.Manifests(path)
			for i := 0; err == nil && i < len(files); i++ {
				err = found.add(files[i])
			}
			if err != nil {
				return nil, err
			}
		}
		return found, nil
	})
}

func (o policyObjects) add(file string) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	objects, err := manifest.ParseFile(text, manifest.Options{NoHooks: true})
	for _, object := range objects {
		name := "the " + object.Kind + " " + quoted(object.Name)
		o[name] = append(o[name], object.Fields())
	}
	return err
}

// policyFiles has the base's policies judge too, by themselves: a binding or a parameter of the head could disarm them.
func (c *comparison) policyFiles() {
	commit, admission := c.job.Guard.Base, &c.unit.Flags.Admission
	var atBase []string
	for _, path := range c.old.Flags.Admission.PolicyPaths {
		if path = commit.Path(path); checkout.Exists(path) {
			atBase = append(atBase, path)
		}
	}
	// A path that neither side has stays, for its error.
	working := slices.DeleteFunc(slices.Clone(admission.PolicyPaths), func(path string) bool {
		return !checkout.Exists(path) && slices.Contains(atBase, commit.Path(path))
	})
	now, err := c.objectsIn(working)
	if err != nil {
		// The plan tells of that.
		return
	}
	// A base whose files cannot be read must not stand in the way of their repair, which then adds all of them.
	before, _ := c.objectsIn(atBase)
	if admission.PolicyPaths = working; len(now) == 0 && len(before) > 0 {
		admission.PolicyPaths = nil
	}
	for _, name := range fieldpath.KeysOfBoth(before, now) {
		verb := check.ChangesRule
		switch {
		case reflect.DeepEqual(before[name], now[name]):
			continue
		case before[name] == nil:
			verb = check.AddsRule
		case now[name] == nil:
			verb = check.RemovesRule
		}
		c.note(verb, name+" of --policy", check.PassesLater, func(p Plan) []string { return findingNames(p.RefusedAtBase) })
		if len(before) > 0 {
			c.unit.Rules.BasePolicies = atBase
		}
	}
}
