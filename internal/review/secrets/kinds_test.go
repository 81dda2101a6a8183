package secrets_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/plan"
)

func TestCredentialsByName(t *testing.T) {
	for name := range strings.FieldsSeq(`PASSWORD_ADMIN DB_PASSWORD_PROD TOKEN_GITHUB API_KEY_STRIPE GITHUB_PAT RABBITMQ_ERLANG_COOKIE SECRET_KEY_BASE
		passwordAdmin db.password.prod PASS_DB DB_PASSWORD_2 CLIENT_SECRET_GOOGLE SECRET_STAGING erlangCookie WIFI_PSK PRIVATE_KEY_PEM PASSWORD_OLD`) {
		assertMasks(t, knowing(), "data: {"+name+": «changeme»}")
		assertMasks(t, knowing(), "env: [{name: "+name+", value: «changeme»}]")
		assertMasks(t, knowing(), "data:\n  .env: |\n    A=b\n    "+name+"=«changeme»")
	}
	for _, text := range []string{
		"STRIPE_KEY: «a1b2c3d4e5f6g7»", "SESSION_COOKIE: «a1b2c3d4e5f6g7»", "HASH_SALT: «a1b2c3d4e5f6g7»", "PASSWORD_USER: «Hunter!2»", "REDIS_AUTH: «a1b2c3d4e5f6g7»",
		"SENTRY_DSN: «https://abc@sentry.example.com/1»", "DATABASE_DSN: postgres://app:«pw»@db/shop", "SLACK_WEBHOOK_URL: «https://chat.example.com/hooks/abc»",
		"alertWebhook: «https://example.com/in/a1b2c3d4e5f6g7»", "url: https://hooks.slack.com/services/«T000/B000/XXXXXXXXXXXX»",
		"a: https://discord.com/api/webhooks/«1234567890/abcdefghij»",
	} {
		assertMasks(t, knowing(), text)
	}
}

func TestSettingsStay(t *testing.T) {
	for _, text := range []string{
		"TOKEN_URL: auth.example.com/token", "PASSWORD_MIN_LENGTH: '1024'", "TOKEN_TTL: forever", "TOKEN_REFRESH: 1h30m", "PASSWORD_HASH_ALGORITHM: bcrypt",
		"SECRET_NAME: db", "SECRET_KEY_REF: word", "PASSWORD_FILE_ADMIN: pw", "API_KEY_HEADER: X-Key", "TOKEN_STORE: redis", "PASSWORD_USER: app",
		"AWS_ACCESS_KEY_ID_FILE: id", "secretProviderClass: vault", "secretNamespace: kube-system", "secretTarget: web-tls", "passHostHeader: always",
		"COOKIE_DOMAIN: example.com", "SESSION_COOKIE: JSESSIONID", "SORT_KEY: createdAt", "PUBLIC_KEY: a1b2c3d4e5f6g7", "PATH: bin", "PATTERN: a1b2c3d4e5f6g7",
		"token-refresh.sh: renew", "PASSWORD_PROMPT_DE: Ihr Passwort", "TOKEN_HELP: Ask the owner", "DATABASE_DSN: postgres://db/shop", "SENTRY_DSN: $(DSN)",
		"WEBHOOK_URL: https://shop.example.com/api/v1/events", "SLACK_WEBHOOK_URL: https://hooks.slack.com/services/${HOOK}", "SLACK_CHANNEL: alerts",
		"secret.reloader.stakater.com/reload: a1b2c3d4e5f6g7", "secrets-store.csi.k8s.io/used: always", "tokenReviewer: system", "topologyKey: kubernetes.io/hostname",
	} {
		assertMasks(t, knowing(), text)
	}
}

func TestPasswordsOfCommandLines(t *testing.T) {
	for _, line := range []string{
		"mysql -u root -p«pw» shop", `mysqladmin ping -p"«p w»"`, "/usr/bin/redis-cli -h db -a «pw» ping", "curl -s -u user:«pw» https://h", "curl -fsSu 'user:«p w»' h",
		"curl --user=user:«pw» h", "curl -uuser:«pw» h", `sh -c "mysql -p«pw»"`, "redis-cli \\\n    -a «pw»", "sshpass -p «pw» ssh -p 2222 h", "docker login -u u -p «pw» r",
		"rabbitmqctl add_user app «pw»", `["redis-cli","-a","«pw»"]`, "openssl pkcs12 -passout pass:«pw»", "CREATE USER a IDENTIFIED BY '«pw»';",
		"ALTER ROLE a WITH PASSWORD '«pw»';", "curl -H 'X-Auth: Bearer «a1b2c3d4e5f6g7»' h",

		"mysql -p shop", "mysql -P3306 -p$PASSWORD", `mysql -p"$(cat /run/pw)"`, "redis-cli -p 6379 -a $PW", "curl -u user https://h:8443/a", "curl -u $USER:$PW h",
		"docker run -p 80:80 nginx", "mysql shop; mkdir -pv a", "curl h | sort -u a:b", "openssl rsa -passin env:NAME", "ls -a here",
	} {
		assertMasks(t, knowing(), "script: |\n  "+line)
	}
	for _, text := range []string{
		"command: [mysql, -p«pw», shop]", "{command: [redis-cli], args: [-a, «pw», ping]}", "{image: 'curlimages/curl:8', args: [-u, 'user:«pw»', h]}",
		"command: [sh, -c, 'redis-cli -a «pw» ping']", "command: [ls, -a, here]", "command: [redis-cli, -p, '6379', ping]",
	} {
		assertMasks(t, knowing(), text)
	}
}

