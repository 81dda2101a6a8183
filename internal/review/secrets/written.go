package secrets

import (
	"encoding/base64"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// Written is what a helmfile's files say in the clear. helmfile fetches secrets within its own process, and does not tell which
// values they were. So where the files refer to a store, a value that they do not spell out may have come from it.
type Written struct {
	text  string
	words map[string]bool
	// fromStore holds the keys that are given a reference or an encrypted value somewhere.
	fromStore map[string]bool
	// encryptedLengths holds those of the values that SOPS has encrypted, which it does not hide.
	encryptedLengths map[int]bool
}

// RefersToStore reports whether a helmfile's text takes a value from anywhere but a plain file.
func RefersToStore(text string) bool {
	hasReference := strings.Count(text, "ref+") > strings.Count(text, "ref+file://")
	return hasReference || strings.Contains(text, "fetchSecretValue") || strings.Contains(text, "expandSecretRefs")
}

// WithoutReferences returns the text with only the path of each `ref+file://`, and with nothing of any other `ref+…`.
func WithoutReferences(text string) string {
	return regexp.MustCompile(`ref\+\w+://(?:\{\{.*?\}\}|[^\s"'])*`).ReplaceAllString(strings.ReplaceAll(text, "ref+file://", " "), " ")
}

// NewWritten takes the text of the files. The variables that they name count as written too.
func NewWritten(text string) Written {
	w := Written{text: WithoutReferences(text), words: map[string]bool{}, fromStore: map[string]bool{}, encryptedLengths: map[int]bool{}}
	keyFromStore := regexp.MustCompile(`([\w-]+)["']?:\s+[^:\n]*(?:\w+://\S*)?(?:ref\+|fetchSecretValue|ENC\[)`)
	encrypted := regexp.MustCompile(`ENC\[AES256_GCM,data:([^,]*),`)
	variable := regexp.MustCompile(`(?:env|requiredEnv)\s+"(\w+)"`)
	for _, match := range keyFromStore.FindAllStringSubmatch(strings.ReplaceAll(text, "ref+file://", " "), -1) {
		w.fromStore[match[1]] = true
	}
	for _, match := range encrypted.FindAllStringSubmatch(text, -1) {
		if data, err := base64.StdEncoding.DecodeString(match[1]); err == nil {
			w.encryptedLengths[len(data)] = true
		}
	}
	for _, match := range variable.FindAllStringSubmatch(w.text, -1) {
		w.text += "\n" + os.Getenv(match[1])
	}
	for _, word := range lettersAndDigits(w.text) {
		w.words[word] = true
	}
	return w
}

// FromStore reports whether the files give this key a reference or an encrypted value anywhere.
func (w Written) FromStore(key string) bool { return w.fromStore[key] }

// Spells reports whether the value is written out, or is put together from written words by a template.
func (w Written) Spells(v Passed) bool {
	allWords := !slices.ContainsFunc(lettersAndDigits(v.Text), func(word string) bool { return !w.words[word] })
	isSuspect := w.fromStore[v.Key] || w.encryptedLengths[len(v.Text)]
	return allWords && (!isSuspect || strings.Contains(w.text, v.Text))
}

func lettersAndDigits(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Passed is a string or a number that helmfile passes to Helm, with the key under which a helmfile has it.
type Passed struct{ Key, Text string }

// PassedInFile returns those of a values file. The render tells of one that cannot be read.
func PassedInFile(path string) []Passed {
	data, _ := os.ReadFile(path)
	var values []Passed
	eachScalar(treeOf(string(data)), func(path fieldpath.Path, written string) {
		values = append(values, Passed{Key: path[len(path)-1].Key, Text: written})
	})
	return values
}

// PassedBySet returns those of the argument of --set. helmfile writes a list as {a,b}, and escapes these characters within a value.
func PassedBySet(argument string) []Passed {
	_, list, _ := strings.Cut(argument, "=")
	var values []Passed
	for _, item := range regexp.MustCompile(`(?s)(?:\\[,{}]|[^,{}])+`).FindAllString(list, -1) {
		values = append(values, Passed{Key: "value", Text: strings.NewReplacer(`\,`, ",", `\{`, "{", `\}`, "}").Replace(item)})
	}
	return values
}
