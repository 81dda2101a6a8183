package run

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// commit is the releases of one, or why they cannot be listed.
type commit struct {
	releases []listed
	broken   error
}

// afterCommits plans releases against the last of these commits.
func afterCommits(t *testing.T, commits []commit, releases ...listed) []Result {
	workIn(t)
	var lists []source.List
	for _, c := range commits {
		list := listOf(t, c.releases...)
		if c.broken != nil {
			list.Broken = map[string]error{"": c.broken}
		}
		lists = append(lists, list)
		for _, args := range []string{"init", "add --all", "-c user.name=test -c user.email=test@example.com commit --allow-empty --message next"} {
			out, err := exec.Command("git", strings.Fields(args)...).CombinedOutput()
			require.NoError(t, err, "%s", out)
		}
	}
	head := listOf(t, releases...)
	read := func(base *checkout.Base, err error) (source.Batch, source.Tools, error) {
		if base == nil {
			return source.Batch{}, source.Tools{}, err
		}
		old := lists[len(lists)-1]
		lists = lists[:len(lists)-1]
		for i := range old.Units {
			old.Units[i].Input.Origin.Base = base
		}
		return source.Batch{Head: head, Base: &old}, planner(&checkout.Guard{Base: base}).tools, err
	}
	batch, tools, err := read(checkout.Open(t.Context(), ".", "HEAD", filepath.Join(t.TempDir(), "base")))
	require.NoError(t, err)
	earlier := func(ctx context.Context, later *checkout.Base) (source.Batch, source.Tools, error) {
		return read(later.Earlier(ctx, filepath.Join(t.TempDir(), "base")))
	}
	results, err := New(tools).Batch(t.Context(), batch, BatchOptions{Concurrency: 1, Earlier: earlier})
	require.NoError(t, err)
	return results
}

func TestWhatStandsInForABase(t *testing.T) {
	web, edited := listed{name: "web", template: configMap("web", "1")}, listed{name: "web", template: configMap("web", "2")}
	db := listed{name: "db", template: configMap("db", "1")}
	of := func(releases ...listed) commit { return commit{releases: releases} }
	good, bad := of(web), of(listed{name: "web", template: broken})
	badList := commit{broken: blame.OnFiles(errors.New("line 3 is no YAML"))}
	far := func(u *source.Unit) { u.Input.Source.Chart = "nowhere/far" }
	withoutRenderer := func(u *source.Unit) { u.Input.Options.PostRenderer = "missing" }
	for name, c := range map[string]struct {
		commits []commit
		head    listed
		want    []string
		says    string
	}{
		"the last commit that renders": {[]commit{of(edited), good, bad, bad}, edited, []string{"web: upgrade changed change=web !not-checked"}, "no luck"},
		"a revert":                     {[]commit{good, bad}, web, []string{"web: upgrade unchanged skipped !not-checked"}, "no luck"},
		"an uninstall":                 {[]commit{good, bad}, listed{name: "web", absent: true}, []string{"web: uninstall changed remove=web !not-checked"}, "no luck"},
		"broken since it was added":    {[]commit{of(), bad}, web, []string{"web: install changed add=web !not-checked"}, "taken as new"},
		"broken since history starts":  {[]commit{bad}, web, []string{"web: install changed add=web !not-checked"}, "taken as new"},
		"broken for too long":          {append([]commit{good}, slices.Repeat([]commit{bad}, maxCommitsBack+1)...), web, []string{"web: upgrade error"}, "none of the 20"},
		"a list that hid a release": {
			[]commit{of(web, db), badList, badList}, edited,
			[]string{"web: upgrade changed change=web !not-checked", "db: compare changed orphan=db !orphan !not-checked"}, "line 3 is no YAML",
		},
		"a list that cannot be read":     {[]commit{good, {broken: errors.New("no key")}}, web, []string{"web: upgrade error"}, "no key"},
		"a chart that cannot be had":     {[]commit{good, of(listed{name: "web", edit: far})}, web, []string{"web: upgrade error"}, "nowhere"},
		"the same for one that has left": {[]commit{of(web, listed{name: "db", edit: far})}, web, []string{"web: upgrade unchanged skipped", "db: upgrade error"}, "nowhere"},
		"the same further back":          {[]commit{good, of(listed{name: "web", edit: far}), bad}, web, []string{"web: upgrade error"}, "nowhere"},
		"a post-renderer that the job lacks": {
			[]commit{good, of(listed{name: "web", template: web.template, edit: withoutRenderer})}, web, []string{"web: upgrade error"}, "missing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			said := ""
			for _, result := range afterCommits(t, c.commits, c.head) {
				got, said = append(got, summary(result)), said+result.Release.Error
				for _, finding := range result.Release.Findings {
					said += finding.Message
				}
			}
			assert.Equal(t, c.want, got, said)
			assert.Contains(t, said, c.says)
		})
	}
}
