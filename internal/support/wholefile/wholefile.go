// Package wholefile writes files whole or not at all.
package wholefile

import (
	"bytes"
	"cmp"
	cryptorand "crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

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
	return replace(path, bytes.NewReader(data), mode)
}

// Copy copies a file in one step, also over a program that is running.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	return replace(to, source, info.Mode().Perm()|0o200)
}

// replace makes its draft beside the file and with the final mode, so that the umask and the folder's
// group apply as to any new file. They do not with the libraries for this.
func replace(path string, content io.Reader, mode fs.FileMode) error {
	name := filepath.Join(filepath.Dir(path), ".diff2-"+cryptorand.Text())
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		defer os.Remove(name)
		_, err = io.Copy(draft, content)
		if err = cmp.Or(err, draft.Close()); err == nil {
			err = os.Rename(name, path)
		}
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == name {
		failure.Path = path
	}
	return err
}
