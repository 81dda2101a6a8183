package helm

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// stdinPath stands for "-", which the SDKs would read themselves, and so for only one release of a batch.
const stdinPath = "/dev/stdin"

// FileReader returns the content of a path, or of a URL that is left to a getter plugin.
type FileReader func(name string) ([]byte, error)

// Files returns the reader of one release's values files. stdin gives all that was piped in, each time.
func (in Invocation) Files(stdin func() ([]byte, error)) FileReader {
	drained := false
	return func(name string) ([]byte, error) {
		if name == stdinPath {
			// One Helm finds nothing the second time.
			if drained {
				return nil, nil
			}
			drained = true
			return stdin()
		}
		if address, err := url.Parse(name); err != nil || address.Scheme == "" {
			return os.ReadFile(in.path(name))
		}
		fetched, err := in.standIn(job{Fetch: name}, in.Variables)
		return fetched.Data, err
	}
}

func (v Values) withStdinAsPath() Values {
	v.Files, v.SetFile = slices.Clone(v.Files), slices.Clone(v.SetFile)
	for i, file := range v.Files {
		if strings.TrimSpace(file) == "-" {
			v.Files[i] = stdinPath
		}
	}
	for i, assignments := range v.SetFile {
		v.SetFile[i] = regexp.MustCompile(`([={,])-($|[,}])`).ReplaceAllString(assignments, "${1}"+stdinPath+"${2}")
	}
	return v
}
