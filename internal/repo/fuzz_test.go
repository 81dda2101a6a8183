package repo

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzStandIns(f *testing.F) {
	f.Add("https://me:token@Git.example.com:443/a/b.git/")
	f.Add("git@git.example.com:a/b")
	f.Fuzz(func(t *testing.T, url string) {
		all := standIns{"git.example.com": {URL: "https://mirror.example.com"}}
		if _, rest, found := all.find(url); found {
			require.Equal(t, address(url), "git.example.com"+rest)
			require.NotPanics(t, func() { endOf(url, rest) })
		}
		if !strings.ContainsAny(url, "/ \t\n\f\r") {
			require.Equal(t, "https://git.example.com/a", Redacted("https://"+url+"@git.example.com/a"))
		}
	})
}
