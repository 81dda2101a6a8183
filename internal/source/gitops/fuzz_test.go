package gitops

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSOPS(f *testing.F) {
	f.Add("a: ENC[AES256_GCM,data:b,type:str]\nc: ['ENC[AES256_GCM,data:d,type:int]']\nsops: {mac: e, version: 3.9.0}")
	f.Fuzz(func(t *testing.T, text string) {
		plain := new(SOPS).Text(text)
		require.Equal(t, plain, new(SOPS).Text(text))
		require.Equal(t, strings.Contains(text, encryptedPrefix), plain != text)
	})
}
