package forge

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	mostTries = 4
	// A job is better told of a longer limit than kept waiting.
	longestPause = 5 * time.Minute
)

func (c client) retry(ctx context.Context, try func() error) error {
	for tries := 1; ; tries++ {
		err := try()
		pause, passing := pauseAfter(err, tries)
		switch {
		case !passing || ctx.Err() != nil:
			return err
		case tries == mostTries:
			return fmt.Errorf("%w (tried %d times)", err, tries)
		case pause > longestPause:
			return fmt.Errorf("%w; the API asks to wait for %s, so run the job again then", err, pause.Round(time.Second))
		}
		if c.Waiting != nil {
			c.Waiting(err, pause)
		}
		if err := c.sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// pauseAfter says whether an error may pass, and how long the two APIs' manuals ask a client to wait.
func pauseAfter(err error, tries int) (pause time.Duration, passing bool) {
	growth := time.Duration(1) << (tries - 1)
	r, refused := errors.AsType[*refusal](err)
	if !refused {
		_, lost := errors.AsType[*url.Error](err)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		return growth * time.Second, lost && !untrusted
	}
	if r.rateLimited() {
		return cmp.Or(r.askedPause(), growth*time.Minute), true
	}
	return cmp.Or(r.askedPause(), growth*time.Second), r.status >= http.StatusInternalServerError
}

// rateLimited also knows GitHub's secondary limit, which may come with no header, and its limit on new comments.
func (r *refusal) rateLimited() bool {
	if r.status == http.StatusUnprocessableEntity {
		return strings.Contains(r.message, "submitted too quickly")
	}
	if r.status != http.StatusForbidden {
		return r.status == http.StatusTooManyRequests
	}
	return r.askedPause() > 0 || strings.Contains(strings.ToLower(r.message), "rate limit")
}

// askedPause is 0 if the answer names no time.
func (r *refusal) askedPause() time.Duration {
	// The server's clock is the one that ends the limit.
	now, err := http.ParseTime(r.header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	if seconds, err := strconv.ParseInt(r.header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds), 1) * time.Second
	}
	if at, err := http.ParseTime(r.header.Get("Retry-After")); err == nil {
		return max(at.Sub(now), time.Second)
	}
	for _, prefix := range []string{"X-Ratelimit-", "Ratelimit-"} {
		if reset, err := strconv.ParseInt(r.header.Get(prefix+"Reset"), 10, 64); err == nil && r.header.Get(prefix+"Remaining") == "0" {
			return max(time.Unix(reset, 0).Sub(now), time.Second)
		}
	}
	return 0
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
