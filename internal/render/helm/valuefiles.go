package helm

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// stdinPath stands for "-", which the SDKs would read themselves, and so for only one release of a batch.
const stdinPath = "/dev/stdin"

// FileReader returns the content of a path, or of a URL that is left to a getter plugin.
type FileReader func(name string) ([]byte, error)

// Disk is how one release's values come by local files.
type Disk struct {
	// Stdin gives all that was piped in, each time.
	Stdin func() ([]byte, error)
	// Read is given a path as it was written.
	Read FileReader
	// Admit is asked about each path in a URL before a getter plugin gets that.
	Admit func(path string) error
	// Decrypted hears of each file that was encrypted, and of its content on disk if that can be read.
	Decrypted func(plain, stored []byte)
}

// Files returns the reader of one release's values files.
func (in Invocation) Files(disk Disk) FileReader {
	drained := false
	return func(name string) ([]byte, error) {
		if name == stdinPath {
			// One Helm finds nothing the second time.
			if drained {
				return nil, nil
			}
			drained = true
			return disk.Stdin()
		}
		if Scheme(name) == "" {
			return disk.plainFile(name)
		}
		for _, path := range PathsIn(name) {
			if err := disk.Admit(path); err != nil {
				return nil, err
			}
		}
		fetched, err := in.standIn(job{Fetch: name}, in.Variables)
		if err == nil && decrypts(Scheme(name)) {
			// helm-secrets takes the file last, after any key. One that is not on disk has no part in the clear.
			paths := PathsIn(name)
			stored, _ := disk.Read(paths[len(paths)-1])
			disk.Decrypted(fetched.Data, stored)
		}
		return fetched.Data, err
	}
}

// decrypts reports whether the scheme is one of helm-secrets, such as secrets+age-import, or of a getter for SOPS.
func decrypts(scheme string) bool {
	plugin, _, _ := strings.Cut(scheme, "+")
	return plugin == "secrets" || plugin == "secret" || plugin == "sops"
}

// plainFile also knows the copy that `helm secrets diff …` decrypts beside a file before it starts Helm.
func (disk Disk) plainFile(name string) ([]byte, error) {
	data, err := disk.Read(name)
	if original, isCopy := strings.CutSuffix(name, cmp.Or(os.Getenv("HELM_SECRETS_DEC_SUFFIX"), ".dec")); isCopy && err == nil {
		stored, _ := disk.Read(original) // It may have been decrypted into another folder.
		disk.Decrypted(data, stored)
	}
	return data, err
}

// IsStdin reports whether a values file is what was piped in.
func IsStdin(name string) bool { return strings.TrimSpace(name) == "-" || name == stdinPath }

// Scheme returns that of a URL, and nothing for a path.
func Scheme(name string) string {
	address, err := url.Parse(name)
	if err != nil || filepath.VolumeName(name) != "" {
		return ""
	}
	return address.Scheme
}

// PathsIn returns the parts of a getter plugin's URL that may name files, as in secrets+age-import://KEY?FILE.
func PathsIn(address string) []string {
	_, rest, _ := strings.Cut(address, "://")
	return strings.Split(rest, "?")
}

// Names lists the files and URLs that the values are read from, in the order in which Helm reads them.
func (v Values) Names(sdk SDK) ([]string, error) {
	names := slices.Clone(v.Files)
	for _, assignments := range v.withStdinAsPath().SetFile {
		if regexp.MustCompile(`(https?|oci)://`).MatchString(assignments) {
			return nil, errors.New("only a download would tell the files of --set-file")
		}
		_, err := sdk.Values(Values{SetFile: []string{assignments}}, func(name string) ([]byte, error) {
			names = append(names, name)
			return nil, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// IsValuesFile reports whether a FileReader is asked for a file of -f, and not for one of --set-file.
func (v Values) IsValuesFile(name string) bool {
	return slices.Contains(v.withStdinAsPath().Files, name)
}

func (v Values) withStdinAsPath() Values {
	v.Files, v.SetFile = slices.Clone(v.Files), slices.Clone(v.SetFile)
	for i, file := range v.Files {
		if IsStdin(file) {
			v.Files[i] = stdinPath
		}
	}
	for i, assignments := range v.SetFile {
		v.SetFile[i] = regexp.MustCompile(`([={,])-($|[,}])`).ReplaceAllString(assignments, "${1}"+stdinPath+"${2}")
	}
	return v
}
