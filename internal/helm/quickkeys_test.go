package helm

import (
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
