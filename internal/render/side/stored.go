package side

import (
	"fmt"
	"regexp"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
)

// Stored reads a revision from its record, all but its crds/. A nil release gives the zero Side.
func Stored(release *helm.Release, env Env) (Side, error) {
	if release == nil {
		return Side{}, nil
	}
	env.Secrets.AddStored(release.Values)
	text := streams{manifest: release.Manifest, hooks: release.Hooks, valid: true}
	if env.Helm.Major() >= 4 {
		// Before 4.3, Helm leaves the second of two separators in a row inside the document. The linked SDK does not.
		stray := regexp.MustCompile(`(# Source: .*\n)---\s*`)
		text.manifest, text.hooks = stray.ReplaceAllString(text.manifest, "$1"), stray.ReplaceAllString(text.hooks, "$1")
	}
	objects, err := env.parse(text, nil)
	if err != nil {
		return Side{}, fmt.Errorf("cannot read revision %d of the release: %w", release.Chart.Revision, err)
	}
	return Side{Chart: &release.Chart, Values: release.Values, Defaults: storedDefaults(release), Objects: objects}, nil
}

// storedDefaults has only the versions of subcharts. Helm stores none, but their defaults are among the chart's.
func storedDefaults(release *helm.Release) helm.Defaults {
	edition := helm.Edition{Name: release.Chart.Name, Version: release.Chart.Version, Changes: release.Changelog}
	defaults := helm.Defaults{Values: release.Defaults, Edition: edition, Outline: release.Outline, Subcharts: map[string]helm.Defaults{}}
	for name, version := range release.SubchartVersions {
		defaults.Subcharts[name] = helm.Defaults{Edition: helm.Edition{Name: name, Version: version}}
	}
	return defaults
}
