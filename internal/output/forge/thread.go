package forge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// thread is the comments of one pull request. Both APIs list and add them at one path, and have each under another.
type thread struct {
	client
	all, one string
	// update is the method that rewrites a comment.
	update string
}

// comment has the fields of GitHub's comments and of GitLab's notes.
type comment struct {
	ID     int64
	Body   string
	User   struct{ Login string }
	Author struct{ Username string }
}

func (c comment) author() string { return cmp.Or(c.User.Login, c.Author.Username) }

// says overlooks the white space at the end, which GitLab drops.
func (c comment) says(text string) bool { return strings.TrimSpace(c.Body) == strings.TrimSpace(text) }

// list returns the comments that pass the test, oldest first. It counts the pages itself, as a link may lead to another server.
func (t thread) list(ctx context.Context, test func(comment) bool) ([]comment, error) {
	const mostPages = 500
	found := map[int64]comment{}
	for page := 1; page <= mostPages; page++ {
		var comments []comment
		query := url.Values{"per_page": {"100"}, "page": {strconv.Itoa(page)}}
		header, err := t.do(ctx, request{method: http.MethodGet, path: t.all, query: query}, &comments)
		if err != nil {
			return nil, err
		}
		// A comment that is added meanwhile pushes another onto two pages.
		for _, c := range comments {
			if test(c) {
				found[c.ID] = c
			}
		}
		if !strings.Contains(strings.Join(header.Values("Link"), ","), `rel="next"`) && header.Get("X-Next-Page") == "" {
			return slices.SortedFunc(maps.Values(found), func(a, b comment) int { return cmp.Compare(a.ID, b.ID) }), nil
		}
	}
	return nil, fmt.Errorf("the pull request has more than %d pages of comments", mostPages)
}

// add looks before it tries again, as a request that has failed may still have made its comment.
func (t thread) add(ctx context.Context, text, author string) (added comment, err error) {
	inDoubt := false
	err = t.retry(ctx, func() error {
		if inDoubt {
			made, err := t.list(ctx, func(c comment) bool { return c.author() == author && c.says(text) })
			if len(made) > 0 {
				added = made[len(made)-1]
			}
			if len(made) > 0 || err != nil {
				return err
			}
		}
		inDoubt = true
		_, err := t.once(ctx, request{method: http.MethodPost, path: t.all, body: map[string]string{"body": text}}, &added)
		return err
	})
	return added, err
}

func (t thread) rewrite(ctx context.Context, c comment, text string) error {
	if c.says(text) {
		return nil
	}
	_, err := t.do(ctx, request{method: t.update, path: t.pathOf(c), body: map[string]string{"body": text}}, new(comment))
	return err
}

func (t thread) remove(ctx context.Context, c comment) error {
	if _, err := t.do(ctx, request{method: http.MethodDelete, path: t.pathOf(c)}, nil); !refusedWith(err, http.StatusNotFound) {
		return err
	}
	return nil
}

func (t thread) pathOf(c comment) string { return t.one + "/" + strconv.FormatInt(c.ID, 10) }
