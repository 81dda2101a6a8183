package run

import (
	"cmp"
	"context"

	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/images"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// withImages adds what the registries say under --check-images. It changes no verdict.
func (a attempt) withImages(ctx context.Context, s sides, simulated simulate.Result, result Result) (Result, error) {
	if !s.checks.CheckImages {
		return result, nil
	}
	logins := images.Logins{HelmConfig: v4.Environment().RegistryConfig, OnlyListedHosts: s.ofCommits}
	// A pull request can give a release the flag --registry-config, and that file can name a program to run.
	if !s.ofCommits {
		logins.HelmConfig = cmp.Or(a.Repositories.RegistryConfig, logins.HelmConfig)
	}
	report, err := s.images.Check(ctx, images.Request{
		Simulated: simulated, Server: s.cluster.watched(a.secrets), Cluster: s.cluster.Cluster, Logins: logins, Secrets: a.secrets,
	})
	for _, finding := range check.Images(report, a.wording(s)) {
		result = result.with(finding)
	}
	return result, err
}
