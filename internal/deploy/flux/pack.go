package flux

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// upgradesOldPack reports whether Flux has a reason to run Helm, and none to pack the chart anew. source-controller packs a
// chart in git once for each version, so the release then gets the chart that it has.
func (r reconciliation) upgradesOldPack(deployed *sdk.Release, to side.Loaded) bool {
	if r.release.Packing == "" || r.previous == nil || r.previous.Packing != r.release.Packing {
		return false
	}
	edition := to.Chart.Edition()
	_, reinstalls := r.release.newTarget(r.command.Release, r.previous, false)
	runs := reinstalls || r.release.Upset != nil || r.hasOtherSettings(deployed.Values, to.Merged)
	return runs && deployed.Chart.Name == edition.Name && withoutMetadata(deployed.Chart.Version) == withoutMetadata(edition.Version)
}

func withoutMetadata(version string) string {
	version, _, _ = strings.Cut(version, "+")
	return version
}

// withPack returns what is loaded with the chart that is deployed. valuesFiles are packed into that too.
func withPack(to side.Loaded, packed *sdk.Chart, deployed *sdk.Release) side.Loaded {
	if to.Chart = packed; to.Options.Defaults != nil {
		to.Options.Defaults = deployed.Defaults
	}
	return to
}

// editedFiles names those in which a chart differs from its pack.
func editedFiles(packed, edited *sdk.Chart) []string {
	before, after, names := packed.OwnFiles(), edited.OwnFiles(), map[string]bool{}
	for _, name := range fieldpath.KeysOfBoth(before, after) {
		if !bytes.Equal(before[name], after[name]) && name != "values.yaml" && name != "values.schema.json" {
			names[name] = true
		}
	}
	// A record has the defaults decoded, and with those of the subcharts among them.
	if old, next := packed.DefaultValues(), edited.DefaultValues(); len(old) > 0 && len(next) > 0 {
		for _, difference := range fieldpath.Compare(old[0], next[0]) {
			if difference.After != nil || len(next) == 1 && difference.Before != nil {
				names["values.yaml"] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}
