package helm

import (
	"bytes"
	"path/filepath"
	"strings"
)

// File is a hook or a file of crds/, with its path from the top chart's name on.
type File struct {
	Path string
	Data []byte
}

// Stream joins files as `helm template` prints them.
func Stream(files []File) string {
	const lead = "---\n# Source: "
	size := 0
	for _, file := range files {
		size += len(lead) + len(file.Path) + len(file.Data) + 2
	}
	var stream strings.Builder
	stream.Grow(size)
	for _, file := range files {
		// On Windows the SDKs name a file of crds/ with backslashes, and the stored release does not.
		stream.WriteString(lead + filepath.ToSlash(file.Path) + "\n")
		stream.Write(file.Data)
		// A second line end could become part of the last value.
		if !bytes.HasSuffix(file.Data, []byte("\n")) {
			stream.WriteByte('\n')
		}
	}
	return stream.String()
}
