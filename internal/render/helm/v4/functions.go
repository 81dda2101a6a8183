package v4

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"text/template"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

func undefined(version helm.Version, err error) error {
	return fmt.Errorf("%w in Helm %s; deploy with a later Helm", err, version.Version)
}

// withoutLacking makes the functions that the caller lacks fail where text from the values calls them.
func withoutLacking(functions template.FuncMap, version helm.Version) template.FuncMap {
	for _, name := range version.LackingFunctions() {
		functions[name] = func(...any) (string, error) {
			return "", undefined(version, fmt.Errorf("function %q not defined", name))
		}
	}
	return functions
}

// parseAsCaller fails on a template that names a function which the caller lacks. Helm does so before it
// runs any, and so also where the call is never reached.
func parseAsCaller(top *chart.Chart, version helm.Version) error {
	lacking := version.LackingFunctions()
	for charts := []*chart.Chart{top}; len(charts) > 0; charts = append(charts[1:], charts[0].Dependencies()...) {
		for _, file := range charts[0].Templates {
			if !slices.ContainsFunc(lacking, func(name string) bool { return bytes.Contains(file.Data, []byte(name)) }) {
				continue
			}
			text := string(file.Data)
			// The SDK has parsed it already, so any other word may pass for a function.
			functions := map[string]any{}
			for _, word := range regexp.MustCompile(`\w+`).FindAllString(text, -1) {
				if !slices.Contains(lacking, word) && word != "break" && word != "continue" {
					functions[word] = true
				}
			}
			if _, err := parse.Parse(path.Join(charts[0].ChartFullPath(), file.Name), text, "", "", functions); err != nil {
				return undefined(version, err)
			}
		}
	}
	return nil
}
