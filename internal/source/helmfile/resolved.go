package helmfile

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
)

// noteResolved makes known the values that a release may have from a store of secrets, by a `ref+…` or by fetchSecretValue.
func (o Options) noteResolved(s state, r release, arguments []string) {
	bases, _ := s.all["bases"].([]any)
	paths := slices.Concat([]string{s.file, o.Base.Path(o.Path)}, s.files("", slices.Concat(bases, s.Environments[s.environment].Values)), r.valuesFiles(s))
	text := strings.Join(o.Flags, "\n") + "\n" + o.textOf(paths)
	// A parent helmfile may hand a reference down.
	if !secrets.RefersToStore(text) && !secrets.RefersToStore(fmt.Sprint(s.Values, r.all)) {
		return
	}
	written := secrets.NewWritten(strings.Join([]string{text, o.textOf(filesNamedIn(text, s, r)), r.Name, r.Namespace, s.environment}, "\n"))
	for _, v := range passedValues(arguments) {
		if !written.Spells(v) {
			o.Secrets.AddResolved(v.Text)
		}
	}
}

// textOf passes over what is no small file of the repository.
func (o Options) textOf(paths []string) string {
	const largest = 8 << 20
	var text strings.Builder
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= largest && o.Guard.Check(path, "") == nil {
			data, _ := os.ReadFile(path) // helmfile has told of any that it needs.
			text.WriteString(string(data) + "\n")
		}
	}
	return text.String()
}

// filesNamedIn returns the paths that a release's text may name, as readFile and ref+file do.
func filesNamedIn(text string, s state, r release) (named []string) {
	for _, name := range regexp.MustCompile(`[\w./-]*\w`).FindAllString(secrets.WithoutReferences(text), -1) {
		named = append(named, s.path(name))
		for _, file := range r.valuesFiles(s) {
			named = append(named, filepath.Join(filepath.Dir(file), name))
		}
	}
	return named
}

// passedValues returns the values among Helm's arguments.
func passedValues(arguments []string) (values []secrets.Passed) {
	for i := 1; i < len(arguments); i++ {
		switch arguments[i-1] {
		case "--values":
			values = append(values, secrets.PassedInFile(arguments[i])...)
		case "--set", "--set-string":
			values = append(values, secrets.PassedBySet(arguments[i])...)
		}
	}
	return values
}
