package v4

import (
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
)

// Unpack writes the files of a chart's archive into a folder of the chart's name, below another.
func Unpack(archive, into string) error { return chartutil.ExpandFile(into, archive) }

// ParseValues reads the text of a values file.
func ParseValues(text string) (map[string]any, error) {
	return loader.LoadValues(strings.NewReader(text))
}
