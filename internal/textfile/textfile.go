// Package textfile reads the small text files that users write, and writes reports whole or not at all.
package textfile

import (
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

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

// Write replaces a file in one step. A device or a pipe, such as /dev/stdout, is written to as it is.
func Write(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The process's umask applies, as it would not to a file of os.CreateTemp that is changed afterwards.
	draft := filepath.Join(filepath.Dir(path), ".diff2-"+cryptorand.Text())
	defer os.Remove(draft)
	err := os.WriteFile(draft, data, mode)
	if err == nil {
		err = os.Rename(draft, path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		failure.Path = path
	}
	return err
}
