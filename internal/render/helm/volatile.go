package helm

import (
	"slices"
	"strings"
)

// VolatileFunctions returns the template functions whose result differs from call to call.
// keys and values follow the random order of a map.
func VolatileFunctions() []string {
	return []string{
		"now", "ago", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "shuffle", "uuidv4",
		"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert",
		"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey", "keys", "values",
	}
}

// Calls collects the volatile functions that template text names, for an SDK that cannot watch them run.
type Calls map[string]bool

// Scan reads the actions of a template, or of any text that may be given to tpl.
func (c Calls) Scan(text string) {
	functions := VolatileFunctions()
	for {
		_, rest, found := strings.Cut(text, "{{")
		if !found {
			return
		}
		var action string
		action, text, _ = strings.Cut(rest, "}}")
		if strings.HasPrefix(strings.TrimLeft(action, "- "), "/*") {
			continue
		}
		for _, word := range strings.FieldsFunc(action, func(r rune) bool { return strings.ContainsRune(" \t\r\n()|=", r) }) {
			// A field may follow, as in now.Unix.
			if name, _, _ := strings.Cut(word, "."); slices.Contains(functions, name) {
				c[name] = true
			}
		}
	}
}

// ScanValues reads every string in the values.
func (c Calls) ScanValues(value any) {
	switch value := value.(type) {
	case string:
		c.Scan(value)
	case []any:
		for _, item := range value {
			c.ScanValues(item)
		}
	case map[string]any:
		for _, item := range value {
			c.ScanValues(item)
		}
	}
}
