package forge

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// github is a pull request on github.com or on an Enterprise Server.
type github struct {
	repository string
	number     int
	// head, as OWNER:BRANCH, stands for the number where a job's event has none.
	head string
}

func (github) authorize(header http.Header, token string) {
	header.Set("Authorization", "Bearer "+token)
	header.Set("Accept", "application/vnd.github+json")
	header.Set("X-GitHub-Api-Version", "2022-11-28")
}

func (github) inert(text string) string { return text }

// author asks the REST API, which answers only a person's token, and then GraphQL, which names an app too.
func (github) author(ctx context.Context, c client) (string, error) {
	var user struct{ Login string }
	_, err := c.do(ctx, request{method: http.MethodGet, path: "user"}, &user)
	if !refusedWith(err, http.StatusForbidden) {
		return user.Login, err
	}
	var answer struct {
		Data struct{ Viewer struct{ Login string } }
	}
	query := request{method: http.MethodPost, path: "graphql", body: map[string]string{"query": "{viewer{login}}"}}
	if strings.HasSuffix(c.api.Path, "/v3") {
		query.path = "../graphql"
	}
	if _, err := c.once(ctx, query, &answer); err == nil && answer.Data.Viewer.Login != "" {
		return strings.TrimSuffix(answer.Data.Viewer.Login, "[bot]") + "[bot]", nil
	}
	return "github-actions[bot]", nil
}

func (g github) thread(ctx context.Context, c client) (thread, error) {
	repository := "repos/" + g.repository
	if g.number == 0 {
		var open []struct{ Number int }
		if _, err := c.do(ctx, request{method: http.MethodGet, path: repository + "/pulls", query: url.Values{"head": {g.head}}}, &open); err != nil {
			return thread{}, err
		}
		if len(open) == 0 {
			return thread{}, fmt.Errorf("no pull request from %q is open", g.head)
		}
		g.number = open[0].Number
	}
	return thread{
		client: c, all: fmt.Sprintf("%s/issues/%d/comments", repository, g.number), one: repository + "/issues/comments", update: http.MethodPatch,
	}, nil
}
