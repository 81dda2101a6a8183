package flux

import (
	"strings"

	"github.com/fluxcd/pkg/envsubst"
)

const (
	letters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	wordSigns = letters + "0123456789._/-"
)

// replaceInWords spares the way through YAML where it cannot matter: each variable stands in a word, which stays text
// whether or not it has quotes. It returns a copy, or false.
func replaceInWords(value any, lookUp func(string) (string, bool)) (result any, isSimple bool) {
	switch value := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, item := range value {
			if fields[name], isSimple = replaceInWords(item, lookUp); !isSimple || strings.Contains(name, "$") {
				return nil, false
			}
		}
		return fields, true
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], isSimple = replaceInWords(item, lookUp); !isSimple {
				return nil, false
			}
		}
		return items, true
	case string:
		if !strings.Contains(value, "$") {
			return value, true
		}
		word, err := envsubst.Eval(value, lookUp)
		return word, err == nil && consistsOf(value, wordSigns+"${}:=") && staysText(word)
	}
	return value, true
}

// staysText is false for all that YAML may take for a number, a boolean or a null.
func staysText(word string) bool {
	return len(word) > len("false") && consistsOf(word[:1], letters) && consistsOf(word, wordSigns)
}

func consistsOf(text, signs string) bool { return strings.Trim(text, signs) == "" }
