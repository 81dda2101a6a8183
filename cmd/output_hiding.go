package cmd

import (
	"fmt"
	"slices"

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
	var masker *secrets.Masker
	for _, result := range results {
		own := o.rulesOf(result)
		release := slices.Concat(o.allowed, own.allowed).Accept(result.Release)
		release.Rules = own.saved
		// Masking comes first, as a suppressed line may be the one that names a credential.
		masked := release
		needsMasks := o.passesOn() || own.maskSecrets
		if needsMasks && result.Target.Diff.Secrets == diff.Redact {
			if masker == nil {
				masker = maskerOf(results, o.app.tokens)
			}
			masked = masker.Release(release)
		}
		if own.maskSecrets {
			release = masked
		}
		plain.Releases = append(plain.Releases, own.suppression.Suppressed(release))
		shared.Releases = append(shared.Releases, own.suppression.Suppressed(masked))
	}
	return plain, shared
}

func (o *output) rulesOf(result run.Result) ownRules {
	if o.own == nil {
		return ownRules{maskSecrets: o.maskSecrets}
	}
	return o.own[result.Member]
}

// maskerOf knows the secrets of all releases, as one release may be given another's password.
func maskerOf(results []run.Result, tokens []string) *secrets.Masker {
	releases, sets := make([]plan.Release, len(results)), make([]*secrets.Set, len(results))
	for i, result := range results {
		releases[i], sets[i] = result.Release, result.Secrets
	}
	job := &secrets.Set{}
	job.Add(tokens...)
	return secrets.NewMasker(releases, append(sets, job)...)
}

// warnOfUnknownKinds names each value of --suppress that can hide nothing. kinds are those that the run has met.
func (o *output) warnOfUnknownKinds(kinds []string) {
	names := slices.Clone(o.options.Suppress)
	for _, own := range o.own {
		names = append(names, own.suppression.Suppress...)
	}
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
