package load

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v3 "github.com/helm-diff2/helm-diff2/internal/render/helm/v3"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
)

// Helm is the one that would deploy a release, and where it would run.
type Helm struct {
	Version helm.Version
	// Dir is the absolute path of its working folder, or empty for that of this process.
	Dir          string
	Repositories helm.Settings
	// Variables are those that it hands on to its plugins.
	Variables []string
}

// Caller returns the version of the Helm that has called the plugin.
func (l *Loader) Caller(ctx context.Context) (helm.Version, error) {
	return l.caller.Get(ctx, l.settings.HelmBinary, func() (helm.Version, error) {
		return helm.Caller(ctx, l.settings.HelmBinary, l.settings.CacheDir)
	})
}

func (l *Loader) invocation(by Helm) helm.Invocation {
	return helm.Invocation{Binary: l.settings.HelmBinary, Major: by.Version.Major(), Dir: by.Dir, Settings: by.Repositories, Variables: by.Variables}
}

// NewSDK returns the SDK of one of Helm's major versions.
func NewSDK(major uint64, settings helm.Settings) helm.SDK {
	if major == 3 {
		return v3.New(settings)
	}
	return v4.New(settings)
}

type sdkKey struct {
	major    uint64
	settings helm.Settings
}

func (l *Loader) sdk(in helm.Invocation) helm.SDK {
	sdk, _ := l.sdks.Get(sdkKey{major: in.Major, settings: in.Settings}, func() (helm.SDK, error) { return NewSDK(in.Major, in.Settings), nil })
	return sdk
}
