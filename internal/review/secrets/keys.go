package secrets

import (
	"cmp"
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
	// qualified is such as PASSWORD_ADMIN, where an unknown word follows. That may also make it a setting.
	qualified
	// qualifiedVaguely is such as PASSWORD_USER or TOKEN_STORE, whose value is a name as often as a credential.
	qualifiedVaguely
	// credentialIfRandom is such as STRIPE_KEY or SESSION_COOKIE, which only the value tells from a setting.
	credentialIfRandom
	// secretAddress is such as SENTRY_DSN or SLACK_WEBHOOK_URL: whoever knows the URL can post to it.
	secretAddress
	// webhookAddress is that of any other webhook, which is secret if it holds a token.
	webhookAddress
)

// meaningOf goes by the last word that names a credential, unless one after it names a setting or a reference, as in
// secretName, passwordFile and TOKEN_URL.
func meaningOf(key string) meaning {
	if !mayHoldSetting(key) {
		return ordinary
	}
	all := words(key)
	if len(all) > 1 && oneOf(all[len(all)-1], "value base b encoded plain") {
		all = all[:len(all)-1]
	}
	if len(all) == 0 || slices.ContainsFunc(all, deniesCredential) {
		return ordinary
	}
	if m := cmp.Or(meaningOfEnd(key, all), meaningOfAddress(all)); m != ordinary {
		return m
	}
	// The domain of an annotation names the program that reads it.
	name := key[strings.LastIndex(key, "/")+1:]
	return cmp.Or(meaningOfQualified(name, words(name)), meaningOfVagueEnd(all))
}

// meaningOfEnd goes by the last of the key's words.
func meaningOfEnd(key string, all []string) meaning {
	last, before, earlier := fromEnd(all, 0), fromEnd(all, 1), fromEnd(all, 2)
	switch {
	case endsWithOneOf(last, "password passwords passwd passphrase token requirepass masterauth storepass keypass dbpass bindpw rootpw"):
		return credential
	case oneOf(last, "pass pwd pw") && !oneOf(before, "proxy fastcgi uwsgi scgi grpc memcached first second single multi"):
		return credential
	case oneOf(last, "pat psk passcode erlangcookie"), last == "cookie" && oneOf(before, "erlang release erl"):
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

// meaningOfQualified takes words off the end until a credential's name is left.
func meaningOfQualified(key string, all []string) meaning {
	for end := len(all) - 1; end > 0 && !namesSetting(all[end]); end-- {
		switch m := meaningOfEnd(key, all[:end]); {
		case m == ordinary, m == header:
		case m == mostlyName:
			return credentialIfRandom
		case all[end-1] == "pass" && end == 1 && !isVariable(key):
			// As in passHostHeader, it is a verb.
		case slices.ContainsFunc(all[end:], mayNameSetting):
			return qualifiedVaguely
		default:
			return qualified
		}
	}
	return ordinary
}

func meaningOfVagueEnd(all []string) meaning {
	last, before := fromEnd(all, 0), fromEnd(all, 1)
	namesKey := oneOf(before, "public pub publishable site host label annotation topology partition cache idempotency kms secret password token")
	switch {
	case last == "key" && len(all) > 1 && !namesKey:
		return credentialIfRandom
	case oneOf(last, "cookie salt pepper auth bearer jwt creds dsn"):
		return credentialIfRandom
	}
	return ordinary
}

func meaningOfAddress(all []string) meaning {
	has := func(list string) bool {
		return slices.ContainsFunc(all, func(word string) bool { return oneOf(word, list) })
	}
	isWebhook, isChat := has("webhook webhooks hook"), has("slack discord teams msteams mattermost rocketchat chat gchat")
	switch {
	case has("dsn") && has("sentry glitchtip bugsink"), isWebhook && isChat:
		return secretAddress
	case isWebhook, isChat && oneOf(fromEnd(all, 0), "url uri"):
		return webhookAddress
	}
	return ordinary
}

// namesSetting reports whether the word, after the name of a credential, says something about it, or where it is.
func namesSetting(word string) bool {
	const (
		places = "name names ref refs reference key keys id ids file files filename path paths dir directory folder location mount volume namespace " +
			"store storage provider source backend arn url urls uri endpoint host hostname port address addr ip ips cidr domain header param " +
			"parameter field attribute attr property column claim claims var variable env label labels annotation annotations selector template " +
			"command cmd script image tag version class from prefix suffix engine region bucket table index"
		rules = "length len size count limit age ttl lifetime lifespan expiry expire expires expiration validity duration timeout interval period " +
			"seconds minutes hours days ms time delay policy pattern regex regexp rule rules complexity strength history attempts retries rotation " +
			"enabled enable disabled disable required optional mode type kind method format encoding encoder encryption algorithm algo alg scheme " +
			"strategy iterations rounds cost audience audiences issuer scope scopes authentication login grant exchange validation check review reviewer " +
			"reset change hint message text subject title description username level locations sources resolver profile"
		extensions = "sh py js rb lua sql json yaml yml toml ini conf cfg xml html tpl tmpl md properties"
	)
	return oneOf(word, places) || oneOf(word, rules) || oneOf(word, extensions)
}

// mayNameSetting reports whether the word tells whose credential it is in some names, and a setting in others.
func mayNameSetting(word string) bool {
	return oneOf(word, "user email account role project server service manager store storage backend cache secret")
}

// Kubernetes spells its references in camel case.
func isVariable(key string) bool { return strings.Contains(key, "_") || key == strings.ToUpper(key) }

func meaningOfSecret(key, before, last string) meaning {
	const holders = "client jwt cookie session shared app api hmac signing oauth consumer encryption access csrf"
	switch {
	case oneOf(before, holders), oneOf(strings.TrimSuffix(last, "secret"), holders):
		return mostlyCredential
	case isVariable(key) && !namesSecret(before):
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
