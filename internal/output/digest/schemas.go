package digest

import (
	"reflect"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd/crdschema"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// schemasDiffer reports whether the change is of a CRD that has a summary.
func (c *Change) schemasDiffer() bool {
	hasBothSides := c.Before != nil && c.After != nil
	return c.Kind == crdKind && hasBothSides && !reflect.DeepEqual(crdschema.Served(c.Before), crdschema.Served(c.After))
}

// withoutSchemas leaves of each CRD what its summary does not tell, if there is any such thing.
func withoutSchemas(changes []Change) []Change {
	var rest []Change
	for _, change := range changes {
		if !change.schemasDiffer() {
			rest = append(rest, change)
			continue
		}
		change = change.with(withoutSchema(change.Before), withoutSchema(change.After))
		if change.hasSummary = true; change.BeforeText != change.AfterText {
			rest = append(rest, change)
		}
	}
	return rest
}

func withoutSchema(definition map[string]any) map[string]any {
	fields, _ := fieldpath.Rewrite(definition, nil, func(path fieldpath.Path, _, _ any) (any, fieldpath.Edit) {
		// The path is spec.versions[i].schema.
		isSchema := len(path) == 4 && path[1].Key == "versions" && path[3].Key == "schema"
		if isSchema && fieldpath.Get[bool](path[:3].Get(definition), "served") {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	return fields
}

// Schemas returns the text that the summaries of CRDs stand for: each CRD with only the schemas of its versions.
func Schemas(release plan.Release, suppressedKinds []string) []Change {
	var schemas []Change
	for _, change := range Changes(release, suppressedKinds) {
		if change.schemasDiffer() {
			schemas = append(schemas, change.with(crdschema.Served(change.Before), crdschema.Served(change.After)))
		}
	}
	return schemas
}