func TestWellKnownTokensUnderAnyKey(t *testing.T) {
	body := strings.Repeat("aB3", 12)
	for _, prefix := range []string{"ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_", "AIza", "hvs.", "npm_", "eyJ" + body + ".eyJ" + body + "."} {
		assertMasks(t, knowing(), "note: use «"+prefix+body+"» here")
	}
	assertMasks(t, knowing(), "users: admin:«$2y$10$"+strings.Repeat("a", 53)+"»")
	assertMasks(t, knowing(), "names: [sk-learn-model-server-production, ghp_short, risk_live_"+body+"]")
	assert.Equal(t, "got REDACTED.", knowing().Scrubber()("got ghp_"+body+"."))
}

func TestDigestsOfARelease(t *testing.T) {
	digest := strings.Repeat("9f86d081", 8)
	with := func(text string) string { return strings.ReplaceAll(text, "D", digest) }
	for _, text := range []string{"checksum/secret: «D»", "checksum/config: «9f86d081»", "rollme: «D»", "env: [{name: config_hash, value: «9f86d081»}]"} {
		assertMasks(t, knowing("a secret"), with(text))
		assertMasks(t, knowing(), with(unmarked(text)))
	}
	assertMasks(t, knowing(), with("{checksum/config: «D», password: «abc»}"))
	for _, text := range []string{"image: nginx@sha256:D", "digest: sha256:D", "git-commit: D", "version: 9f86d081", "hash: bcrypt"} {
		assertMasks(t, knowing("a secret"), with(text))
	}
	given := knowing("a secret")
	given.AddCredentials(tree{"plugin": digest})
	assertMasks(t, given, with("checksum: D"))

	before, after := shown(knowing("a secret"), with("{checksum/a: D, checksum/b: D}"), with("{checksum/a: D, checksum/b: 123456}"))
	assert.Equal(t, []string{"{checksum/a: REDACTED, checksum/b: --------}", "{checksum/a: REDACTED, checksum/b: ++++++++}"}, []string{before, after})
}

func TestDecryptedValues(t *testing.T) {
	var set secrets.Set
	set.AddDecrypted([]byte("{a: long-enough, b: [abc], c: 3, d: true, e: 5432, f: 918273, g: in-the-clear, h: http}"), []byte("{a: ENC, g: in-the-clear}"))
	assertMasks(t, &set, "{a: x-«long-enough», b: «abc», c: «YWJj», d: 'u=«abc» abc', e: abcd, f: «918273», g: in-the-clear, replicas: 3, on: true, x: 5432, scheme: http}")
	set.AddPublic([]byte("the abc of it"))
	assertMasks(t, &set, "b: abc")

	release := plan.Release{Findings: []plan.Finding{{Message: "It is 918273, not long-enough."}}}
	assert.Equal(t, "It is REDACTED, not REDACTED.", secrets.NewMasker(nil, &set).Release(release, &set).Findings[0].Message)
}

func TestOldValuesOfSecretFields(t *testing.T) {
	for old, current := range map[string]string{
		"a: «old»":                             "a: «new-secret»",
		"a: x://h/«old-one»?b=1":               "a: x://h/«new-secret»?b=2",
		"a: |\n  n = 1\n  w = «old one»\n":     "a: |\n  m = 0\n  n = 2\n  w = «new-secret»\n",
		`a: '{"n":1,"w":"«old»","z":1}'`:       `a: '{"n":2,"w":"«new-secret»","z":2}'`,
		"a: |\n  begin\n  «o\n  ld»\n  end\n":  "a: |\n  begin\n  «new-secret»\n  end\n",
		"{a: «old-secret», b: x-«old-secret»}": "{a: «new-secret»}",

		"a: |\n  n = 1\n  m = 1\n": "a: |\n  n = 2\n  m = 1\n  w = «new-secret»\n",
		"a: run -v":                "a: run -v «new-secret»",
		"a: [-v]":                  "a: [«new-secret», -v]",
		"a: $(WORD)":               "a: «new-secret»",
	} {
		before, after := shown(knowing("new-secret"), unmarked(old), unmarked(current))
		assert.Equal(t, []string{withMarker(old, secrets.Old), withMarker(current, secrets.New)}, []string{before, after})
	}
}

func TestStoredValuesThatWereDecrypted(t *testing.T) {
	var set secrets.Set
	set.AddDecrypted([]byte("word: new-secret"), nil)
	set.AddCredentials(tree{"word": "new-secret", "tag": "b2c3d4e5f6g7h8"})
	set.AddStored(tree{"word": "old-secret", "gone": "z9y8x7w6v5u4t3", "host": "db.example.com", "tag": "a1b2c3d4e5f6g7"})
	const old = "{a: «old-secret», b: «z9y8x7w6v5u4t3», c: db.example.com, d: a1b2c3d4e5f6g7}"
	before, _ := shown(&set, unmarked(old), "")
	assert.Equal(t, withMarker(old, secrets.Old), before)
}
