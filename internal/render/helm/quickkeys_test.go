package helm

import (
	"crypto/tls"
	"strings"
	"testing"
	"text/template"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAThrowawayRenderMakesNoRSAKey(t *testing.T) {
	for _, call := range []string{
		`genPrivateKey "rsa"`, `(genCA "ca" 1).Key`, `(genSelfSignedCert "a" nil nil 1).Key`, `(genSignedCert "a" nil nil 1 (genCA "ca" 1)).Key`,
		`bcrypt "a"`, `htpasswd "a" "b"`,
	} {
		render := func() string {
			var text strings.Builder
			parsed := template.Must(template.New("").Funcs(Request{Throwaway: true}.Functions()).Parse("{{" + call + "}}"))
			require.NoError(t, parsed.Execute(&text, nil))
			return text.String()
		}
		assert.NotEqual(t, render(), render(), call)
		assert.NotRegexp(t, `BEGIN RSA|\$2a\$`, render(), call)
	}
}

func TestTheCertificatesOfARenderShareOneRSAKey(t *testing.T) {
	const calls = `{{ $ca := genCA "ca" 1 }}{{ $leaf := genSignedCert "a" nil nil 1 $ca }}{{ $ca.Key }}|{{ $leaf.Key }}|{{ $leaf.Cert }}`
	render := func() []string {
		var text strings.Builder
		require.NoError(t, template.Must(template.New("").Funcs(Request{}.Functions()).Parse(calls)).Execute(&text, nil))
		return strings.Split(text.String(), "|")
	}
	first, second := render(), render()
	assert.Contains(t, first[0], "BEGIN RSA PRIVATE KEY")
	assert.Equal(t, first[0], first[1])
	assert.NotEqual(t, first[0], second[0])
	_, err := tls.X509KeyPair([]byte(first[2]), []byte(first[1]))
	assert.NoError(t, err)
}
