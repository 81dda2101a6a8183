package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// gitlab is a merge request. Its project is a number or a path.
type gitlab struct{ project, number string }

func (gitlab) authorize(header http.Header, token string) { header.Set("Private-Token", token) }

// inert indents each line that starts with a slash: GitLab runs a note's /approve or /merge as its author.
func (gitlab) inert(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n/", "\n /")
}

func (gitlab) author(ctx context.Context, c client) (string, error) {
	var user struct{ Username string }
	_, err := c.do(ctx, request{method: http.MethodGet, path: "user"}, &user)
	return user.Username, err
}

func (g gitlab) thread(_ context.Context, c client) (thread, error) {
	notes := "projects/" + url.PathEscape(g.project) + "/merge_requests/" + url.PathEscape(g.number) + "/notes"
	return thread{client: c, all: notes, one: notes, update: http.MethodPut}, nil
}

func ofGitLabJob(job Variables) (*PullRequest, error) {
	// The pipeline of a fork runs in another project than the merge request's.
	g := gitlab{project: cmp.Or(job("CI_MERGE_REQUEST_PROJECT_ID"), job("CI_PROJECT_ID")), number: job("CI_MERGE_REQUEST_IID")}
	if g.project == "" || g.number == "" {
		return nil, errors.New(`this job is for no merge request; give it the rule if: $CI_PIPELINE_SOURCE == "merge_request_event", or name one with --comment=URL`)
	}
	pull, err := g.at(job("CI_API_V4_URL"), job)
	if err == nil {
		// In a pipeline of merged results, the job's own commit is in no branch.
		pull.Commit = cmp.Or(job("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), job("CI_COMMIT_SHA"))
	}
	return pull, err
}

func mergeRequestAt(path string) (project, number string, found bool) {
	match := regexp.MustCompile(`^/(.+?)/(?:-/)?merge_requests/([1-9]\d*)(/|$)`).FindStringSubmatch(path)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

func onGitLab(page *url.URL, project, number string, job Variables) (*PullRequest, error) {
	api := page.Scheme + "://" + page.Host + "/api/v4"
	// A GitLab may be served under a path, which only its own variable tells from a group.
	if own, err := webAddress(job("CI_API_V4_URL")); err == nil && sameServer(own, page) {
		root, _, _ := strings.Cut(own.Path, "/api/v4")
		if rest, below := strings.CutPrefix("/"+project, root+"/"); below {
			api, project = own.String(), rest
		}
	}
	return gitlab{project: project, number: number}.at(api, job)
}

func (g gitlab) at(api string, job Variables) (*PullRequest, error) {
	address, err := webAddress(api)
	if err != nil {
		return nil, fmt.Errorf("CI_API_V4_URL %w", err)
	}
	// A note holds a million characters. The rest is room for what inert adds.
	return &PullRequest{
		MaxSize: 600_000, service: g, api: address, token: job.token("GITLAB_TOKEN"),
		tokenCure: "set GITLAB_TOKEN to a token that has the api scope and the Reporter role; CI_JOB_TOKEN cannot comment",
	}, nil
}
