package secrets

import (
	"regexp"
	"strings"
)

// tokens are the credentials whose issuers give them a form of their own, so that no key is needed to tell them.
type tokens struct{ token, webhook, passwordHash *regexp.Regexp }

func newTokens() tokens {
	return tokens{
		token: regexp.MustCompile(`^(?:` + strings.Join([]string{
			// Forges and package registries.
			`gh[pousr]_[A-Za-z0-9]{20,}`, `github_pat_\w{20,}`, `gl(?:pat|dt|rt|ptt|cbt|oas|agent|soat|ft|imt)-[\w.-]{20,}`, `ATATT[\w-]{20,}`,
			`npm_[A-Za-z0-9]{30,}`, `pypi-AgE[\w-]{20,}`, `dckr_[po]at_[\w-]{20,}`,
			// Clouds and stores of secrets.
			`A[KS]IA[A-Z0-9]{16}\b`, `AIza[\w-]{30,}`, `GOCSPX-[\w-]{20,}`, `ya29\.[\w.-]{20,}`, `do[opr]_v1_[a-f0-9]{32,}`, `hv[sbr]\.[\w-]{20,}`,
			`AGE-SECRET-KEY-1[A-Z0-9]{20,}`, `tskey-[a-z]+-[\w-]{16,}`, `dp\.(?:st|pt|sa)\.[\w.-]{20,}`,
			// Services.
			`xox[abeprs]-[\w-]{15,}`, `xapp-\d-[\w-]{15,}`, `[sr]k_(?:live|test)_[A-Za-z0-9]{12,}`, `whsec_[A-Za-z0-9]{20,}`, `SG\.[\w-]{16,}\.[\w-]{16,}`,
			`sk-(?:ant|proj|svcacct|or)-[\w-]{20,}`, `sk-[A-Za-z0-9]{32,}`, `hf_[A-Za-z0-9]{30,}`, `gl(?:sa|c)_\w{30,}`, `shp(?:at|ss|ca|pa)_[a-f0-9]{32}`,
			`sntry[su]_\w{30,}`, `NRAK-[A-Z0-9]{20,}`, `sq[apu]_[a-f0-9]{40}`,
			// A signed JSON Web Token.
			`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`,
		}, "|") + `)`),
		webhook: regexp.MustCompile(`(?:hooks\.slack(?:-gov)?\.com/[a-z]+/|discord(?:app)?\.com/api/(?:v\d+/)?webhooks/|\.office(?:365)?\.com/webhook\w*/|` +
			`api\.telegram\.org/bot|hooks\.zapier\.com/hooks/catch/|events\.(?:eu\.)?pagerduty\.com/integration/|[?&]sig=)([\w@:%/+=-]{16,})`),
		passwordHash: regexp.MustCompile(`\$(?:2[abxy]\$\d\d\$[\w./]{53}|apr1\$[\w./]+\$[\w./]{22}|[56]\$[\w./=$]{44,}|argon2[a-z]+\$[\w=,$+/]{30,})`),
	}
}

func (t tokens) wellKnownTokens(text string) []span {
	const shortest = 20
	var found []span
	for start := 0; start+shortest <= len(text); start++ {
		end := start
		for end < len(text) && inWord(text[end]) {
			end++
		}
		// The n of an escaped line end is no part of the word.
		if start > 0 && text[start-1] == '\\' && start < end {
			start++
		}
		if end-start >= shortest {
			if match := t.token.FindStringIndex(text[start:end]); match != nil {
				found = append(found, span{start, start + match[1]})
			}
		}
		start = end
	}
	if strings.Contains(text, "://") {
		for _, s := range groups(t.webhook, text) {
			if !holdsMarker(s.of(text)) {
				found = append(found, s)
			}
		}
	}
	if containsOneOf(text, "$2", "$5$", "$6$", "$a") {
		for _, match := range t.passwordHash.FindAllStringIndex(text, -1) {
			found = append(found, span{match[0], match[1]})
		}
	}
	return found
}
