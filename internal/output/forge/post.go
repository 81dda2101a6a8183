package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// ErrReadOnly is returned by Post where the job is not meant to write.
var ErrReadOnly = errors.New("the job runs for a fork or for Dependabot, whose token is read-only")

// Post makes the pages our comments, in their order. Ours are those that the token's own author wrote, and that
// are marked: they are rewritten, and those left over are removed.
func (p *PullRequest) Post(ctx context.Context, pages []string, marked func(body string) bool) error {
	return client{PullRequest: p, sleep: sleep}.post(ctx, pages, marked)
}

func (c client) post(ctx context.Context, pages []string, marked func(string) bool) error {
	switch {
	case c.token == "" && c.untrusted:
		return ErrReadOnly
	case c.token == "":
		return fmt.Errorf("there is no token; %s", c.tokenCure)
	case strings.ContainsFunc(c.token, unicode.IsControl):
		return fmt.Errorf("the token has more than one line; %s", c.tokenCure)
	}
	err := c.postAsTokensAuthor(ctx, pages, marked)
	// Both services hide behind 404 what a token may not see.
	lacksRight := slices.ContainsFunc([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, func(status int) bool { return refusedWith(err, status) })
	switch {
	case c.untrusted && refusedWith(err, http.StatusForbidden):
		return ErrReadOnly
	case lacksRight:
		return fmt.Errorf("%w; check that the pull request is there, and %s", err, c.tokenCure)
	}
	return err
}

func (c client) postAsTokensAuthor(ctx context.Context, pages []string, marked func(string) bool) error {
	assumed, err := c.service.author(ctx, c)
	if err != nil {
		return err
	}
	if assumed == "" {
		return errors.New("the API does not say whose token this is; is this the API's address?")
	}
	t, err := c.service.thread(ctx, c)
	if err != nil {
		return err
	}
	// A new comment shows who we are. If the guess was wrong, our earlier comments are yet to be found.
	author, err := t.replace(ctx, pages, assumed, marked)
	if err == nil && author != assumed {
		_, err = t.replace(ctx, pages, author, marked)
	}
	return err
}

// replace stops at a new comment that is by another author than the assumed one, and returns that author.
func (t thread) replace(ctx context.Context, pages []string, author string, marked func(string) bool) (string, error) {
	ours, err := t.list(ctx, func(c comment) bool { return c.author() == author && marked(c.Body) })
	if err != nil {
		return "", err
	}
	for _, page := range pages {
		var rewritten bool
		text := t.service.inert(page)
		if ours, rewritten, err = t.rewriteFirst(ctx, ours, text); err != nil {
			return "", err
		}
		if rewritten {
			continue
		}
		added, err := t.add(ctx, text, author)
		if actual := cmp.Or(added.author(), author); err != nil || actual != author {
			return actual, err
		}
	}
	for _, leftOver := range ours {
		if err := t.remove(ctx, leftOver); err != nil {
			return "", err
		}
	}
	return author, nil
}

// rewriteFirst gives the text to the first of the comments that is still there, and returns those after it.
func (t thread) rewriteFirst(ctx context.Context, comments []comment, text string) (rest []comment, rewritten bool, err error) {
	for i, c := range comments {
		if err := t.rewrite(ctx, c, text); !refusedWith(err, http.StatusNotFound) {
			return comments[i+1:], true, err
		}
	}
	return nil, false, nil
}
