package helmfile

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// isTemplate is also for a URL, which may end in a query.
func isTemplate(name string) bool {
	name, _, _ = strings.Cut(name, "?")
	return strings.HasSuffix(name, ".gotmpl")
}

// goesToVals is helmfile's own test of whether a text that is no template, or no longer one, has references to resolve.
func goesToVals(text []byte) bool { return bytes.Contains(text, []byte("ref+")) }

// isEvaluated reports whether helmfile does more with a values file than copy it.
func isEvaluated(path string) bool {
	text, _ := os.ReadFile(path) // helmfile tells of a file that it cannot read.
	return isTemplate(path) || goesToVals(text)
}

// withHelpers adds the files whose definitions helmfile gives to each template of their folder.
func withHelpers(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		if isTemplate(path) {
			helpers, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "_*.tpl"))
			all = append(all, helpers...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// needsEvaluation reports whether the text of the release's values proves nothing. A template or a reference can read
// any file, and run any program.
func (r outline) needsEvaluation() bool {
	namesTemplate := func(entry any) bool { name, _ := entry.(string); return isTemplate(name) }
	inline, _ := yaml.Marshal([]any{r.Values, r.Secrets, r.all["set"], r.all["setString"]}) // They were decoded from YAML.
	files := slices.Concat(r.valuesFiles(r.state), r.secretsFiles(r.state))
	return slices.ContainsFunc(r.Values, namesTemplate) || goesToVals(inline) || slices.ContainsFunc(files, isEvaluated)
}

// evaluate has helmfile work out the values of releases of one environment. That takes a diff, as `build --embed-values`
// leaves the references of inline values as they are, and drops all but the first document of a file.
func (o Options) evaluate(ctx context.Context, wanted []outline) []evaluation {
	return halving(ctx, wanted, o.evaluateTogether, func(_ outline, err error) evaluation { return evaluation{err: err} })
}

// evaluateTogether downloads no chart, and decrypts no file of the releases.
func (o Options) evaluateTogether(ctx context.Context, wanted []outline) ([]evaluation, error) {
	r, err := o.listingRun(wanted[0].environment, selectors(wanted))
	if err != nil {
		return nil, err
	}
	r.SkipDeps = true
	for _, release := range wanted {
		isOfEnvironment := func(path string) bool { return slices.Contains(release.state.environmentFiles(), path) }
		r.offline.Encrypted = append(r.offline.Encrypted, slices.DeleteFunc(release.secretsFiles(release.state), isOfEnvironment)...)
	}
	calls, err := r.diff(ctx)
	if err != nil {
		return nil, err
	}
	evaluations := make([]evaluation, len(wanted))
	for i, release := range wanted {
		joined, _, err := release.join(release.state, calls)
		if err != nil {
			return nil, err
		}
		if evaluations[i], err = evaluationOf(joined.Args); err != nil {
			return nil, err
		}
	}
	return evaluations, nil
}
