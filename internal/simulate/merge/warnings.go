package merge

import (
	"slices"
	"strings"
)

func aboutUnknownField(warning string) bool { return strings.HasPrefix(warning, "unknown field") }

// UnknownFields returns the server's warnings about fields that it drops.
func (o Outcome) UnknownFields() []string {
	return slices.DeleteFunc(slices.Clone(o.Warnings), func(warning string) bool { return !aboutUnknownField(warning) })
}

// OtherWarnings returns the rest of the server's warnings.
func (o Outcome) OtherWarnings() []string {
	return slices.DeleteFunc(slices.Clone(o.Warnings), aboutUnknownField)
}
