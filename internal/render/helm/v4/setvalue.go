package v4

import "helm.sh/helm/v4/pkg/strvals"

// SetValue changes the values in place, as one --set does, or else one --set-string.
func SetValue(values map[string]any, assignment string, asString bool) error {
	if asString {
		return strvals.ParseIntoString(assignment, values)
	}
	return strvals.ParseInto(assignment, values)
}
