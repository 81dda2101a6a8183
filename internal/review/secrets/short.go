package secrets

import (
	"encoding/base64"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// A shorter value would match ordinary words, such as "admin", so it is masked only where it stands alone.
const shortestInChanges = 8

// isSwitchOrNumber reports whether a value is one that objects are full of, such as a number of replicas or a port.
func isSwitchOrNumber(value string) bool {
	const digitsOfPort = 5
	isNumber := len(value) <= digitsOfPort && strings.Trim(value, "0123456789.-") == ""
	return isNumber || oneOf(strings.ToLower(value), "true false yes no on off y n null nil none ~ enabled disabled {} [] * /")
}

// shortIn finds the short secrets that are all of a text, also in base64, or all of the value of a setting within it.
func (m *Masker) shortIn(text string) []span {
	if len(m.short) == 0 {
		return nil
	}
	isSecret := func(value string) bool { return m.short[value] && !m.public.has(value) }
	value := strings.TrimSpace(text)
	if isSecret(value) {
		return whole(text)
	}
	if len(value) <= base64.StdEncoding.EncodedLen(shortestInChanges) {
		if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && isSecret(string(decoded)) {
			return whole(text)
		}
	}
	var found []span
	for _, word := range fields(text, " \t\r\n\"'=,;{}[]") {
		lead := strings.TrimRight(text[:word.start], " \"'")
		if isValue := strings.HasSuffix(lead, "=") || strings.HasSuffix(lead, ":"); isValue && isSecret(word.of(text)) {
			found = append(found, word)
		}
	}
	return found
}

// shortInMessage finds those that are a word of a message. The very shortest could be words of its own.
func (m *Masker) shortInMessage(message string) []span {
	var found []span
	for _, word := range fields(message, " \t\r\n\"'`=,;:()[]{}") {
		value := strings.TrimRight(word.of(message), ".")
		if len(value) >= prefixSize && m.short[value] && !m.public.has(value) {
			found = append(found, span{word.start, word.start + len(value)})
		}
	}
	return found
}

// fields returns the stretches between separators.
func fields(text, separators string) []span {
	var found []span
	for start := 0; start < len(text); {
		length := strings.IndexAny(text[start:], separators)
		if length < 0 {
			length = len(text) - start
		}
		if length > 0 {
			found = append(found, span{start, start + length})
		}
		start += length + 1
	}
	return found
}

// takesKeyword reports whether a field has one of Kubernetes' own words or a name, which a short secret may equal by chance.
func takesKeyword(path fieldpath.Path) bool {
	step := path[len(path)-1]
	if step.InList && len(path) > 1 {
		step = path[len(path)-2]
	}
	isKeyword := oneOf(step.Key, "name key kind type protocol scheme operator effect port targetPort verbs resources apiGroups") || strings.HasSuffix(step.Key, "Policy")
	return isKeyword && path[0].Key != "data"
}
