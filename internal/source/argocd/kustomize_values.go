package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/kustomize"
	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// valuesToInflate returns the texts of the values files that kustomize gives helm.
func (s *sourceOf) valuesToInflate(ctx context.Context, chart kustomize.Chart, unpacked *repo.Repository) ([]string, error) {
	if !slices.Contains([]string{"", "override", "merge", "replace"}, chart.ValuesMerge) {
		return nil, fmt.Errorf("its valuesMerge is %q; write override, merge or replace", chart.ValuesMerge)
	}
	names := slices.Concat([]string{chart.ValuesFile}, chart.AdditionalValuesFiles)
	texts := make([]string, len(names))
	for i, name := range names {
		var err error
		switch {
		case name == "":
			texts[i], _ = unpacked.Text("values.yaml") // A chart may have none.
		case helm.Scheme(name) != "":
			texts[i], err = s.Repositories.Download(ctx, name)
		default:
			texts[i], err = chart.Repository.Text(path.Join(chart.Dir, name))
		}
		if err != nil {
			return nil, err
		}
		if _, err := v4.ParseValues(texts[i]); err != nil {
			return nil, notAMap(repo.Redacted(cmp.Or(name, "its values.yaml")), err)
		}
	}
	if len(chart.ValuesInline) == 0 {
		return texts, nil
	}
	merged, err := withInline(texts[0], chart.ValuesInline, chart.ValuesMerge)
	return append([]string{merged}, texts[1:]...), err
}

// withInline merges as kustomize does, in which a null takes a key out of the file and so leaves the chart's default.
func withInline(file string, inline map[string]any, how string) (string, error) {
	values, _ := v4.ParseValues(file) // The caller has parsed it.
	if how == "replace" || len(values) == 0 {
		return string(encoded(inline)), nil
	}
	over, overErr := kyaml.FromMap(inline)
	under, underErr := kyaml.FromMap(values)
	if how == "merge" {
		over, under = under, over
	}
	if err := cmp.Or(overErr, underErr); err != nil {
		return "", err
	}
	merged, err := merge2.Merge(over, under, kyaml.MergeOptions{})
	if err != nil {
		// Its own words may quote a value.
		return "", errors.New("kustomize cannot merge valuesInline with the values file, as a key is a map or a list in only one; use additionalValuesFiles")
	}
	return merged.String()
}
