package yamlend

import (
	"strings"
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

func TestTrimAgreesWithDecodingEveryDocument(t *testing.T) {
	values := []string{"b", "b +", "'b'", "|", "|-", "|+", ">", ">+", "|2+", "|+2", "&x |+", "!!str >+", "|+ # note", "|+\t# note", "| # a +"}
	for _, key := range []string{"a: ", "- ", "a:\n  ", `"a #": `, "z: 1 # |\na: "} {
		for _, value := range values {
			for _, body := range []string{"", "\n    x", "\n    x\n# note"} {
				for _, end := range []string{"", " ", "\t", "\n", "\n\n", "\n      ", "\n \n", "\u00a0"} {
					for _, lineEnd := range []string{"\n", "\r\n"} {
						document := strings.ReplaceAll(key+value+body+end, "\n", lineEnd)
						assert.Equal(t, trimUnlessDecodedOtherwise(document, strings.TrimSpace(document)), Trim(document), "%q", document)
					}
				}
			}
		}
	}
}
