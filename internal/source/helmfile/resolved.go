package helmfile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// noteResolved makes known the values that a release has from a store of secrets, by a `ref+…` or by fetchSecretValue.
//
// helmfile resolves those within its own process, and does not tell which they were. So where a release's files refer to a
// store, each value that helmfile passes to Helm counts as secret, unless the files spell it out.
func (o Options) noteResolved(s state, r release, arguments []string) {
	bases, _ := s.all["bases"].([]any)
	paths := slices.Concat([]string{s.file, o.Base.Path(o.Path)}, s.files("", slices.Concat(bases, s.Environments[s.environment].Values)), r.valuesFiles(s))
	text := strings.Join(o.Flags, "\n") + "\n" + o.textOf(paths)
	// A parent helmfile may hand a reference down.
	if !refersToStore(text) && !refersToStore(fmt.Sprint(s.Values, r.all)) {
		return
	}
	written := o.writtenFor(s, r, text)
	for _, v := range passedValues(arguments) {
		if !written.spells(v) {
			o.Secrets.AddResolved(v.text)
		}
	}
}

func refersToStore(text string) bool {
	hasReference := strings.Count(text, "ref+") > strings.Count(text, "ref+file://")
	return hasReference || strings.Contains(text, "fetchSecretValue") || strings.Contains(text, "expandSecretRefs")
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

// written is what a release's files say in the clear.
type written struct {
	text  string
	words map[string]bool
	// referring holds the keys that are given a reference somewhere.
	referring map[string]bool
}

// writtenFor adds to the text the files that it names, as readFile and ref+file do, and the variables that it names.
func (o Options) writtenFor(s state, r release, text string) written {
	w := written{words: map[string]bool{}, referring: map[string]bool{}}
	text = strings.ReplaceAll(text, "ref+file://", " ")
	for _, match := range regexp.MustCompile(`([\w-]+)["']?:\s+[^:\n]*(?:\w+://\S*)?(?:ref\+|fetchSecretValue)`).FindAllStringSubmatch(text, -1) {
		w.referring[match[1]] = true
	}
	reference := regexp.MustCompile(`ref\+\w+://(?:\{\{.*?\}\}|[^\s"'])*`)
	text = reference.ReplaceAllString(text, " ")

	var named []string
	for _, name := range regexp.MustCompile(`[\w./-]*\w`).FindAllString(text, -1) {
		named = append(named, s.path(name))
		for _, file := range r.valuesFiles(s) {
			named = append(named, filepath.Join(filepath.Dir(file), name))
		}
	}
	w.text = strings.Join([]string{text, reference.ReplaceAllString(o.textOf(named), " "), r.Name, r.Namespace, s.environment}, "\n")
	for _, name := range regexp.MustCompile(`(?:env|requiredEnv)\s+"(\w+)"`).FindAllStringSubmatch(w.text, -1) {
		w.text += "\n" + os.Getenv(name[1])
	}
	for _, word := range wordsOf(w.text) {
		w.words[word] = true
	}
	return w
}

// spells reports whether the value is written out, or is put together from written words by a template.
func (w written) spells(v passedValue) bool {
	allWords := !slices.ContainsFunc(wordsOf(v.text), func(word string) bool { return !w.words[word] })
	return allWords && (!w.referring[v.key] || strings.Contains(w.text, v.text))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// passedValue is a string or a number, with the key under which a helmfile has it.
type passedValue struct{ key, text string }

// passedValues returns the values among Helm's arguments.
func passedValues(arguments []string) []passedValue {
	var values []passedValue
	for i := 1; i < len(arguments); i++ {
		switch arguments[i-1] {
		case "--values":
			values = append(values, valuesIn(arguments[i])...)
		case "--set", "--set-string":
			_, list, _ := strings.Cut(arguments[i], "=")
			// helmfile writes a list as {a,b}, and escapes these characters within a value.
			for _, item := range regexp.MustCompile(`(?s)(?:\\[,{}]|[^,{}])+`).FindAllString(list, -1) {
				values = append(values, passedValue{key: "value", text: strings.NewReplacer(`\,`, ",", `\{`, "{", `\}`, "}").Replace(item)})
			}
		}
	}
	return values
}

func valuesIn(path string) []passedValue {
	// The render tells of a file that cannot be read.
	data, _ := os.ReadFile(path)
	var tree map[string]any
	_ = yaml.Unmarshal(data, &tree, useNumber)
	var values []passedValue
	fieldpath.Rewrite(tree, nil, func(path fieldpath.Path, value, _ any) (any, fieldpath.Edit) {
		switch value.(type) {
		case string, json.Number:
			values = append(values, passedValue{key: path[len(path)-1].Key, text: fmt.Sprint(value)})
		}
		return nil, fieldpath.Descend
	})
	return values
}

func useNumber(decoder *json.Decoder) *json.Decoder {
	decoder.UseNumber()
	return decoder
}
