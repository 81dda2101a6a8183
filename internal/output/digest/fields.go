package digest

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Fields names what changes in some objects that no other list tells, such as "args", "env[MODE]" or the key of a ConfigMap.
type Fields struct {
	Names   []string
	Objects []plan.Object
}

// otherFields puts the objects that run pods first.
func otherFields(changes []Change) []Fields {
	var workloads, others []Fields
	for _, change := range changes {
		if change.Before == nil || change.After == nil {
			continue
		}
		var names []string
		for _, difference := range fieldpath.Compare(change.Before, change.After) {
			if isSetting(change.Object, difference.Path) {
				continue
			}
			// The lists of what is removed and added tell of a new name.
			if name := fieldName(difference.Path); name != "" && difference.Path.String() != "metadata.name" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		list := &others
		if fieldpath.Get[any](change.After, "spec", "template") != nil {
			list = &workloads
		}
		if i := slices.IndexFunc(*list, func(f Fields) bool { return slices.Equal(f.Names, names) }); i >= 0 {
			(*list)[i].Objects = append((*list)[i].Objects, change.Object)
		} else if len(names) > 0 {
			*list = append(*list, Fields{Names: names, Objects: []plan.Object{change.Object}})
		}
	}
	return append(workloads, others...)
}

// fieldName returns the first key that does more than wrap others. Images have a list of their own, and a checksum
// only echoes a change elsewhere.
func fieldName(path fieldpath.Path) string {
	if len(path) == 0 {
		return ""
	}
	if last := path[len(path)-1].Key; last == "image" || strings.HasPrefix(last, "checksum/") {
		return ""
	}
	wrappers := []string{"spec", "template", "jobTemplate", "metadata", "containers", "initContainers", "data", "stringData"}
	name := ""
	for i, step := range path {
		if step.InList {
			continue
		}
		if name = step.Key; slices.Contains(wrappers, name) {
			continue
		}
		if i+1 < len(path) && path[i+1].Name != "" {
			return name + "[" + path[i+1].Name + "]"
		}
		break
	}
	return name
}
