package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	requestTimeout = 30 * time.Second
	// A page is a hundred comments.
	maxAnswerSize = 256 << 20
)

// client sends the requests of one pull request to its API, and to no other server.
type client struct {
	*PullRequest
	sleep func(context.Context, time.Duration) error
}

type request struct {
	method, path string
	query        url.Values
	body         any
}

// refusal is an answer whose status is no success.
type refusal struct {
	status  int
	header  http.Header
	message string
	request string
	// foreign says that the answer is not the API's, but a page of something that stands before it.
	foreign bool
}

func (r *refusal) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %d %s: %s", r.request, r.status, http.StatusText(r.status), r.message), ": ")
}

// refusedWith does not count a rate limit, which GitHub tells with 403 too, nor the answer of a proxy.
func refusedWith(err error, status int) bool {
	r, refused := errors.AsType[*refusal](err)
	return refused && r.status == status && !r.rateLimited() && !r.foreign
}

// do sends a request that does no harm if it arrives twice, until it succeeds or is not worth another try.
func (c client) do(ctx context.Context, r request, answer any) (header http.Header, err error) {
	err = c.retry(ctx, func() error {
		header, err = c.once(ctx, r, answer)
		return err
	})
	return header, err
}

func (c client) once(ctx context.Context, r request, answer any) (http.Header, error) {
	sent, err := c.prepare(ctx, r)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: requestTimeout, CheckRedirect: staysOnServer}).Do(sent)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	if err != nil {
		return nil, &url.Error{Op: r.method, URL: sent.URL.String(), Err: err}
	}
	name := r.method + " " + sent.URL.String()
	if response.StatusCode >= http.StatusMultipleChoices {
		foreign := len(data) > 0 && !json.Valid(data)
		return nil, &refusal{status: response.StatusCode, header: response.Header, message: c.messageIn(data), request: name, foreign: foreign}
	}
	if !decodes(response.StatusCode, data, answer) {
		return nil, fmt.Errorf("%s: the answer is not the API's JSON; is this the API's address?", name)
	}
	return response.Header, nil
}

// decodes reports whether a success is the API's. A proxy may answer any request with 200 and a page of its own.
func decodes(status int, data []byte, answer any) bool {
	if answer == nil {
		// GitLab may answer a deletion with what it has deleted.
		return status == http.StatusNoContent || decodes(status, data, new(comment))
	}
	if string(bytes.TrimSpace(data)) == "null" || json.Unmarshal(data, answer) != nil {
		return false
	}
	written, isComment := answer.(*comment)
	return !isComment || written.ID != 0
}

func (c client) prepare(ctx context.Context, r request) (*http.Request, error) {
	var body bytes.Buffer
	if r.body != nil {
		if err := json.NewEncoder(&body).Encode(r.body); err != nil {
			return nil, err
		}
	}
	address := c.api.JoinPath(r.path)
	address.RawQuery = r.query.Encode()
	prepared, err := http.NewRequestWithContext(ctx, r.method, address.String(), &body)
	if err != nil {
		return nil, err
	}
	prepared.Header.Set("User-Agent", "helm-diff2")
	prepared.Header.Set("Content-Type", "application/json")
	c.service.authorize(prepared.Header, c.token)
	return prepared, nil
}

// staysOnServer follows a repository that has moved. Go would take GitLab's token along to any server,
// and turn a write that gets 301 or 302 into a read, which then passes for a success.
func staysOnServer(next *http.Request, earlier []*http.Request) error {
	const most = 5
	if first := earlier[0]; !sameServer(next.URL, first.URL) || next.Method != first.Method || len(earlier) > most {
		return http.ErrUseLastResponse
	}
	return nil
}

// messageIn returns the API's own words. A proxy's page of HTML has none.
func (c client) messageIn(data []byte) string {
	const longest = 300
	var answer struct{ Message, Error, Errors any }
	if json.Unmarshal(data, &answer) != nil {
		return ""
	}
	message := cmp.Or(textOf(answer.Message), textOf(answer.Error))
	// GitHub gives the reason of a 422 there, as a text or as an object.
	reasons, _ := answer.Errors.([]any)
	for _, reason := range reasons {
		if object, isObject := reason.(map[string]any); isObject {
			reason = object["message"]
		}
		message = strings.TrimSuffix(message+": "+textOf(reason), ": ")
	}
	message = strings.ReplaceAll(message, c.token, "REDACTED")
	return strings.ToValidUTF8(message[:min(len(message), longest)], "")
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}
