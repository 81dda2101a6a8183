package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

type structuredEntry struct {
	APIVersion     string `json:"apiVersion,omitempty"`
	Kind           string `json:"kind,omitempty"`
	Namespace      string `json:"namespace,omitempty"`
	Name           string `json:"name,omitempty"`
	ChangeType     string `json:"changeType"`
	ResourceStatus struct {
		OldExists bool `json:"oldExists"`
		NewExists bool `json:"newExists"`
	} `json:"resourceStatus"`
	Changes           []structuredField `json:"changes,omitempty"`
	ChangesSuppressed bool              `json:"changesSuppressed,omitempty"`
	Target            string            `json:"target,omitempty"`
	Environment       string            `json:"environment,omitempty"`
}

type structuredField struct {
	Path     string `json:"path,omitempty"`
	Field    string `json:"field,omitempty"`
	Change   string `json:"change"`
	OldValue any    `json:"oldValue,omitempty"`
	NewValue any    `json:"newValue,omitempty"`
}

func writeStructured(out *bytes.Buffer, p plan.Plan, options Options) error {
	all := []structuredEntry{}
	for _, release := range p.Releases {
		for _, e := range entries(release, options) {
			if structured, differs := structure(e); differs {
				structured.Target, structured.Environment = release.Target, release.Environment
				all = append(all, structured)
			}
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(all)
}

// structure reports false for an object of which only the spelling changes.
func structure(e *entry) (structuredEntry, bool) {
	if e.verb == verbOwnership {
		return structuredEntry{Name: e.key, ChangeType: e.style().changeType}, true
	}
	// helm-diff names a changed object as it was.
	s := structuredEntry{
		APIVersion: cmp.Or(fieldpath.Get[string](e.Before, "apiVersion"), e.APIVersion), Kind: e.Kind, Namespace: e.namespace,
		Name: cmp.Or(fieldpath.Get[string](e.Before, "metadata", "name"), e.Name), ChangeType: e.style().changeType, ChangesSuppressed: e.Suppressed,
	}
	s.ResourceStatus.OldExists, s.ResourceStatus.NewExists = e.verb != verbAdd, e.verb != verbRemove
	if e.Suppressed || e.verb != verbModify && e.verb != verbRename {
		return s, true
	}
	for _, difference := range fieldpath.CompareByPosition(e.Before, e.After) {
		field := structuredField{Change: "replace", OldValue: difference.Before, NewValue: difference.After}
		if difference.After == nil {
			field.Change = "remove"
		} else if difference.Before == nil {
			field.Change = "add"
		}
		for i, step := range difference.Path {
			switch last := i == len(difference.Path)-1; {
			case last && step.InList:
				field.Field = strconv.Itoa(step.Index)
			case last:
				field.Field = step.Key
			case step.InList:
				field.Path += fmt.Sprintf("[%d]", step.Index)
			default:
				field.Path = strings.TrimPrefix(field.Path+"."+step.Key, ".")
			}
		}
		s.Changes = append(s.Changes, field)
	}
	s.ChangesSuppressed = e.LinesSuppressed && len(s.Changes) == 0
	return s, len(s.Changes) > 0 || s.ChangesSuppressed
}
