package repo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// Download returns a file that a kustomization names by its URL, once for both sides. A pull request may have written the
// URL, so it must be https: the services of a job's own machine and cloud answer plain http.
func (s *Side) Download(ctx context.Context, address string) (string, error) {
	in, rest, _ := s.Remotes.standIns.find(address)
	if in.Path != "" {
		at := s.Base.Path(in.Path)
		if info, err := os.Stat(at); err == nil && !info.IsDir() {
			return textfile.ReadUpTo(at, maxFileMiB)
		}
		return s.folder(in.Path).Text(endOf(address, rest))
	}
	if in.URL == "" && !strings.HasPrefix(address, "https://") {
		return "", fmt.Errorf("only https is downloaded; pass --source %s=PATH", Redacted(address))
	}
	from := address
	if in.URL != "" {
		from = in.URL + endOf(address, rest)
	}
	text, err := s.Remotes.downloads.Get(from, func() (string, error) { return get(ctx, from) })
	if err != nil {
		return "", fmt.Errorf("%w; if you have a copy, pass --source %s=PATH", err, Redacted(address))
	}
	return text, nil
}

// endOf returns the rest of a URL in the URL's own case.
func endOf(address, rest string) string {
	if rest == "" || len(rest) > len(address) {
		return rest
	}
	return path.Join("/", address[len(address)-len(rest):])
}

func get(ctx context.Context, address string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", errors.New("it is no URL")
	}
	const maxRedirects = 10
	client := http.Client{CheckRedirect: func(next *http.Request, before []*http.Request) error {
		if next.URL.Scheme != "https" || len(before) > maxRedirects {
			return errors.New("it redirects to plain http, or in a circle")
		}
		return nil
	}}
	response, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return "", failure.Err
	} else if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", errors.New("the server answers " + response.Status)
	}
	return textfile.From(response.Body, "the file", maxFileMiB)
}
