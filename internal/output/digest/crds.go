package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd/crdschema"
)

const crdKind = "CustomResourceDefinition"

// CRD sums up a definition whose served versions or schemas change. If all its lists are empty, only descriptions do.
type CRD struct {
	Name string
	// Only versions that are served count.
	LostVersions, GainedVersions []string
	// Schemas lists the versions that stay, and whose fields change.
	Schemas []Schema
}

// Schema has the topmost fields that one version of a CRD loses and gains, the shallow ones first.
type Schema struct {
	Version                  string
	LostFields, GainedFields []string
	// ChangedFields stay, and have another type, default or rule.
	ChangedFields []string
}

func changedCRDs(changes []Change) []CRD {
	var crds []CRD
	for _, change := range changes {
		if change.schemasDiffer() {
			crds = append(crds, summarizeCRD(change))
		}
	}
	return crds
}

func summarizeCRD(change Change) CRD {
	before, after := crdschema.Served(change.Before), crdschema.Served(change.After)
	crd := CRD{Name: change.Name, LostVersions: versionsOnlyIn(before, after), GainedVersions: versionsOnlyIn(after, before)}
	for _, version := range slices.Sorted(maps.Keys(after)) {
		old, stays := before[version]
		if !stays {
			continue
		}
		if s := summarizeSchema(version, old, after[version]); len(s.LostFields)+len(s.GainedFields)+len(s.ChangedFields) > 0 {
			crd.Schemas = append(crd.Schemas, s)
		}
	}
	return crd
}

func summarizeSchema(version string, before, after any) Schema {
	var lost, gained, changed []string
	crdschema.Walk(before, after, func(f crdschema.Field) bool {
		isNamed := f.Path != "" && !strings.HasSuffix(f.Path, "[]")
		switch {
		case f.InBoth():
			if len(f.ChangedKeywords()) > 0 {
				changed = append(changed, cmp.Or(f.Path, "."))
			}
		case isNamed && f.After == nil:
			lost = append(lost, f.Path)
		case isNamed:
			gained = append(gained, f.Path)
		}
		return f.InBoth() || !isNamed
	})
	return Schema{Version: version, LostFields: shallowFirst(lost), GainedFields: shallowFirst(gained), ChangedFields: shallowFirst(changed)}
}

func versionsOnlyIn(schemas, others map[string]any) []string {
	var versions []string
	for _, version := range slices.Sorted(maps.Keys(schemas)) {
		if _, found := others[version]; !found {
			versions = append(versions, version)
		}
	}
	return versions
}

func shallowFirst(fields []string) []string {
	slices.SortFunc(fields, func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "."), strings.Count(b, ".")), cmp.Compare(a, b))
	})
	return fields
}
