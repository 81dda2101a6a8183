package helmfile

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

func TestWhatPlaceholdersStandFor(t *testing.T) {
	encrypted := func(kind string) string {
		return "a: ENC[AES256_GCM,data:YQ==,type:" + kind + "]\r\nsops: {mac: m}\r\n"
	}
	ofRelease, ofEnvironment := &offline{}, &offline{Listing: true}
	for name, c := range map[string]struct {
		job    *offline
		stored string
		want   bool
	}{
		"a text":                    {ofEnvironment, encrypted("str"), true},
		"a release's boolean":       {ofRelease, encrypted("bool"), true},
		"an environment's boolean":  {ofEnvironment, encrypted("bool"), false},
		"a plan against a cluster":  {nil, encrypted("str"), false},
		"a file that is not SOPS's": {ofRelease, "a: b", false},
		"a file with no keys":       {ofRelease, `{"data": "ENC[AES256_GCM,data:YQ==,type:str]", "sops": {"mac": "m"}}`, false},
	} {
		text, canStandIn := c.job.withPlaceholders(c.stored)
		if assert.Equal(t, c.want, canStandIn, name); canStandIn {
			assert.NotContains(t, text, "ENC[", name)
		}
	}
}

// A template may go by an environment's secret, and show nothing of it.
func TestAnEnvironmentsCiphertextIsAnInput(t *testing.T) {
	digest := func(value string) string {
		return release{}.digest(state{Values: map[string]any{"a": value}}, &checkout.Base{})
	}
	assert.NotEqual(t, digest("sops-000000000000"), digest("sops-000000000001"))
	assert.Equal(t, digest("plain"), digest("other"))
}
