package cmd

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/output/report"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/plan"
)

// plans returns what helm-diff's formats may show of the results, and what may be passed on.
func (o *output) plans(results []run.Result) (plain, shared plan.Plan) {
	plain, shared = plan.New(), plan.New()
	masker := sync.OnceValue(func() *secrets.Masker { return o.app.maskerOf(results) })
	for _, result := range o.judged(results) {
		own, release := result.Target.Rules, result.Release
		if release.Error != "" {
			release.Error = o.app.secrets.Scrubber()(release.Error)
		}
		// Masking comes first, as a suppressed line may be the one that names a credential.
		masked, masksAll := release, *cmp.Or(own.MaskSecrets, &o.maskSecrets)
		if needsMasks := masksAll || o.passesOn(); needsMasks && result.Target.Diff.Secrets == diff.Redact {
			masked = masker().Release(release, result.Secrets)
		}
		if masksAll {
			release = masked
		}
		suppression := report.Options{Suppress: own.Suppress, SuppressLines: own.SuppressLines}
		plain.Releases = append(plain.Releases, suppression.Suppressed(release))
		shared.Releases = append(shared.Releases, suppression.Suppressed(masked))
	}
	return plain, shared
}

// maskerOf knows the secrets of all releases, as one release may be given another's password.
func (a *app) maskerOf(results []run.Result) *secrets.Masker {
	releases, sets := make([]plan.Release, len(results)), make([]*secrets.Set, len(results))
	for i, result := range results {
		releases[i], sets[i] = result.Release, result.Secrets
	}
	job := &secrets.Set{}
	job.Add(a.tokens...)
	return secrets.NewMasker(releases, append(sets, job, &a.secrets)...)
}

// errorText returns the message of an error that ends the run, without its secrets.
func (a *app) errorText(err error) string {
	return a.secrets.Scrubber()(string(a.withoutTokens([]byte(err.Error()))))
}

func (a *app) logError(message string) {
	fmt.Fprintf(a.stderr, "%s\n", forLog([]byte("Error: "+report.Printable(message))))
}

// forLog keeps the runner of a job from taking any of the text for a command.
func forLog(text []byte) []byte {
	if os.Getenv("GITHUB_ACTIONS") == "" && os.Getenv("TF_BUILD") == "" {
		return text
	}
	return report.WithoutRunnerCommands(text)
}

// warnOfUnknownKinds names each value of --suppress that can hide nothing. kinds are those that the run has met, and
// ofReleases the values that the releases of a batch have for themselves.
func (o *output) warnOfUnknownKinds(kinds []string, ofReleases ...string) {
	names := slices.Concat(o.options.Suppress, ofReleases)
	if len(names) == 0 {
		return
	}
	kinds = append(cluster.BuiltInKinds(), kinds...)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !slices.ContainsFunc(kinds, func(kind string) bool { return report.NamesKind(name, kind) }) {
			fmt.Fprintf(o.app.stderr, "Note: --suppress %q names no kind here, and hides nothing; give one kind, such as ConfigMap.\n", name)
		}
	}
}
