package report

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
)

func crdLine(crd digest.CRD) string {
	var parts []string
	tell := func(lead, noun string, names []string) {
		if len(names) > 0 {
			parts = append(parts, lead+" "+count(len(names), noun)+" ("+list(names, 5, code)+")")
		}
	}
	tell("**loses**", "version", crd.LostVersions)
	tell("gains", "version", crd.GainedVersions)
	for _, schema := range crd.Schemas {
		tell(code(schema.Version)+" **loses**", "field", schema.LostFields)
		tell(code(schema.Version)+" gains", "field", schema.GainedFields)
	}
	if len(parts) == 0 {
		return code(crd.Name) + ": the same versions and fields, with other descriptions or rules"
	}
	return code(crd.Name) + ": " + strings.Join(parts, "; ")
}
