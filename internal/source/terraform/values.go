package terraform

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	byterraform "github.com/helm-diff2/helm-diff2/internal/deploy/terraform"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// assignment is an item of set, set_sensitive or set_wo.
type assignment struct{ Name, Value, Type string }

// listAssignment is an item of set_list.
type listAssignment struct {
	Name  string
	Value []*string
}

// values merges them as the provider does: values, set, set_list, set_sensitive. An error quotes none, as any may be a secret.
func (a *arguments) values() (map[string]any, error) {
	merged := map[string]any{}
	for i, text := range a.Values {
		var document map[string]any
		if yaml.Unmarshal([]byte(text), &document) != nil {
			return nil, fmt.Errorf("item %d of its values is not a table in YAML, so the apply fails too; correct it", i+1)
		}
		merged = fieldpath.Merged(merged, document)
	}
	lists := make([]assignment, len(a.SetList))
	for i, list := range a.SetList {
		lists[i] = list.asAssignment(a.provider)
	}
	for _, argument := range []struct {
		name        string
		assignments []assignment
	}{{"set", a.inOrder(a.Set)}, {"set_list", lists}, {"set_sensitive", a.inOrder(a.SetSensitive)}} {
		for _, one := range argument.assignments {
			if one.apply(merged) != nil {
				return nil, fmt.Errorf(`the %s of %q does not parse, so the apply fails too; write a comma in its value as \\,`, argument.name, one.Name)
			}
		}
	}
	return merged, nil
}

func (s assignment) apply(values map[string]any) error {
	if s.Type != "literal" {
		return v4.SetValue(values, s.Name+"="+s.Value, s.Type == "string")
	}
	// Unlike Helm's --set-literal, this reads YAML, and takes the name for one key at the top.
	var parsed any
	err := yaml.Unmarshal([]byte(s.Name+": "+s.Value), &parsed)
	if table, isTable := parsed.(map[string]any); isTable {
		parsed = table[s.Name]
	}
	values[s.Name] = parsed
	return err
}

func (l listAssignment) asAssignment(by provider) assignment {
	var items []string
	for _, item := range l.Value {
		if item != nil && (*item != "" || by.major > 2) {
			items = append(items, *item)
		}
	}
	return assignment{Name: l.Name, Value: "{" + strings.Join(items, ",") + "}"}
}

// inOrder returns the assignments as the provider takes them. In 2.x they are a set, which its SDK sorts by the digits of a checksum.
func (a *arguments) inOrder(assignments []assignment) []assignment {
	if a.provider.major > 2 {
		return assignments
	}
	checksum := func(s assignment) string {
		return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte("name:"+s.Name+";type:"+s.Type+";value:"+s.Value+";"))), 10)
	}
	return slices.SortedStableFunc(slices.Values(assignments), func(x, y assignment) int { return strings.Compare(checksum(x), checksum(y)) })
}

// recorded returns the values that the release really has, where those are not the declared ones: after an import, an
// upgrade by hand, or one that has reused values. It is nil otherwise.
func (a *arguments) recorded(declared map[string]any) map[string]any {
	var values map[string]any
	// With set_wo the provider records none.
	if a.WriteOnlyRevision > 0 || json.Unmarshal([]byte(a.Metadata.Values), &values) != nil {
		return nil
	}
	values, _ = fieldpath.Rewrite(values, nil, func(_ fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		if value == "(sensitive value)" {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	values = helm.CopyValues(values)
	for _, one := range a.inOrder(a.SetSensitive) {
		_ = one.apply(values) // It has been applied to the declared ones.
	}
	if byterraform.SameValues(values, declared) {
		return nil
	}
	return values
}

// withWriteOnly returns the values with a placeholder at each of these keys.
func withWriteOnly(values map[string]any, writeOnly []assignment, placeholder string) map[string]any {
	above := map[string]any{}
	for _, one := range writeOnly {
		_ = assignment{Name: one.Name, Value: placeholder}.apply(above) // A key that does not parse has no place.
	}
	return fieldpath.Merged(values, above)
}

func (a *arguments) writeOnlyPlaceholder() string {
	return byterraform.WriteOnlyPrefix + strconv.Itoa(a.WriteOnlyRevision)
}
