// Package textfile reads the small text files that users write.
package textfile

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxSize = 8 << 20

// Read returns a file's text, without a byte order mark.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err == nil && len(text) > maxSize {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", path, maxSize>>20)
	}
	return string(text), err
}
