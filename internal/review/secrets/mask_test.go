package secrets_test

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

type tree = map[string]any

func masked(set *secrets.Set, before, after tree) plan.Change {
	release := plan.Release{Changes: []plan.Change{{Before: before, After: after, BeforeText: manifest.Format(before), AfterText: manifest.Format(after)}}}
	return secrets.NewMasker([]plan.Release{release}, set).Release(release, set).Changes[0]
}

// maskedText returns a new text as it is shown, with # for each mask.
func maskedText(set *secrets.Set, text string) string {
	shown, _ := masked(set, nil, tree{"text": text}).After["text"].(string)
	return strings.ReplaceAll(shown, secrets.New, "#")
}

func knowing(values ...string) *secrets.Set {
	var set secrets.Set
	for _, value := range values {
		set.AddObject(tree{"stringData": tree{"key": value}})
	}
	return &set
}

func parsed(t *testing.T, text string) tree {
	t.Helper()
	var fields tree
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields), text)
	return fields
}

func TestEncodedValuesAreMasked(t *testing.T) {
	asJSON := func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}
	inBase64 := func(prefix string, encoding *base64.Encoding) func(string) string {
		return func(text string) string { return encoding.EncodeToString([]byte(prefix + text + "!")) }
	}
	encodings := map[string]func(string) string{
		"plain": func(text string) string { return text }, "query": url.QueryEscape, "path": url.PathEscape, "JSON": asJSON, "HTML": html.EscapeString,
		"user info":     func(text string) string { return url.User(text).String() },
		"query twice":   func(text string) string { return url.QueryEscape(url.QueryEscape(text)) },
		"JSON twice":    func(text string) string { return asJSON(asJSON(text)) },
		"single quotes": func(text string) string { return strings.ReplaceAll(text, "'", "''") },
		"indented":      func(text string) string { return strings.ReplaceAll(text, "\n", "\n      ") },
		"folded":        func(text string) string { return strings.ReplaceAll(text, " ", "\n  ") },
		"base64":        inBase64("", base64.StdEncoding), "base64 after 1": inBase64(":", base64.StdEncoding), "base64 after 2": inBase64("u:", base64.RawURLEncoding),
		"base64 after letters": func(text string) string { return "x" + inBase64("", base64.StdEncoding)(text) },
		"base64 of JSON":       func(text string) string { return inBase64("{", base64.StdEncoding)(asJSON(text)) },
		"base64 twice": func(text string) string {
			return inBase64("{", base64.StdEncoding)(inBase64("u:", base64.StdEncoding)(text))
		},
	}
	for _, value := range []string{"plainword1", `p@ss/w "o'r+d<&>%41\é`, "first line\n  second: line\nlast"} {
		for name, encode := range encodings {
			assert.Equal(t, "a (#) b", maskedText(knowing(value+"\n"), "a ("+encode(value)+") b"), "%s of %q", name, value)
		}
	}
}

func TestCredentialsInTextAreMasked(t *testing.T) {
	for _, text := range []string{
		"password: #", "a: b\n  db_password: '#' # why\n", `{"user":"u","secretKey":"#","n":1}`, `{\"token\":\"#\"}`, "{user: u, password: #, n: 1}",
		"[db]\npassword = #\nhost = h", "export PGPASSWORD=# && psql", "--api-key=#", "run --password # --verbose", `["--token","#"]`,
		"Server=s;Password=#;Port=1", "https://h/p?token=#&a=b", "redis://:#@h:6379/0", "postgres://u:#@h/db", "u:#@tcp(h)/db", "port 1\nrequirepass #\n",
		"<password>#</password>", "privateKey: |\n  #\nnext: 1", `[{"name":"DB_PASSWORD","value":"#"}]`, "- name: API_TOKEN\n  value: #\n",
		"JWT_SECRET=#", "client_secret: #", `{"config":"user: u\npassword: #\nhost: h"}`, "-Dspring.datasource.password=#",
	} {
		written := strings.Replace(text, "#", "s3cr3t", 1)
		assert.Equal(t, text, maskedText(knowing(), written))
	}
	assert.Equal(t, `curl -H "Authorization: #" h`, maskedText(knowing(), `curl -H "Authorization: Bearer abc" h`))
	assert.Equal(t, "amqp://u:#@h/v", maskedText(knowing(), "amqp://u:a@b@h/v"))
	assert.Equal(t, "amqp://u:#@h/v", maskedText(knowing(), "amqp://u:a/b@h/v"))
}

func TestReferencesInTextStay(t *testing.T) {
	for _, text := range []string{
		`credentials=":$(encode "$PW")"`, "password=`cat pw`", `f"x://{user}:{password}@h"`, "secretName: db", "password_file: pw", "--password-file=pw", "--token=$(TOKEN)", `password="${PASSWORD:-}"`, "password: $PASSWORD", "token: {{ .Token }}",
		"password: /etc/db/password", "requirePassword: true", "password: ''", "password:\n  key: a", `echo "Enter password: "`, "Invalid password: try again",
		"registry/secret:1.0", "http://h:8080/a@b", "http://h:80?to=a@b", "postgres://u:$(PASSWORD)@h", "docker://nginx:1.2@sha256:abc", "ssh://git@h:22/r",
		`[ "$PASSWORD" = "x" ]`, `if token == "x":`, "a\nproxy_pass upstream;\n", "max_token: 4096", "tlsSecret: web-tls", "--secret=ns/web", "--password --other",
		`password = os.environ["PW"]`, "client_secret: $dex.github.clientSecret", "secretKey: $__env{KEY}", "--authorization=RBAC", "topologyKey: zone",
	} {
		assert.Equal(t, text, maskedText(knowing(), text))
	}
}

