package gitops

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// testCase is one commit. It is a folder, or a txtar archive, of these files:
//
//	before/, after/   the repository on both sides. In an archive, after/ has only what changes, and PATH.gone deletes
//	earlier/          is deployed first. In an archive, it has only what differs from before/
//	first.sh, live.sh run before the first deploy, and after that of before/
//	path, flags       the folder to plan if it is not the usual one, and more flags for the plan
//	ways              "base" or "cluster", if only one can tell. With earlier/ or live.sh it is the cluster
//	alone             asks for a control plane of its own
//	fails-before      says that before/ is meant to fail. It may with earlier/ too
//	outcome           what the controllers did, as it was recorded
//
// Cases share a cluster, so their namespaces and Applications start with their name. In an archive, @NAME@ stands for that.
type testCase struct {
	name  string
	files map[string]string
	// archive is the file that the case came from, if it is one.
	archive string
}

func (c testCase) has(file string) bool {
	_, found := c.files[file]
	return found
}

func (c testCase) side(name string) map[string]string {
	files := map[string]string{}
	for path, text := range c.files {
		if path, isIn := strings.CutPrefix(path, name+"/"); isIn {
			files[path] = text
		}
	}
	return files
}

// withDefault returns the case with a file that it may have itself.
func (c testCase) withDefault(path, text string) testCase {
	if !c.has(path) {
		c.files = maps.Clone(c.files)
		c.files[path] = text
	}
	return c
}

func (c testCase) asks(w way) bool {
	if c.has("ways") {
		return slices.Contains(strings.Fields(c.files["ways"]), string(w))
	}
	return w == withCluster || !c.has("live.sh") && len(c.side("earlier")) == 0
}

func (c testCase) mentions(word string) bool {
	for _, text := range c.files {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

func readCases(t *testing.T, dir string) (cases []testCase) {
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	for _, entry := range entries {
		path, files := filepath.Join(dir, entry.Name()), map[string]string{}
		if name, isArchive := strings.CutSuffix(entry.Name(), ".txtar"); isArchive {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			for _, file := range archive.Files {
				files[file.Name] = string(file.Data)
			}
			c := fromEdits(name, files)
			c.archive = path
			cases = append(cases, c)
		} else if entry.IsDir() {
			require.NoError(t, fs.WalkDir(os.DirFS(path), ".", func(name string, file fs.DirEntry, err error) error {
				if err != nil || file.IsDir() {
					return err
				}
				text, err := os.ReadFile(filepath.Join(path, name))
				files[name] = string(text)
				return err
			}))
			cases = append(cases, testCase{name: entry.Name(), files: files})
		}
	}
	return chosen(t, cases)
}

func chosen(t *testing.T, cases []testCase) []testCase {
	only, err := regexp.Compile(os.Getenv("DIFF2_GITOPS_ONLY"))
	require.NoError(t, err)
	return slices.DeleteFunc(cases, func(c testCase) bool { return !only.MatchString(c.name) })
}

// fromEdits makes a case of files whose after/ and earlier/ hold only what differs from before/.
func fromEdits(name string, files map[string]string) testCase {
	c := testCase{name: name, files: map[string]string{}}
	for path, text := range files {
		c.files[path] = strings.ReplaceAll(text, "@NAME@", name)
	}
	for _, side := range []string{"earlier", "after"} {
		if side == "earlier" && len(c.side(side)) == 0 {
			continue
		}
		for path, text := range c.side("before") {
			if path = side + "/" + path; !c.has(path) && !c.has(path+".gone") {
				c.files[path] = text
			}
		}
	}
	return c
}

// record writes the outcome into the case's archive, under DIFF2_UPDATE.
func (c testCase) record(t *testing.T, happened outcome) {
	if c.archive == "" || os.Getenv("DIFF2_UPDATE") == "" {
		return
	}
	archive, err := txtar.ParseFile(c.archive)
	require.NoError(t, err)
	archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return file.Name == "outcome" })
	text, err := json.Marshal(happened)
	require.NoError(t, err)
	// A line for each object.
	text = []byte(strings.ReplaceAll(string(text), `{"object":`, "\n"+`{"object":`) + "\n")
	archive.Files = append(archive.Files, txtar.File{Name: "outcome", Data: text})
	require.NoError(t, os.WriteFile(c.archive, txtar.Format(archive), 0o600))
}

func (c testCase) recorded(t *testing.T) (happened outcome) {
	require.NoError(t, json.Unmarshal([]byte(c.files["outcome"]), &happened), "record the case with DIFF2_UPDATE=1 scripts/test-gitops")
	return happened
}

// keepIfFailed saves the case in the folder DIFF2_GITOPS_KEEP, from where it can be read and run again.
func (c testCase) keepIfFailed(t *testing.T) {
	if dir := os.Getenv("DIFF2_GITOPS_KEEP"); dir != "" && t.Failed() {
		require.NoError(t, os.RemoveAll(filepath.Join(dir, c.name)))
		writeFiles(t, filepath.Join(dir, c.name), c.files)
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		if path := filepath.Join(dir, name); !strings.HasSuffix(name, ".gone") {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		}
	}
}
