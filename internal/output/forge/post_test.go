package forge

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/output/forge/forgetest"
)

func variables(pairs ...string) Variables {
	return func(name string) string {
		for _, pair := range slices.Backward(pairs) {
			if value, found := strings.CutPrefix(pair, name+"="); found {
				return value
			}
		}
		return ""
	}
}

// poster posts to a server, and notes the pauses that it does not take.
type poster struct {
	*forgetest.Server
	pull   *PullRequest
	pauses []time.Duration
}

func newPoster(t *testing.T, server *forgetest.Server) *poster {
	pull, err := Find(server.URL, variables("GH_TOKEN="+forgetest.Token+"\n", "GITLAB_TOKEN="+forgetest.Token))
	require.NoError(t, err)
	return &poster{Server: server, pull: pull}
}

func (p *poster) post(pages ...string) error {
	p.Writes, p.pauses = nil, nil
	c := client{PullRequest: p.pull, sleep: func(_ context.Context, pause time.Duration) error {
		p.pauses = append(p.pauses, pause)
		return nil
	}}
	return c.post(context.Background(), pages, func(body string) bool { return strings.HasPrefix(body, "plan") })
}

func onBoth(t *testing.T, test func(*testing.T, *poster)) {
	t.Run("GitHub", func(t *testing.T) { test(t, newPoster(t, forgetest.GitHub(t))) })
	t.Run("GitLab", func(t *testing.T) { test(t, newPoster(t, forgetest.GitLab(t))) })
}

func TestOnlyOurOwnCommentsAreKeptUpToDate(t *testing.T) {
	onBoth(t, func(t *testing.T, p *poster) {
		chatter := func() {
			for range 130 {
				p.Add("reviewer", "thanks")
			}
		}
		p.Add("stranger", "plan of a stranger")
		p.Add("other[bot]", "plan of an app")
		p.Add(p.Author, "coverage")
		chatter()
		require.NoError(t, p.post("plan 1\n"))
		chatter()
		require.NoError(t, p.post("plan 1\n"))
		assert.Empty(t, p.Writes)
		require.NoError(t, p.post("plan 2a", "plan 2b", "plan 2c"))
		assert.Equal(t, []string{"coverage", "plan 2a", "plan 2b", "plan 2c"}, p.By(p.Author))
		require.NoError(t, p.post("plan 3"))
		assert.Equal(t, []string{"coverage", "plan 3"}, p.By(p.Author))
		assert.NotContains(t, p.Writes, http.MethodPost)
		assert.Equal(t, []string{"plan of a stranger", "plan of an app"}, append(p.By("stranger"), p.By("other[bot]")...))
	})
}

func TestEachKindOfGitHubTokenFindsItsComment(t *testing.T) {
	for _, author := range []string{"github-actions[bot]", "deployer[bot]", "person"} {
		for _, noGraphQL := range []bool{false, true} {
			p := newPoster(t, forgetest.GitHub(t))
			p.Author, p.NoGraphQL = author, noGraphQL
			p.Add("other[bot]", "plan of an app")
			p.Add(author, "plan 1")
			require.NoError(t, p.post("plan 2"))
			assert.Equal(t, []forgetest.Comment{{ID: 1, Author: "other[bot]", Body: "plan of an app"}, {ID: 2, Author: author, Body: "plan 2"}}, p.Comments)
			assert.Equal(t, noGraphQL && author == "deployer[bot]", slices.Contains(p.Writes, http.MethodPost), author)
		}
	}
}

