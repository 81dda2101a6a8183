package secrets

import (
	"regexp"
	"slices"
	"strings"
)

// syntax is the ways in which configuration files, scripts and URLs give a value to a key.
type syntax struct {
	assignment, flag, directive, element, variable *regexp.Regexp
	userInfo, tokenInfo, port, privateKey          *regexp.Regexp
	blockHeader, statement, bearer                 *regexp.Regexp
}

func newSyntax() syntax {
	return syntax{
		assignment:  regexp.MustCompile(`([A-Za-z_][\w.-]*)(\\*["'])?([ \t]*(?::=|=>|[:=])[ \t]*)`),
		flag:        regexp.MustCompile(`(?:^|[\s"'])(--?[A-Za-z][\w.-]*)(?:[ \t]+|",[ \t]*)`),
		directive:   regexp.MustCompile(`^\s*([a-z][\w.-]*|\w+_\w+)[ \t]+("[^"]*"|[^\s=:]\S*)\s*$`),
		element:     regexp.MustCompile(`<([\w.-]+)>([^<]+)</`),
		variable:    regexp.MustCompile(`name\\?"?:[ \t]*\\?["']?([\w.-]+)\\?["']?[,\s]+\\?"?value\\?"?:[ \t]*`),
		userInfo:    regexp.MustCompile(`://[^/\s:"']*:([^\s/"]+|[^\s"@]+)@|[\w.-]+:([^\s/"]+)@(?:tcp|unix)\(`),
		tokenInfo:   regexp.MustCompile(`https?://([\w-]{20,})@`),
		port:        regexp.MustCompile(`^\d+[/?,;#]`),
		privateKey:  regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----\s*([^-]{40,}?)\s*-----END`),
		statement:   regexp.MustCompile(`(?i)\b(?:identified (?:with \w+ )?by|(?:user|role) [^;\n]*?\bpassword) '([^'\n]+)'`),
		bearer:      regexp.MustCompile(`\bBearer ([\w.~+/=-]+)`),
		blockHeader: regexp.MustCompile(`^[|>][-+\d]*$`),
	}
}

// settings finds the credentials that a text gives to keys, or holds in URLs.
func (r recognizer) settings(text string) []span {
	found := append(r.wellKnownTokens(text), r.inCommandLines(text)...)
	if !mayHoldSetting(text) {
		return found
	}
	found = slices.Concat(found, r.variables(text), groups(r.privateKey, text), r.inStatements(text))
	start := 0
	for line := range strings.Lines(text) {
		at := span{start, start + len(line)}
		if start = at.end; mayHoldSetting(line) {
			found = append(found, slices.Concat(r.assignments(text, at), r.arguments(text, at), r.urlPasswords(text, at))...)
		}
	}
	return found
}

// mayHoldSetting spares nearly all text the regular expressions.
func mayHoldSetting(text string) bool {
	lower := strings.ToLower(text)
	return mentionsCredential(lower) ||
		containsOneOf(lower, "pat", "psk", "dsn", "cookie", "salt", "pepper", "bearer", "jwt", "creds", "hook", "slack", "discord", "teams", "chat", "mattermost", "identified")
}

func mentionsCredential(lower string) bool {
	return containsOneOf(lower, "pass", "pw", "secret", "token", "key", "credential", "auth", "@")
}

func containsOneOf(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// inStatements finds the passwords of SQL, and what follows Bearer under whatever header.
func (r recognizer) inStatements(text string) []span {
	if !containsOneOf(strings.ToLower(text), "password '", "identified ", "bearer ") {
		return nil
	}
	found := slices.DeleteFunc(groups(r.statement, text), func(s span) bool { return !r.holdsValue(s.of(text)) })
	return append(found, slices.DeleteFunc(groups(r.bearer, text), func(s span) bool { return !r.looksRandom(s.of(text)) })...)
}

// variables finds lists of names and values, as in kubectl's copy of a pod.
func (r recognizer) variables(text string) []span {
	var found []span
	for _, match := range r.variable.FindAllStringSubmatchIndex(text, -1) {
		name := text[match[2]:match[3]]
		if meaningOf(name) == ordinary {
			continue
		}
		if value := valueAt(text, match[1], ",}"); r.isCredential(name, value.of(text)) {
			found = append(found, value)
		}
	}
	return found
}

// assignments finds KEY=VALUE and KEY: VALUE on a line.
func (r recognizer) assignments(text string, at span) []span {
	var found []span
	line := at.of(text)
	for _, match := range r.assignment.FindAllStringSubmatchIndex(line, -1) {
		a := assignment{lead: line[:match[2]], key: line[match[2]:match[3]], quoted: match[4] >= 0, separator: line[match[6]:match[7]]}
		if meaningOf(a.key) == ordinary {
			continue
		}
		stops, assigns := a.stops(line[match[1]:], len(line) == len(text))
		if !assigns {
			continue
		}
		value := valueAt(text, at.start+match[1], stops)
		if r.blockHeader.MatchString(value.of(text)) {
			value = blockAt(text, at.end, len(a.lead))
		}
		if r.isCredential(a.key, value.of(text)) {
			found = append(found, value)
		}
	}
	return found
}

// arguments finds --KEY VALUE, <KEY>VALUE</KEY> and a line that is only KEY VALUE.
func (r recognizer) arguments(text string, at span) []span {
	var found []span
	line := at.of(text)
	add := func(key string, value span) {
		if written := value.of(text); !strings.HasPrefix(written, "-") && r.isCredential(key, written) {
			found = append(found, value)
		}
	}
	for rest := 0; ; {
		match := r.flag.FindStringSubmatchIndex(line[rest:])
		if match == nil {
			break
		}
		if flag, end := line[rest+match[2]:rest+match[3]], rest+match[1]; meaningOf(flag) != ordinary {
			add(flag, valueAt(text, at.start+end, " \t"+openQuote(line[:end])))
		}
		rest += match[3]
	}
	for _, match := range r.element.FindAllStringSubmatchIndex(line, -1) {
		add(line[match[2]:match[3]], span{at.start + match[4], at.start + match[5]})
	}
	// Two words alone are prose.
	if match := r.directive.FindStringSubmatchIndex(line); match != nil && len(line) < len(text) {
		add(line[match[2]:match[3]], valueAt(text, at.start+match[4], ""))
	}
	return found
}

func (r recognizer) urlPasswords(text string, at span) []span {
	var found []span
	line := at.of(text)
	if !strings.Contains(line, "@") {
		return nil
	}
	for _, s := range slices.Concat(groups(r.userInfo, line), groups(r.tokenInfo, line)) {
		password := s.of(line)
		isTag := strings.HasPrefix(line[s.end:], "@sha256:")
		if !isTag && !r.port.MatchString(password) && r.holdsValue(password) {
			found = append(found, span{at.start + s.start, at.start + s.end})
		}
	}
	return found
}
