package images

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	oci "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

const (
	// A registry that is silent must not use up the time of the whole plan.
	answerWithin    = 20 * time.Second
	largestDocument = 4 << 20
	mostRedirects   = 10
)

// Answer is what a registry says of an image. It holds none of the registry's own words, as a pull request may name any host.
type Answer struct {
	Kind AnswerKind
	// Status is that of HTTP, if the kind is Refused or Failed and there was one.
	Status int
	// Platforms holds OS/ARCHITECTURE for each that the image is built for. It is empty if the image does not say.
	Platforms []string
}

// AnswerKind says whether the image is there, or why that is not known.
type AnswerKind int

// The kinds.
const (
	Found AnswerKind = iota
	NotFound
	InvalidName
	HoldsSecret
	LoginUnreadable
	Refused
	Untrusted
	Failed
)

// question is one to a registry. Without platforms it is a HEAD request, which Docker Hub does not count as a pull.
type question struct {
	image     string
	platforms bool
	logins    Logins
}

func (c *Checker) ask(ctx context.Context, q question) Answer {
	answer, _ := c.answers.Get(q, func() (Answer, error) {
		// Other releases may wait for the same answer.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerWithin)
		defer cancel()
		reference, err := parse(q.image)
		if err != nil {
			return Answer{Kind: InvalidName}, nil
		}
		repository := &remote.Repository{Reference: reference, Client: c.client(q.logins)}
		platforms, err := q.send(ctx, repository)
		if errors.Is(err, http.ErrSchemeMismatch) && isLoopback(reference) {
			repository.PlainHTTP = true
			platforms, err = q.send(ctx, repository)
		}
		return answerOf(platforms, err), nil
	})
	return answer
}

// client keeps its tokens by host, and gives a login only to its registry and to the token service which that one names.
func (c *Checker) client(logins Logins) *auth.Client {
	client, _ := c.clients.Get(logins, func() (*auth.Client, error) {
		return &auth.Client{Client: &http.Client{CheckRedirect: followWithoutLogin}, Cache: auth.NewCache(), Credential: logins.credential}, nil
	})
	return client
}

// Go hands the header on to another port or a subdomain, and oras takes it away only on the first step there.
func followWithoutLogin(request *http.Request, via []*http.Request) error {
	if first := via[0].URL; request.URL.Host != first.Host || request.URL.Scheme != first.Scheme {
		request.Header.Del("Authorization")
	}
	if len(via) >= mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func (q question) send(ctx context.Context, repository *remote.Repository) ([]string, error) {
	if !q.platforms {
		_, err := repository.Resolve(ctx, repository.Reference.Reference)
		return nil, err
	}
	// An index has the first field, and the manifest of one image the second.
	var document struct {
		Manifests []oci.Descriptor
		Config    oci.Descriptor
	}
	_, body, err := repository.FetchReference(ctx, repository.Reference.Reference)
	if err == nil {
		err = decode(body, &document)
	}
	if err != nil {
		return nil, err
	}
	if isIndex := document.Config.Digest == ""; isIndex {
		return platformsOf(document.Manifests), nil
	}
	if err := document.Config.Digest.Validate(); err != nil {
		return nil, err
	}
	var platform oci.Platform
	if body, err = repository.Blobs().Fetch(ctx, document.Config); err == nil {
		err = decode(body, &platform)
	}
	if errors.Is(err, errdef.ErrNotFound) {
		err = errors.New("the image is there, and its configuration is not")
	}
	return platformsOf([]oci.Descriptor{{Platform: &platform}}), err
}

func decode(body io.ReadCloser, into any) error {
	defer body.Close()
	return json.NewDecoder(io.LimitReader(body, largestDocument)).Decode(into)
}

func platformsOf(images []oci.Descriptor) (platforms []string) {
	for _, image := range images {
		switch {
		case image.Platform == nil || image.Platform.Architecture == "":
			// Any node may take this one.
			return nil
		case image.Platform.Architecture != "unknown": // That is an attestation.
			platforms = append(platforms, image.Platform.OS+"/"+image.Platform.Architecture)
		}
	}
	return distinct(platforms)
}

func answerOf(platforms []string, err error) Answer {
	response, responded := errors.AsType[*errcode.ErrorResponse](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return Answer{Kind: Found, Platforms: platforms}
	case errors.Is(err, errdef.ErrNotFound):
		return Answer{Kind: NotFound}
	case errors.Is(err, errLogin):
		return Answer{Kind: LoginUnreadable}
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return Answer{Kind: Refused, Status: http.StatusUnauthorized}
	case untrusted:
		return Answer{Kind: Untrusted}
	case !responded:
		return Answer{Kind: Failed}
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		return Answer{Kind: Refused, Status: response.StatusCode}
	}
	return Answer{Kind: Failed, Status: response.StatusCode}
}