func TestCredentialsInFieldsAreMasked(t *testing.T) {
	for _, text := range []string{
		"data: {password: X, secretName: db, secretKey: X, passwordFile: pw, api-token: X}", "env: [{name: DB_PASS, value: X}, {name: DB_USER, value: app}]",
		"args: [--password, X, --user, app]", "spec: {clientSecret: X, auth: {password: {value: X}}, tokens: [X]}", "spec: {AWS_SECRET_ACCESS_KEY: X, APIKey: X}",
	} {
		want := parsed(t, strings.ReplaceAll(text, "X", secrets.New))
		assert.Equal(t, want, masked(knowing(), nil, parsed(t, strings.ReplaceAll(text, "X", "abc"))).After)
	}
	assert.Equal(t, secrets.New, masked(knowing(), nil, tree{"password": int64(123456)}).After["password"])
}

func TestReferencesInFieldsStay(t *testing.T) {
	for _, text := range []string{
		"spec: {existingSecret: db, existingSecretKey: pw, passwordKey: pw, passwordSecret: db, secret: db, automountServiceAccountToken: true}",
		"env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: db, key: password}}}, {name: ALLOW_EMPTY_PASSWORD, value: 'yes'}, {name: TLS_SECRET, value: web}]",
		"spec: {data: [{secretKey: pw, remoteRef: {key: a}}], passwordSecret: {secretName: db, password: pw}, auth: {secretName: db, secretKey: pw}}",
		"metadata: {annotations: {nginx.ingress.kubernetes.io/auth-secret: basic-auth}}",
		"spec: {secretKey: key, imagePullSecrets: [pull], tokenUrl: a, args: [--token, --verbose]}",
	} {
		assert.Equal(t, parsed(t, text), masked(knowing("a value"), nil, parsed(t, text)).After)
	}
}

func TestMasksShowWhatChanges(t *testing.T) {
	change := masked(knowing(), parsed(t, "{password: a, token: b, url: 'x://u:c@old', args: [--token=d], text: 'a://:e@h b://:f@h'}"),
		parsed(t, "{password: a, token: B, url: 'x://u:c@new', args: [-v, --token=d], text: 'a://:f@h b://:e@h'}"))
	assert.Equal(t, parsed(t, "{password: REDACTED, token: '--------', url: 'x://u:REDACTED@old', args: [--token=REDACTED], text: 'a://:--------@h b://:--------@h'}"), change.Before)
	assert.Equal(t, parsed(t, "{password: REDACTED, token: ++++++++, url: 'x://u:REDACTED@new', args: [-v, --token=REDACTED], text: 'a://:++++++++@h b://:++++++++@h'}"), change.After)
	release := plan.Release{Changes: []plan.Change{change}}
	assert.Equal(t, release, secrets.NewMasker([]plan.Release{release}).Release(release, nil), "a second pass")
}

func TestPublicTextIsMaskedOnlyByItsKey(t *testing.T) {
	const text = "image: bitnami/postgresql\nuser: postgres\npassword: postgres\nurl: postgresql://postgres:postgres@db"
	const want = "image: bitnami/postgresql\nuser: postgres\npassword: #\nurl: postgresql://postgres:#@db"
	inFiles, inDefaults := knowing("postgres"), knowing("postgres")
	inFiles.AddPublic([]byte("repository: bitnami/postgresql"))
	inDefaults.AddDefaults(tree{"image": tree{"repository": "bitnami/postgresql"}}, nil)
	assert.Equal(t, want, maskedText(inFiles, text))
	assert.Equal(t, want, maskedText(inDefaults, text))
	assert.Equal(t, "#", maskedText(inFiles, base64.StdEncoding.EncodeToString([]byte("app:postgres"))))
	assert.Equal(t, "r-postgresql refuses REDACTED.", inFiles.Scrubber()("r-postgresql refuses postgres."))

	reused := knowing("an-old-value")
	reused.AddDefaults(tree{"db": tree{"word": "an-old-value"}}, tree{"db": tree{"word": "a-new-value"}})
	assert.Equal(t, "#", maskedText(reused, "an-old-value"))
}

func TestCredentialsAreMaskedWhereverTheyRecur(t *testing.T) {
	set := knowing("postgres://u:from-a-url@db")
	set.AddCredentials(tree{"auth": tree{"password": "from-values", "existingSecret": "a-secret-name"}})
	assert.Equal(t, "# # a-secret-name #\npassword: #", maskedText(set, "from-a-url from-values a-secret-name from-a-key\npassword: from-a-key"))
}

func TestScrubberHidesPasswordsOfCommandLines(t *testing.T) {
	scrub := knowing().Scrubber()
	for _, message := range []string{"1.0 --password s3cr3t", "--kube-token=s3cr3t"} {
		assert.Equal(t, strings.Replace(message, "s3cr3t", secrets.Unchanged, 1), scrub(message))
	}
}

func FuzzMask(f *testing.F) {
	f.Add("password: |\n  a\n--token \\\"b %25 &amp; \\u00e9", "a value\"")
	f.Fuzz(func(t *testing.T, text, value string) {
		value = "«" + value + "» is secret"
		require.NotContains(t, maskedText(knowing(value), text+value+text), value)
	})
}
