package yamlend

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTrim(t *testing.T) {
	for document, want := range map[string]string{
		"\n a: b  \n\n":              "a: b",
		"a: |\n  x\n\n":              "a: |\n  x",
		"a: |\n  x\n  \n":            "a: |\n  x",
		"a: |\r\n  x\r":              "a: |\r\n  x",
		"a: |+\n  x\nb: c\n\n":       "a: |+\n  x\nb: c",
		"a: |\n  x  ":                "a: |\n  x  ",
		"a: |-\n  x\n     \n":        "a: |-\n  x\n     \n",
		"a: |+\n  x\n\n":             "a: |+\n  x\n\n",
		"a: >2+ # keep\n  x\n":       "a: >2+ # keep\n  x\n",
		"a: [\nb: |+\n  unparsed \n": "a: [\nb: |+\n  unparsed",
		" \n":                        "",
	} {
		assert.Equal(t, want, Trim(document), "%q", document)
	}
}
