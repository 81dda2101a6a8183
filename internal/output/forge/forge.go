// Package forge keeps a plan as comments on a pull request of GitHub or a merge request of GitLab.
package forge

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Variables looks up the variables of a job.
type Variables func(name string) string

// PullRequest is where comments go.
type PullRequest struct {
	// Commit is the head that the job is for, if its variables tell.
	Commit string
	// StartsOnBase says that the job's own commit is not the pull request's. FollowsRun says that the job comes after
	// another, which was for Commit.
	StartsOnBase, FollowsRun bool
	// InMergeQueue says that the job is for several pull requests that are about to be merged, so there is none to post to.
	InMergeQueue bool
	// MaxSize is the most bytes that a comment may have.
	MaxSize int
	// Waiting, if it is set, is told of each pause before a request is sent again.
	Waiting func(cause error, pause time.Duration)

	service service
	api     *url.URL
	token   string
	// tokenCure says where a token comes from, and what it needs.
	tokenCure string
	// untrusted says that the job runs for a fork, and so is not meant to write.
	untrusted bool
}

// service is what differs between GitHub and GitLab.
type service interface {
	authorize(header http.Header, token string)
	// author returns the name under which the token writes. It is a guess where the token cannot ask.
	author(ctx context.Context, c client) (string, error)
	thread(ctx context.Context, c client) (thread, error)
	// inert returns the text so that the service takes no command from it.
	inert(text string) string
}

// Find returns the pull request at an address, or with none that of the job. It sends nothing.
func Find(address string, job Variables) (*PullRequest, error) {
	switch {
	case address != "":
		return at(address, job)
	case job("CI_API_V4_URL") != "":
		return ofGitLabJob(job)
	case job("GITHUB_REPOSITORY") != "":
		return ofGitHubJob(job)
	}
	return nil, errors.New("this is no job of GitHub Actions or GitLab CI; name the pull request with --comment=URL")
}

// at does not quote the address, which may hold a token.
func at(address string, job Variables) (*PullRequest, error) {
	if page, err := webAddress(address); err == nil {
		if project, number, found := mergeRequestAt(page.Path); found {
			return onGitLab(page, project, number, job)
		}
		if repository, number, found := pullRequestAt(page.Path); found {
			return onGitHub(page, repository, number, job)
		}
	}
	return nil, errors.New("give an address such as https://HOST/OWNER/REPOSITORY/pull/1 or https://HOST/GROUP/PROJECT/-/merge_requests/1, with no password in it")
}

// IsAddress reports whether the text is the address of a pull request.
func IsAddress(text string) bool {
	_, err := at(text, func(string) string { return "" })
	return err == nil
}

func webAddress(text string) (*url.URL, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Host == "" || address.User != nil {
		return nil, errors.New("is no address, or holds a password")
	}
	if address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("must start with https://")
	}
	return address, nil
}

func sameServer(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// Tokens returns the tokens that a job holds, for either service.
func Tokens(job Variables) []string {
	var tokens []string
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"} {
		if token := job.token(name); token != "" {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

// A token that was pasted into a secret often ends with a line break.
func (job Variables) token(name string) string { return strings.TrimSpace(job(name)) }
