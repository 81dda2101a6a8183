package secrets

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// recognizer tells credentials by their keys, in fields and inside text.
type recognizer struct {
	names                         map[string]bool
	reference, objectName, random *regexp.Regexp
	setting, mixed                *regexp.Regexp
	syntax
	commands
	tokens
}

func newRecognizer(names []string) recognizer {
	r := recognizer{
		names: map[string]bool{}, syntax: newSyntax(), commands: newCommands(), tokens: newTokens(),
		// A small number, a duration, a size, a sentence or a file.
		setting: regexp.MustCompile(`^(\d{1,5}|\d+\.\d+|(\d+(ms|[smhdw]|[KMG]i?B?))+|/[a-z0-9_./-]*|(?s:.*\s.*))$`),
		// Digits among letters again and again, a long run of them, or a case that keeps changing.
		mixed:      regexp.MustCompile(`([A-Za-z]+[0-9]+[^0-9]*?){3}|[0-9]{6}|([a-z]{1,2}[A-Z]+){4}`),
		objectName: regexp.MustCompile(`^([a-z0-9-]+/)?[a-z0-9][a-z0-9.-]*$`),
		random:     regexp.MustCompile(`[a-z0-9]{24}|([a-z]+[0-9]+){3}|[0-9]{6}`),
		reference: regexp.MustCompile(`^(?:` + strings.Join([]string{
			// Switches and small numbers.
			`(?i:true|false|yes|no|on|off|null|nil|none|enabled|disabled|required|optional|auto|~|\d{0,3}|\*+|""|''|\{\}|\[\]|[{\[])$`,
			// Variables and templates, as shells, Kubernetes, Grafana, Argo CD and others spell them.
			`[:@]?\$[({]`, `\{[a-z_]+\}$`, "`[a-z]+$", `\$([A-Z_][A-Z0-9_]*|[a-z_]+|\d)$`, `\$__\w+\{`, `\$[a-z][\w-]*([.:][\w-]+)+$`, `\{\{`, `#\{`, "`.*`$", `<[^<>]+>$`, `[a-z0-9-]+-placeholder(-\d+)?$`, `%(s|\(\w+\)s|\w+%)$`,
			// Code that reads it from elsewhere.
			`[\w.]+[(\[]["')]`, `!\w+ `,
			// Files and stores.
			`\.{0,2}(/[a-z0-9_.-]+){2,}/?$`, `/(etc|var|run|opt|mnt|home|tmp|secrets?|vault)/\S+$`, `[\w./-]+\.(json|ya?ml|pem|key|crt|txt|conf)$`,
			`(file|env|vault|arn|secret|secretKeyRef):`, `ref\+\w+://`, `os\.environ/`, `https?://`,
		}, "|") + `)`),
	}
	for _, name := range names {
		r.names[name] = true
	}
	return r
}

// holdsValue reports whether the text is a value, and not a mask or a word on where to find one.
func (r recognizer) holdsValue(value string) bool {
	return !startsWithMarker(value) && !r.reference.MatchString(value)
}

func (r recognizer) readsAsName(value string) bool {
	return r.objectName.MatchString(value) && !r.random.MatchString(value)
}

// looksRandom reports whether the text is one long word that nobody has chosen for its meaning.
func (r recognizer) looksRandom(value string) bool {
	const shortest = 12
	isOneWord := !strings.ContainsAny(value, " \t\n:") && strings.ContainsFunc(value, unicode.IsLetter)
	return len(value) >= shortest && isOneWord && r.mixed.MatchString(value)
}

// holdsAddress reports whether the text is a URL with more than a host, and with no variable or mask for its secret part.
func (r recognizer) holdsAddress(value string) bool {
	isURL := (strings.HasPrefix(value, "https://") || strings.HasPrefix(value, "http://")) && !strings.ContainsAny(value, " \n")
	hasGap := strings.ContainsAny(value, "${<") || holdsMarker(value)
	return isURL && !hasGap && pathOf(value) != ""
}

func pathOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	_, path, _ := strings.Cut(rest, "/")
	return path
}

