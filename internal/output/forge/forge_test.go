package forge

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAddresses(t *testing.T) {
	job := variables("GITHUB_SERVER_URL=https://code.example", "GITHUB_API_URL=https://api.code.example", "CI_API_V4_URL=https://lab.example/git/api/v4")
	for address, want := range map[string]struct {
		api     string
		service service
	}{
		"https://github.com/a/b/pull/3":                    {"https://api.github.com", github{repository: "a/b", number: 3}},
		"https://acme.ghe.com/a/b.c/pull/3/files#diff":     {"https://api.acme.ghe.com", github{repository: "a/b.c", number: 3}},
		"https://git.example:8443/a/b/pull/3/":             {"https://git.example:8443/api/v3", github{repository: "a/b", number: 3}},
		"https://code.example/a/b/pull/3":                  {"https://api.code.example", github{repository: "a/b", number: 3}},
		"https://gitlab.com/a/b/c/-/merge_requests/3?x=1":  {"https://gitlab.com/api/v4", gitlab{"a/b/c", "3"}},
		"https://lab.example/git/a/b/-/merge_requests/3/x": {"https://lab.example/git/api/v4", gitlab{"a/b", "3"}},
	} {
		pull, err := Find(address, job)
		require.NoError(t, err, address)
		assert.Equal(t, want.api, pull.api.String())
		assert.Equal(t, want.service, pull.service)
	}
	for _, address := range []string{"7", "https://git.example/a/b", "https://git.example/a/b/pull/0", "ftp://git.example/a/b/pull/1", "https://u:hunter2@git.example/a/b/pull/1"} {
		_, err := Find(address, job)
		require.ErrorContains(t, err, "give an address such as", address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestGitHubJobs(t *testing.T) {
	const own = `{"pull_request": {"number": 7, "head": {"sha": "abc", "repo": {"full_name": "acme/shop"}}}}`
	const fork = `{"pull_request": {"number": 7, "head": {"sha": "abc", "repo": {"full_name": "stranger/shop"}}}}`
	seven := github{repository: "acme/shop", number: 7}
	for name, test := range map[string]struct {
		event, variable, commit string
		service                 service
		untrusted               bool
	}{
		"a branch":            {own, "", "abc", seven, false},
		"a fork":              {fork, "", "abc", seven, true},
		"Dependabot":          {own, "GITHUB_ACTOR=dependabot[bot]", "abc", seven, true},
		"pull_request_target": {fork, "GITHUB_EVENT_NAME=pull_request_target", "abc", seven, false},
		"a comment":           {`{"issue": {"number": 7, "pull_request": {}}}`, "", "", seven, false},
		"only a ref":          {`{}`, "GITHUB_REF=refs/pull/7/merge", "", seven, false},
		"a push":              {`{}`, "GITHUB_REF=refs/heads/main", "", nil, false},
		"an issue":            {`{"issue": {"number": 7}}`, "", "", nil, false},
		"workflow_run": {
			`{"workflow_run": {"head_sha": "abc", "head_branch": "patch", "head_repository": {"full_name": "stranger/shop"}}}`, "", "abc",
			github{repository: "acme/shop", head: "stranger:patch"}, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "event.json")
			require.NoError(t, os.WriteFile(path, []byte(test.event), 0o600))
			pull, err := Find("", variables("GITHUB_REPOSITORY=acme/shop", "GITHUB_EVENT_PATH="+path, "GITLAB_TOKEN=of-another", test.variable))
			if test.service == nil {
				require.ErrorContains(t, err, "for no pull request")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, []any{test.service, test.commit, test.untrusted, publicGitHub, ""}, []any{pull.service, pull.Commit, pull.untrusted, pull.api.String(), pull.token})
		})
	}
}

func TestGitLabJobs(t *testing.T) {
	job := []string{"CI_API_V4_URL=https://lab.example/api/v4", "CI_PROJECT_ID=9", "CI_COMMIT_SHA=merged", "GITHUB_TOKEN=of-another"}
	_, err := Find("", variables(job...))
	require.ErrorContains(t, err, "merge_request_event")
	pull, err := Find("", variables(append(job, "CI_MERGE_REQUEST_PROJECT_ID=42", "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=abc")...))
	require.NoError(t, err)
	assert.Equal(t, []any{gitlab{"42", "7"}, "abc", ""}, []any{pull.service, pull.Commit, pull.token})
	_, err = Find("", variables())
	require.ErrorContains(t, err, "--comment=URL")
}
