package cmd

import (
	"context"
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/source/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

func (g *gitopsSource) reader() func(context.Context, gitops.Reader, string) ([]gitops.Entry, error) {
	if g.flux != "" {
		return flux.Read
	}
	return func(context.Context, gitops.Reader, string) ([]gitops.Entry, error) {
		return nil, errors.ErrUnsupported
	}
}
