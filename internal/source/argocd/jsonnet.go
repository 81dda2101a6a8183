package argocd

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// jsonnetInputs stands for the Jsonnet among the files, and for all that it imports. folders are those in which an import is looked for,
// after that of the file itself. code is that of the source's variables.
func jsonnetInputs(repository *repo.Repository, files, folders, code []string) (inputs []string) {
	files = slices.DeleteFunc(slices.Clone(files), func(name string) bool { return !strings.HasSuffix(name, "sonnet") })
	if len(files) == 0 {
		return nil
	}
	follow := func(dir, text string) {
		for _, imported := range importsOf(text) {
			for _, dir := range append([]string{dir}, folders...) {
				if name := path.Join(dir, imported); !slices.Contains(files, name) {
					files = append(files, name)
				}
			}
		}
	}
	for _, text := range code {
		follow(".", text)
	}
	for i := 0; i < len(files); i++ {
		text, _ := repository.Text(files[i]) // Of the places where an import is looked for, most do not have it.
		inputs = append(inputs, textDigest(text))
		follow(path.Dir(files[i]), text)
	}
	return inputs
}

// importsOf reads the tokens of a Jsonnet text. The language takes only a literal after the keyword, so these are all of its imports.
func importsOf(text string) (names []string) {
	token := regexp.MustCompile(`(?s)//[^\n]*|#[^\n]*|/\*.*?\*/|\|\|\|.*?\n[ \t]*\|\|\||@"(?:[^"]|"")*"|@'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+`)
	isImport := false
	for _, word := range token.FindAllString(text, -1) {
		if word[0] == '/' || word[0] == '#' {
			continue
		}
		if name, isLiteral := literal(word); isImport && isLiteral {
			names = append(names, name)
		}
		isImport = word == "import" || word == "importstr" || word == "importbin"
	}
	return names
}

func literal(word string) (text string, isLiteral bool) {
	switch word[0] {
	case '@':
		return strings.ReplaceAll(word[2:len(word)-1], word[1:2]+word[1:2], word[1:2]), true
	case '"', '\'':
		// But for the quotes, the escapes are those of JSON.
		quoted := strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`).Replace(word[1 : len(word)-1])
		err := json.Unmarshal([]byte(`"`+quoted+`"`), &text)
		return text, err == nil
	}
	return "", false
}
