// Package textfile reads the text files that users write.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the text of a file of up to 8 MiB, in UTF-8 and without a byte order mark.
func Read(path string) (string, error) { return ReadUpTo(path, 8) }

// ReadUpTo is Read with another limit.
func ReadUpTo(path string, mib int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return From(file, path, mib)
}

// From is ReadUpTo for a stream, with its name for messages.
func From(stream io.Reader, name string, mib int) (string, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(stream, unicode.BOMOverride(transform.Nop)), int64(mib)<<20+1))
	if err == nil && len(text) > mib<<20 {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, mib)
	}
	return string(text), err
}
