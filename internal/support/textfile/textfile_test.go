package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextAsItIsSaved(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffa: b\n":        "a: b\n",
		"\xff\xfea\x00\n\x00": "a\n",
		"a: b\r\nc: \r d\r\n": "a: b\r\nc: \r d\r\n",
	} {
		text, err := From(strings.NewReader(saved), "the file", 1)
		require.NoError(t, err)
		assert.Equal(t, want, text)
	}
}

func TestLimit(t *testing.T) {
	_, err := From(strings.NewReader(strings.Repeat("a", 1<<20)), "the file", 1)
	require.NoError(t, err)
	_, err = From(strings.NewReader(strings.Repeat("a", 1<<20+1)), "the file", 1)
	require.EqualError(t, err, "the file is larger than the limit of 1 MiB")
}