func isURLSeparator(r rune) bool { return strings.ContainsRune("/?&=", r) }

func (r recognizer) isCredential(key, value string) bool {
	value = strings.TrimSpace(value)
	switch meaningOf(key) {
	case credential:
		return r.holdsValue(value)
	case mostlyCredential:
		return r.holdsValue(value) && !r.names[value]
	case mostlyName:
		return r.holdsValue(value) && !r.names[value] && !r.readsAsName(value)
	case qualified:
		return r.holdsValue(value) && !r.names[value] && !r.setting.MatchString(value)
	case qualifiedVaguely:
		return r.holdsValue(value) && !r.names[value] && !r.setting.MatchString(value) && !r.readsAsName(value)
	case credentialIfRandom:
		return r.holdsValue(value) && !r.names[value] && r.looksRandom(value)
	case secretAddress:
		return r.holdsAddress(value)
	case webhookAddress:
		return r.holdsAddress(value) && slices.ContainsFunc(strings.FieldsFunc(pathOf(value), isURLSeparator), r.looksRandom)
	case header:
		scheme, rest, _ := strings.Cut(value, " ")
		return oneOf(strings.ToLower(scheme), "basic bearer token apikey") && r.holdsValue(rest)
	default:
		return false
	}
}

// isCredentialAt reports whether the field at this path of the document is a credential as a whole.
func (r recognizer) isCredentialAt(document map[string]any, path fieldpath.Path, value string) bool {
	step, above := path[len(path)-1], path[:len(path)-1]
	if document["kind"] == "Secret" && oneOf(path[0].Key, "data stringData") {
		return value != "" && r.holdsValue(value)
	}
	switch {
	case step.InList:
		return r.isCredential(listKey(document, path), value) && !strings.HasPrefix(value, "--")
	case step.Key == "value" && len(above) > 0:
		return r.isCredential(fieldpath.Get[string](above.Get(document), "name"), value) || r.isCredential(above[len(above)-1].Key, value)
	}
	return r.isCredential(step.Key, value) && !inReference(document, path)
}

// listKey returns the flag that stands before an argument, or else the key of its list.
func listKey(document map[string]any, path fieldpath.Path) string {
	step, above := path[len(path)-1], path[:len(path)-1]
	if list, _ := above.Get(document).([]any); 0 < step.Index && step.Index < len(list) {
		if flag, _ := list[step.Index-1].(string); strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, "= ") {
			return flag
		}
	}
	key := above[len(above)-1].Key
	if fromEnd(words(key), 0) == "tokens" {
		return "token"
	}
	return key
}

// inReference reports whether the field is in a map that points at a Secret, and so names one of its keys.
func inReference(document map[string]any, path fieldpath.Path) bool {
	above := path[:len(path)-1]
	if len(above) == 0 || path[0].Key == "data" {
		return false
	}
	holder, _ := above.Get(document).(map[string]any)
	key := above[len(above)-1].Key
	const fieldsOfReference = 3
	hasSecretName := len(holder) <= fieldsOfReference && fieldpath.Get[string](holder, "secretName") != ""
	picksKey := fromEnd(words(path[len(path)-1].Key), 0) == "key" || fromEnd(words(key), 0) == "secret"
	return holdsReferences(key) || holder["remoteRef"] != nil || hasSecretName && picksKey
}

// byPlace returns the part of a value that its key, or the arguments before it, make a credential.
func (r recognizer) byPlace(document map[string]any, path fieldpath.Path, value string) []span {
	if r.isCredentialAt(document, path, value) {
		return whole(value)
	}
	return r.inArgumentList(document, path)
}

// credentialsIn returns the credentials among the fields of a document and inside their text.
func (r recognizer) credentialsIn(document map[string]any) []string {
	var found []string
	eachScalar(document, func(path fieldpath.Path, written string) {
		for _, s := range append(r.byPlace(document, path, written), r.settings(written)...) {
			found = append(found, s.of(written))
		}
	})
	return found
}

func (r recognizer) credentialsInText(text string) []string {
	var found []string
	for _, s := range r.settings(text) {
		found = append(found, s.of(text))
	}
	return found
}
