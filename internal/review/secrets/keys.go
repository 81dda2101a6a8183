package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// meaning is what the name of a key, a variable or a flag says of its value.
type meaning int

const (
	ordinary meaning = iota
	// credential is such as password or token.
	credential
	// mostlyCredential is such as secretKey or JWT_SECRET, which some charts use for a name.
	mostlyCredential
	// mostlyName is such as secret or tlsSecret, which some programs use for a credential.
	mostlyName
	// header is Authorization, whose value starts with a scheme.
	header
)

// meaningOf goes by the last word, so that secretName and passwordFile are ordinary.
func meaningOf(key string) meaning {
	all := words(key)
	if len(all) > 1 && oneOf(all[len(all)-1], "value base b encoded plain") {
		all = all[:len(all)-1]
	}
	if len(all) == 0 || slices.ContainsFunc(all, deniesCredential) {
		return ordinary
	}
	last, before, earlier := fromEnd(all, 0), fromEnd(all, 1), fromEnd(all, 2)
	switch {
	case endsWithOneOf(last, "password passwords passwd passphrase token requirepass masterauth storepass keypass dbpass bindpw rootpw"):
		return credential
	case oneOf(last, "pass pwd pw") && !oneOf(before, "proxy fastcgi uwsgi scgi grpc memcached first second single multi"):
		return credential
	case last == "authorization":
		return header
	case last == "key" && before == "secret" && namesSecret(earlier):
		return ordinary
	case oneOf(last, "key keys") && before == "api", last == "key" && keepsKeySecret(before):
		return mostlyCredential
	case strings.HasSuffix(last, "key") && keepsKeySecret(strings.TrimSuffix(last, "key")), endsWithOneOf(last, "secretaccesskey apikey"):
		return mostlyCredential
	case endsWithOneOf(last, "secret credential credentials"):
		return meaningOfSecret(key, before, last)
	}
	return ordinary
}

func meaningOfSecret(key, before, last string) meaning {
	const holders = "client jwt cookie session shared app api hmac signing oauth consumer encryption access csrf"
	// Kubernetes spells its references in camel case.
	isVariable := strings.Contains(key, "_") || key == strings.ToUpper(key)
	switch {
	case oneOf(before, holders), oneOf(strings.TrimSuffix(last, "secret"), holders):
		return mostlyCredential
	case isVariable && !namesSecret(before):
		return mostlyCredential
	}
	return mostlyName
}

func deniesCredential(word string) bool {
	return oneOf(word, "existing checksum inject max min per no ask prompt")
}

// namesSecret reports whether the word, before "secret", makes that the Kubernetes object.
func namesSecret(word string) bool {
	return oneOf(word, "tls ssl ca cert certs certificate pull password token key credentials config from k8s kubernetes")
}

func keepsKeySecret(word string) bool {
	return oneOf(word, "secret api access private encryption signing master license shared account auth app hmac session routing")
}

// holdsReferences reports whether the keys of a map so named are given the names of a Secret's keys.
func holdsReferences(key string) bool {
	all := words(key)
	listsKeys := fromEnd(all, 0) == "keys" && fromEnd(all, 1) == "secret"
	return listsKeys || oneOf(fromEnd(all, 0), "ref refs selector mapping") || slices.Contains(all, "existing")
}

// words splits camelCase, snake_case and all their kin. Digits and punctuation only part words.
func words(key string) []string {
	var all []string
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return !unicode.IsLetter(r) }) {
		start := 0
		for i := 1; i < len(part); i++ {
			endsAcronym := i+1 < len(part) && isLower(part[i+1])
			if isUpper(part[i]) && (isLower(part[i-1]) || endsAcronym) {
				all, start = append(all, strings.ToLower(part[start:i])), i
			}
		}
		all = append(all, strings.ToLower(part[start:]))
	}
	return all
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func fromEnd(all []string, distance int) string {
	if distance >= len(all) {
		return ""
	}
	return all[len(all)-1-distance]
}

// oneOf takes its list as words with spaces between them.
func oneOf(word, list string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if word == listed {
			return true
		}
	}
	return false
}

func endsWithOneOf(word, list string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if strings.HasSuffix(word, listed) {
			return true
		}
	}
	return false
}
