package load

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
)

// noteDecryptedByHelmfile is for a run that helmfile has started, in the helmfile's folder. It hands over a temporary copy of
// each values file, and nothing says which values it has decrypted or fetched. The files of the repository must tell.
func noteDecryptedByHelmfile(ctx context.Context, values helm.Values, known *secrets.Set) {
	copyOfHelmfile := regexp.MustCompile(`-values-[0-9a-z]+$`)
	copies := slices.DeleteFunc(slices.Clone(values.Files), func(path string) bool { return !copyOfHelmfile.MatchString(path) })
	sets := slices.Concat(values.Set, values.SetString)
	if len(copies) == 0 && (len(sets) == 0 || !inFolderOfHelmfile()) {
		return
	}
	files := filesOfHelmfile(ctx)
	if len(files.encrypted) == 0 && !secrets.RefersToStore(files.text) {
		return
	}
	var passed []secrets.Passed
	for _, path := range copies {
		if data, err := os.ReadFile(path); err == nil {
			known.AddIfDecrypted(data, files.encrypted)
		}
		passed = append(passed, secrets.PassedInFile(path)...)
	}
	for _, set := range sets {
		// One that the files do not name is from the user's command line.
		if key, _, _ := strings.Cut(set, "="); strings.Contains(files.text, strings.ReplaceAll(key, `\`, "")) || strings.Contains(files.text, key) {
			passed = append(passed, secrets.PassedBySet(set)...)
		}
	}
	written := secrets.NewWritten(files.text + files.namedText())
	// A job often gives these on helmfile's command line, which is not seen from here.
	namesBuild := regexp.MustCompile(`(?i)(tag|image|version|digest|commit|revision|sha)$`)
	for _, v := range passed {
		if !written.Spells(v) && (written.FromStore(v.Key) || !namesBuild.MatchString(v.Key)) {
			known.AddResolved(v.Text)
		}
	}
}

func inFolderOfHelmfile() bool {
	dir, _ := os.Getwd()
	helmfiles, _ := filepath.Glob("helmfile*")
	return len(helmfiles) > 0 || filepath.Base(dir) == "helmfile.d"
}

// helmfileFiles are those that a helmfile in the working folder may have read.
type helmfileFiles struct {
	// text is that of all YAML, JSON and templates, and encrypted holds those of them that are SOPS's.
	text      string
	encrypted [][]byte
	others    []string
}

// filesOfHelmfile reads those below the working folder, and those that git tracks around it.
func filesOfHelmfile(ctx context.Context) (files helmfileFiles) {
	dir, _ := os.Getwd()
	paths := checkout.TrackedAround(ctx, dir)
	// What cannot be read, helmfile has not read either.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		paths = append(paths, path)
		return nil
	})
	var text strings.Builder
	holdsValues := regexp.MustCompile(`\.(ya?ml|json|gotmpl)`)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		switch name := filepath.Base(path); {
		case strings.Contains(name+".", ".dec."), filepath.Base(filepath.Dir(path)) == "crds":
			// helm-secrets leaves decrypted copies under that name, and a CRD holds no value.
		case holdsValues.MatchString(name):
			content := smallFile(path)
			if text.WriteString(content + "\n"); strings.Contains(content, "ENC[AES256_GCM,") {
				files.encrypted = append(files.encrypted, []byte(content))
			}
		default:
			files.others = append(files.others, path)
		}
	}
	files.text = text.String()
	return files
}

// namedText returns that of the other files whose names stand in the text, as after readFile, or which lie in a folder that is listed.
func (f helmfileFiles) namedText() string {
	names := map[string]bool{}
	for _, name := range regexp.MustCompile(`[\w.-]+`).FindAllString(secrets.WithoutReferences(f.text), -1) {
		names[name] = true
	}
	listsFolders := names["readDir"] || names["readDirEntries"]
	var text strings.Builder
	for _, path := range f.others {
		if names[filepath.Base(path)] || listsFolders && names[filepath.Base(filepath.Dir(path))] {
			text.WriteString(smallFile(path) + "\n")
		}
	}
	return text.String()
}

// smallFile returns nothing for what is too large to be part of a release, or is no file.
func smallFile(path string) string {
	const largest = 2 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	data, _ := os.ReadFile(path)
	return string(data)
}
