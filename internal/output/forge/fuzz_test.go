package forge

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzAddress sees to it that the token goes to no other server than the one that is named.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"https://github.com/a/b/pull/7/files", "http://git.example.com:8080/a/b/-/merge_requests/7#x", "https://u:p@a.ghe.com/a/b/pull/1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		pull, err := Find(address, func(string) string { return "" })
		if err != nil {
			return
		}
		page, err := url.Parse(strings.TrimSpace(address))
		require.NoError(t, err)
		host := strings.ToLower(page.Host)
		require.Contains(t, []string{host, "api." + strings.TrimPrefix(host, "www."), "api." + host}, strings.ToLower(pull.api.Host))
		require.Nil(t, pull.api.User)
	})
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"pull_request": {"number": 7, "head": {"sha": "abc", "repo": {"full_name": "a/b"}}}}`)
	f.Add(`{"issue": {"number": 7, "pull_request": {}}, "workflow_run": {"head_branch": "x", "head_repository": null}}`)
	path := filepath.Join(f.TempDir(), "event.json")
	job := map[string]string{"GITHUB_REPOSITORY": "a/b", "GITHUB_EVENT_PATH": path}
	f.Fuzz(func(t *testing.T, event string) {
		require.NoError(t, os.WriteFile(path, []byte(event), 0o600))
		if pull, err := Find("", func(name string) string { return job[name] }); err == nil {
			require.Equal(t, publicGitHub, pull.api.String())
		}
	})
}

// FuzzInert looks for a line that GitLab would take for a quick action.
func FuzzInert(f *testing.F) {
	f.Add("a\n/close\r\n\r/merge")
	f.Fuzz(func(t *testing.T, text string) {
		require.NotRegexp(t, "[\r\n]/", gitlab{}.inert(text))
	})
}
