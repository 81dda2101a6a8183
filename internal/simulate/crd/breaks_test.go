package crd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
)

func TestBreaks(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a: {type: number}", "a: {type: integer}", "a changes from number to integer"},
		{"a: {type: integer}", "a: {type: number}", ""},
		{"status: {type: string}", "status: {type: object}", ""},
		{"a: {}", "a: {required: [b]}", "a.b becomes required"},
		{"a: {}", "a: {required: [b], properties: {b: {default: 1}}}", ""},
		{"", "a: {required: [b]}", ""},
		{"a: {}", "a: {enum: [red]}", "a takes only listed values"},
		{"a: {enum: [red, blue]}", "a: {enum: [red]}", "a no longer takes blue"},
		{"a: {enum: [red]}", "a: {enum: [red, blue]}", ""},
		{"a: {maximum: 5}", "a: {maximum: 4}", "a gets the maximum 4"},
		{"a: {maximum: 5}", "a: {maximum: 6}", ""},
		{"a: {}", "a: {minimum: 0}", "a gets the minimum 0"},
		{"a: {}", "a: {minLength: 0}", ""},
	} {
		assert.Equal(t, c.want, strings.Join(crd.Breaks(gadgets(t, c.before, "v1"), gadgets(t, c.after, "v1")), "; "), c)
	}
	one, two := gadgets(t, "", "v2"), gadgets(t, "", "v1", "v2")
	assert.Equal(t, []string{"v1 is no longer served"}, crd.Breaks(two, one))
	assert.Empty(t, crd.Breaks(one, two))
}
