package load

import (
	"fmt"
	"path/filepath"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

// All of a large platform, with its CRDs, comes to tens of MiB.
const maxManifestMiB = 256

// Manifests reads a side that is rendered already. The chart of the spec names it: a file, a folder, or - for stdin.
func (l *Loader) Manifests(spec side.Spec, env side.Env) (side.Side, error) {
	path := spec.Source.Chart
	if path == "-" {
		text, err := textfile.From(l.settings.Stdin, "stdin", maxManifestMiB)
		if err != nil {
			return side.Side{}, fmt.Errorf("cannot read the manifests: %w", err)
		}
		return side.Files("stdin", []side.Manifest{{Name: "stdin", Text: text}}, spec.KubeVersion, env)
	}
	names, err := side.ManifestFiles(path)
	manifests := make([]side.Manifest, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		manifests[i].Name = names[i]
		if err = l.settings.Guard.Check(names[i], ""); err == nil {
			manifests[i].Text, err = textfile.ReadUpTo(names[i], maxManifestMiB)
		}
	}
	if err != nil {
		return side.Side{}, fmt.Errorf("cannot read the manifests: %w", err)
	}
	return side.Files(filepath.Base(path), manifests, spec.KubeVersion, env)
}
