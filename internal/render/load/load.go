// Package load reads what a release is rendered from: its chart, its values, and the CRDs of --crds-from.
package load

import (
	"context"
	"io"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Settings are what all releases of a run share.
type Settings struct {
	// HelmBinary is the calling Helm, if any. CacheDir may be empty.
	HelmBinary, CacheDir string
	// Stdin is read once, if a release takes values or manifests from it.
	Stdin io.Reader
	// Guard is set where the files may be a stranger's.
	Guard *checkout.Guard
}

// Loader reads each chart once, however many releases have it. It is safe for concurrent use.
type Loader struct {
	settings    Settings
	caller      memo.RetryMap[string, helm.Version]
	sdks        memo.Map[sdkKey, helm.SDK]
	charts      memo.Map[chartKey, *helm.Chart]
	definitions memo.Map[string, crd.Set]
	folders     memo.Map[folderKey, *chartdir.Chart]
	digests     memo.Map[*chartdir.Chart, string]
	pipes       memo.Map[string, []byte]
	stdin       func() ([]byte, error)
	updating    sync.Mutex
}

// New returns a loader. It reads nothing until it is asked.
func New(settings Settings) *Loader {
	return &Loader{settings: settings, stdin: sync.OnceValues(func() ([]byte, error) { return io.ReadAll(settings.Stdin) })}
}

// Guard is nil unless the files may be a stranger's.
func (l *Loader) Guard() *checkout.Guard { return l.settings.Guard }

// Base is nil without --base.
func (l *Loader) Base() *checkout.Base {
	if l.settings.Guard == nil {
		return nil
	}
	return l.settings.Guard.Base
}

// Input names what a release is rendered from.
type Input struct {
	side.Spec
	Origin Origin
	// Declared is nil where the chart and the values are those of Spec, as on Helm's command line.
	Declared *Declared
	// Evaluated, if it is set, takes the place of the Spec's values.
	Evaluated *Evaluated
}

// Evaluated are values that a source has merged itself. Their input may name no chart, and then loads none.
type Evaluated struct {
	Values map[string]any
	// Secrets are those of the values that are marked as secret, whatever their keys.
	Secrets []string
}

// Origin says whose word the paths of an input are.
type Origin struct {
	// WrittenIn is the folder of the file that names them, and empty for the command line.
	WrittenIn string
	// Base is the commit from which they are read, and nil for the working tree.
	Base *checkout.Base
	// BuildsDependencies says that the deployer runs `helm dependency build` first.
	BuildsDependencies bool
	// BuildsNested says that it has done so for each file:// dependency too, which Helm packs as it finds it.
	BuildsNested bool

	// inCopy says that missing subcharts are fetched into a copy of the chart, and never into its folder.
	inCopy bool
}

// Load reads an input as that Helm would. known learns the secrets among its values, and what is public.
func (l *Loader) Load(ctx context.Context, by Helm, input Input, known *secrets.Set) (_ side.Loaded, err error) {
	in := l.invocation(by)
	if input.Declared != nil {
		return l.declared(ctx, in, input, known)
	}
	loaded, files := side.Loaded{Spec: input.Spec}, l.filesOf(by.Dir, input.Origin)
	if input.Origin.Base != nil {
		in, loaded.Spec = files.atBase(in, input.Spec)
	}
	loaded.Options.Invocation = in
	if input.Evaluated != nil {
		loaded.Merged = input.Evaluated.Values
		known.AddResolved(input.Evaluated.Secrets...)
	} else {
		loaded.Merged, err = files.values(by.Version, in, loaded.Values, known)
	}
	known.AddCredentials(loaded.Merged)
	switch {
	case err != nil:
		return side.Loaded{}, err
	case input.Evaluated != nil && input.Source.Chart == "":
		return loaded, nil
	case input.Evaluated == nil && input.Origin.WrittenIn == "":
		noteDecryptedByHelmfile(ctx, input.Values, known)
	}
	if loaded.Chart, err = l.chart(in, loaded.Source, input.Origin); err != nil {
		return side.Loaded{}, files.blamedIfNew(loaded.Source, err)
	}
	known.AddPublic(loaded.Chart.OwnTexts()...)
	return loaded, nil
}