func TestRetries(t *testing.T) {
	const second = time.Second
	limit := func(prefix, reset string) map[string]string {
		return map[string]string{"Date": "Thu, 01 Jan 1970 00:10:00 GMT", prefix + "Remaining": "0", prefix + "Reset": reset}
	}
	for name, test := range map[string]struct {
		fault   forgetest.Fault
		times   int
		pauses  []time.Duration
		failure string
	}{
		"a fault that passes":  {forgetest.Fault{Method: "GET", Status: 502}, 2, []time.Duration{second, 2 * second}, ""},
		"a fault that stays":   {forgetest.Fault{Method: "POST", Status: 503}, 9, []time.Duration{second, 2 * second, 4 * second}, "503 Service Unavailable (tried 4 times)"},
		"a lost answer":        {forgetest.Fault{Method: "POST", Status: 504, Done: true}, 1, []time.Duration{second}, ""},
		"Retry-After":          {forgetest.Fault{Method: "POST", Status: 429, Header: map[string]string{"Retry-After": "17"}}, 1, []time.Duration{17 * second}, ""},
		"GitHub's limit":       {forgetest.Fault{Method: "GET", Status: 403, Header: limit("X-RateLimit-", "640")}, 1, []time.Duration{40 * second}, ""},
		"GitLab's limit":       {forgetest.Fault{Method: "GET", Status: 429, Header: limit("RateLimit-", "630")}, 1, []time.Duration{30 * second}, ""},
		"a limit with no time": {forgetest.Fault{Method: "POST", Status: 403, Message: "A secondary rate limit."}, 2, []time.Duration{time.Minute, 2 * time.Minute}, ""},
		"a long limit":         {forgetest.Fault{Method: "GET", Status: 403, Header: limit("X-RateLimit-", "3600")}, 1, nil, "asks to wait for 50m0s"},
		"no right":             {forgetest.Fault{Method: "POST", Status: 403}, 1, nil, "_TOKEN to a token that has"},
		"a refused text":       {forgetest.Fault{Method: "POST", Status: 422, Message: "Too odd"}, 1, nil, "Too odd"},
		"too many comments":    {forgetest.Fault{Method: "POST", Status: 422, Body: `{"message": "Failed", "errors": [{"message": "was submitted too quickly"}]}`}, 1, []time.Duration{time.Minute}, ""},
		"a write made a read":  {forgetest.Fault{Method: "POST", Status: 301, Header: map[string]string{"Location": "?moved"}}, 1, nil, "301"},
		"a moved repository":   {forgetest.Fault{Method: "POST", Status: 307, Header: map[string]string{"Location": "?moved"}}, 1, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(t *testing.T, p *poster) {
				p.Faults = slices.Repeat([]forgetest.Fault{test.fault}, test.times)
				err := p.post("plan")
				assert.Equal(t, test.pauses, p.pauses)
				if test.failure != "" {
					assert.ErrorContains(t, err, test.failure)
					return
				}
				require.NoError(t, err)
				assert.Equal(t, []string{"plan"}, p.By(p.Author))
			})
		})
	}
}

func TestAnAnswerOfAProxyIsNoSuccess(t *testing.T) {
	const page = "<html>Sign in</html>"
	for _, fault := range []forgetest.Fault{
		{Method: "PATCH", Status: 200, Body: page}, {Method: "PATCH", Status: 200, Body: `{"login": "needed"}`}, {Method: "PATCH", Status: 404, Body: page},
		{Method: "DELETE", Status: 200, Body: page}, {Method: "DELETE", Status: 404, Body: page}, {Method: "POST", Status: 200, Body: "{}"},
		{Method: "PATCH", Status: 403, Body: page}, {Method: "GET", Status: 200, Body: "null"},
	} {
		p := newPoster(t, forgetest.GitHub(t))
		p.Author, p.pull.untrusted = "person", true
		if fault.Method != http.MethodPost {
			require.NoError(t, p.post("plan a", "plan b"))
		}
		p.Faults = []forgetest.Fault{fault}
		err := p.post("plan c")
		require.Error(t, err, fault)
		assert.NotErrorIs(t, err, ErrReadOnly, fault)
	}
}

func TestCommentsThatAreDeletedMeanwhile(t *testing.T) {
	p := newPoster(t, forgetest.GitHub(t))
	require.NoError(t, p.post("plan a", "plan b"))
	p.Faults = []forgetest.Fault{{Method: "DELETE", Status: 404, Done: true}}
	require.NoError(t, p.post("plan c"))
	p.Faults = []forgetest.Fault{{Method: "PATCH", Status: 404}}
	require.NoError(t, p.post("plan d"))
	assert.Equal(t, []string{http.MethodPost}, p.Writes)
}

func TestTheTokenGoesToNoOtherServerAndIntoNoMessage(t *testing.T) {
	onBoth(t, func(t *testing.T, p *poster) {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was asked") }))
		defer other.Close()
		p.Faults = []forgetest.Fault{{Method: "GET", Status: 307, Header: map[string]string{"Location": other.URL}}}
		require.ErrorContains(t, p.post("plan"), "307")
		p.pull.token = "expired-token"
		require.ErrorContains(t, p.post("plan"), "Bad credentials: REDACTED")
		p.pull.token = ""
		require.ErrorContains(t, p.post("plan"), "there is no token")
	})
}

func TestOnlyAForksJobMayBeReadOnly(t *testing.T) {
	p := newPoster(t, forgetest.GitHub(t))
	p.ReadOnly = true
	require.ErrorContains(t, p.post("plan"), "pull-requests: write")
	p.pull.untrusted = true
	require.ErrorIs(t, p.post("plan"), ErrReadOnly)
	p.Faults = slices.Repeat([]forgetest.Fault{{Method: "POST", Status: 403, Message: "API rate limit exceeded"}}, mostTries)
	require.ErrorContains(t, p.post("plan"), "rate limit")
}

func TestGitLabTakesNoCommandFromAPlan(t *testing.T) {
	p := newPoster(t, forgetest.GitLab(t))
	require.NoError(t, p.post("plan\n/merge\n\r/approve"))
	assert.Equal(t, []string{"plan\n /merge\n /approve"}, p.By(p.Author))
}
