package forge

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

const publicGitHub = "https://api.github.com"

// event is what matters of the payload that started a job.
type event struct {
	PullRequest *struct {
		Number int
		Head   struct {
			SHA  string
			Repo repository
		}
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	WorkflowRun *struct {
		HeadSHA        string     `json:"head_sha"`
		HeadBranch     string     `json:"head_branch"`
		HeadRepository repository `json:"head_repository"`
	} `json:"workflow_run"`
	MergeGroup *struct {
		HeadSHA string `json:"head_sha"`
	} `json:"merge_group"`
}

type repository struct {
	FullName string `json:"full_name"`
}

func ofGitHubJob(job Variables) (*PullRequest, error) {
	var e event
	if path := job("GITHUB_EVENT_PATH"); path != "" {
		text, err := textfile.ReadUpTo(path, 32)
		if err = cmp.Or(err, json.Unmarshal([]byte(text), &e)); err != nil {
			return nil, fmt.Errorf("cannot read the job's event, GITHUB_EVENT_PATH: %w", err)
		}
	}
	g := github{repository: job("GITHUB_REPOSITORY")}
	var commit string
	var untrusted bool
	switch {
	case e.MergeGroup != nil:
		return &PullRequest{Commit: e.MergeGroup.HeadSHA, InMergeQueue: true}, nil
	case e.PullRequest != nil:
		g.number, commit = e.PullRequest.Number, e.PullRequest.Head.SHA
		// GitHub treats Dependabot's branches as forks. Only pull_request_target runs for either with the repository's rights.
		fromFork := !strings.EqualFold(e.PullRequest.Head.Repo.FullName, g.repository) || job("GITHUB_ACTOR") == "dependabot[bot]"
		untrusted = fromFork && job("GITHUB_EVENT_NAME") != "pull_request_target"
	case e.Issue.PullRequest != nil:
		g.number = e.Issue.Number
	case e.WorkflowRun != nil:
		// The event's own list of pull requests is empty for a fork.
		owner, _, _ := strings.Cut(e.WorkflowRun.HeadRepository.FullName, "/")
		g.head, commit = owner+":"+e.WorkflowRun.HeadBranch, e.WorkflowRun.HeadSHA
	default:
		_, _ = fmt.Sscanf(job("GITHUB_REF"), "refs/pull/%d/", &g.number) // Any other ref leaves no number.
	}
	if g.number == 0 && g.head == "" {
		return nil, errors.New("this job is for no pull request; run it on pull_request, or name one with --comment=URL")
	}
	pull, err := g.at(cmp.Or(job("GITHUB_API_URL"), apiOfJobServer(job)), job)
	if err == nil {
		pull.Commit, pull.untrusted = commit, untrusted
		pull.FollowsRun = e.WorkflowRun != nil
		pull.StartsOnBase = pull.FollowsRun || e.Issue.PullRequest != nil || job("GITHUB_EVENT_NAME") == "pull_request_target"
	}
	return pull, err
}

func apiOfJobServer(job Variables) string {
	if server, err := webAddress(job("GITHUB_SERVER_URL")); err == nil {
		return apiOf(server)
	}
	return publicGitHub
}

func apiOf(server *url.URL) string {
	host := strings.ToLower(server.Host)
	switch {
	case host == "github.com" || host == "www.github.com":
		return publicGitHub
	case strings.HasSuffix(host, ".ghe.com"):
		return "https://api." + host
	}
	return server.Scheme + "://" + host + "/api/v3"
}

func pullRequestAt(path string) (repository string, number int, found bool) {
	match := regexp.MustCompile(`^/([\w.-]+/[\w.-]+)/pull/([1-9]\d{0,8})(/|$)`).FindStringSubmatch(path)
	if match == nil {
		return "", 0, false
	}
	number, _ = strconv.Atoi(match[2])
	return match[1], number, true
}

func onGitHub(page *url.URL, repository string, number int, job Variables) (*PullRequest, error) {
	api, g := apiOf(page), github{repository: repository, number: number}
	if server, err := webAddress(job("GITHUB_SERVER_URL")); err == nil && sameServer(server, page) {
		if own, err := ofGitHubJob(job); err == nil && own.service == g {
			return own, nil
		}
		api = cmp.Or(job("GITHUB_API_URL"), api)
	}
	return g.at(api, job)
}

func (g github) at(api string, job Variables) (*PullRequest, error) {
	address, err := webAddress(strings.TrimSuffix(api, "/"))
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL %w", err)
	}
	return &PullRequest{
		MaxSize: 65536, service: g, api: address, token: cmp.Or(job.token("GITHUB_TOKEN"), job.token("GH_TOKEN")),
		tokenCure: "set GITHUB_TOKEN or GH_TOKEN to a token that has `pull-requests: write`",
	}, nil
}
