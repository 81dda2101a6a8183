package crd

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// AppliedOver returns the desired manifest with the nulls that a server-side apply leaves, where only the stored manifest,
// which may be nil, stands for the live object.
func (s *Schema) AppliedOver(desired, stored map[string]any) map[string]any {
	return fieldpath.Get[map[string]any](appliedOver(desired, stored, s.structural))
}

func appliedOver(desired, stored any, s *schema.Structural) any {
	if s == nil || stored == nil {
		return desired
	}
	switch desired := desired.(type) {
	case []any:
		applied, was := slices.Clone(desired), fieldpath.Get[[]any](stored)
		for i, j := range fieldpath.Counterparts(desired, was) {
			if j >= 0 {
				applied[i] = appliedOver(desired[i], was[j], inList(s))
			}
		}
		return applied
	case map[string]any:
		applied, was := map[string]any{}, fieldpath.Get[map[string]any](stored)
		for key, value := range desired {
			// The stored manifest has got away with its null, so it was not written by an apply.
			if old, wasWritten := was[key]; value != nil || old != nil || !wasWritten {
				applied[key] = appliedOver(value, old, inTable(s, key))
			}
		}
		// An apply that takes the last field out of a table leaves a null.
		if len(desired) == 0 && len(was) > 0 && !isAtomic(s) && !holdsDefaults(s, was) {
			return nil
		}
		return applied
	case nil:
		if was, wasTable := stored.(map[string]any); wasTable && !isAtomic(s) && holdsDefaults(s, was) {
			return map[string]any{}
		}
	}
	return desired
}

func isAtomic(s *schema.Structural) bool { return s.XMapType != nil && *s.XMapType == "atomic" }

// holdsDefaults reports whether the server has added a field to the table. No apply takes that out.
func holdsDefaults(s *schema.Structural, table map[string]any) bool {
	for key, property := range s.Properties {
		if _, written := table[key]; !written && property.Default.Object != nil {
			return true
		}
	}
	return false
}

// inTable returns the schema of a field, or nil. All that is in an atomic table is atomic.
func inTable(s *schema.Structural, key string) *schema.Structural {
	property, found := s.Properties[key]
	if !found && s.AdditionalProperties != nil && s.AdditionalProperties.Structural != nil {
		property, found = *s.AdditionalProperties.Structural, true
	}
	if !found {
		return nil
	}
	if isAtomic(s) {
		property.XMapType = s.XMapType
	}
	return &property
}

// inList is inTable for an item. Only a list of the type map is merged item by item.
func inList(s *schema.Structural) *schema.Structural {
	if s.Items == nil {
		return nil
	}
	item := *s.Items
	if isAtomic(s) || s.XListType == nil || *s.XListType != "map" {
		item.XMapType = new("atomic")
	}
	return &item
}
