package v4

import (
	"cmp"
	"context"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/engine"
	release "helm.sh/helm/v4/pkg/release/v1"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/support/yamlend"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// trimAsCaller takes the white space off the end of those documents on which the linked SDK leaves it and the
// calling Helm does not. The SDK sorts documents by kind, so only the templates' own output, which files gives, tells
// which one ends its file.
func trimAsCaller(record *release.Release, version helm.Version, files func() (map[string]string, error)) (err error) {
	if !version.TrimsBeforeSeparator() {
		return nil
	}
	trimsAll := version.TrimsEndOfFile()
	trim := func(path, document string) string {
		trimmed := strings.TrimSpace(document)
		if trimsAll || yamlend.Trim(document) == trimmed {
			return trimmed
		}
		rendered, renderErr := files()
		err = cmp.Or(err, renderErr)
		if endsFile(document, rendered[path]) {
			return document
		}
		return trimmed
	}
	const lead = "\n---\n# Source: "
	documents := strings.Split("\n"+strings.TrimSuffix(record.Manifest, "\n"), lead)
	for i, text := range documents[1:] {
		path, document, _ := strings.Cut(text, "\n")
		documents[1+i] = path + "\n" + trim(path, document)
	}
	record.Manifest = strings.TrimPrefix(strings.Join(documents, lead), "\n") + "\n"
	for _, hook := range record.Hooks {
		hook.Manifest = trim(hook.Path, hook.Manifest)
	}
	return err
}

func (c chartCopy) renderFiles(ctx context.Context, record *release.Release, request helm.Request, capabilities *common.Capabilities,
	drawn draws,
) (map[string]string, error) {
	options := common.ReleaseOptions{
		Name: record.Name, Namespace: record.Namespace, Revision: record.Version, IsInstall: request.Previous == nil, IsUpgrade: request.Previous != nil,
	}
	values, err := util.ToRenderValuesWithSchemaValidation(c.chart, record.Config, options, capabilities, true)
	if err != nil {
		return nil, err
	}
	renderer := engine.New(request.Lookup)
	renderer.EnableDNS, renderer.CustomTemplateFuncs = request.EnableDNS, drawn.replay(request)
	return renderer.RenderWithContext(ctx, c.chart, values)
}

// endsFile goes by the object's identity, as the order of a map's keys may differ between the two renders.
func endsFile(document, file string) bool {
	last := file[strings.LastIndex(file, "\n---")+1:]
	ours, _ := manifest.Parse(document, manifest.Options{NoHooks: true})
	theirs, _ := manifest.Parse(last, manifest.Options{NoHooks: true})
	return len(ours) > 0 && len(theirs) > 0 && ours[0].ID() == theirs[0].ID()
}
