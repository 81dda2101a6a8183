// Package kustomize builds a folder with kustomize's own library, and records the files that the build reads.
package kustomize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// Options name the folder to build, and what the build may reach.
type Options struct {
	// Files is the repository, and Dir a folder of it.
	Files fs.FS
	Dir   string
	// Edit, if it is set, changes the folder's kustomization. It gets an empty one if the folder has none.
	Edit func(*types.Kustomization) error
	// AnyFile lets a kustomization name files above its own folder, as LoadRestrictionsNone does.
	AnyFile bool
	// AddsSchema makes the openapi of a kustomization add to that of Kubernetes, and not replace it.
	AddsSchema bool
	// Remote opens the repository of a remote base. Without it, such a base is not built.
	Remote func(ctx context.Context, url, ref string) (fs.FS, error)
	// Download gets a resource that is one file with a URL. Without it, such a file is left out.
	Download func(ctx context.Context, url string) (string, error)
	// Inflate renders one of helmCharts. Without it, these are left out.
	Inflate func(context.Context, Chart) (manifests string, _ error)
}

// Built is what kustomize has made, in the order of the kustomization.
type Built struct {
	Objects []map[string]any
	// Read is there for a build that fails too.
	Read Record
}

// NotBuiltError names the parts of a kustomization that were left out. It comes with the objects of the rest, if they
// can be built without them.
type NotBuiltError struct{ Parts []string }

func (e *NotBuiltError) Error() string {
	return "kustomize was not given " + strings.Join(e.Parts, ", nor ")
}

// Manifests returns the objects as a YAML stream.
func (b Built) Manifests() string {
	var stream strings.Builder
	for _, object := range b.Objects {
		document, _ := yaml.Marshal(object) // It was decoded from JSON.
		stream.WriteString("---\n")
		stream.Write(document)
	}
	return stream.String()
}

// File returns the path of a folder's kustomization, or nothing if it has none.
func File(files fs.FS, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := fs.Stat(files, path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name)
		}
	}
	return ""
}

// Build builds a folder. Nothing is written, and no plugin or program is run.
func Build(ctx context.Context, options Options) (Built, error) {
	files := newFileSystem(ctx, options)
	objects, err := files.build()
	switch err = withoutContent(err); {
	case files.refusal != nil:
		objects, err = nil, files.refusal
	case len(files.leftOut) > 0:
		err = blame.OnAccess(errors.Join(&NotBuiltError{Parts: files.leftOut}, err))
	}
	if err != nil {
		files.readTheRest()
	}
	return Built{Objects: objects, Read: files.record}, err
}

// Kustomize keeps its schemas in variables of its own, which a build may replace.
var kustomizeTurn sync.Mutex //nolint:gochecknoglobals // It guards a library's globals.

func (f *fileSystem) build() (objects []map[string]any, err error) {
	defer func() {
		if recover() != nil {
			objects, err = nil, errors.New("kustomize crashed on these files; run `kustomize build` on the folder to see where")
		}
	}()
	if err := f.editTop(); err != nil {
		return nil, err
	}
	knewOfSchema := f.setsSchema
	nodes, err := f.run()
	// A base has brought a schema, which was then added to whatever an earlier build had left.
	if f.setsSchema && !knewOfSchema {
		nodes, err = f.run()
	}
	if err != nil {
		return nil, err
	}
	return decodeNodes(nodes)
}

func decodeNodes(nodes []*kyaml.RNode) ([]map[string]any, error) {
	objects := make([]map[string]any, len(nodes))
	for i, node := range nodes {
		encoded, err := node.MarshalJSON()
		if err == nil {
			err = utiljson.Unmarshal(encoded, &objects[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", node.GetKind(), node.GetName(), err)
		}
	}
	return objects, nil
}

func (f *fileSystem) run() ([]*kyaml.RNode, error) {
	kustomizeTurn.Lock()
	defer kustomizeTurn.Unlock()
	defer func() {
		if f.setsSchema {
			openapi.ResetOpenAPI()
		}
	}()
	if f.setsSchema {
		openapi.ResetOpenAPI()
		if f.AddsSchema {
			openapi.Schema()
		}
	}
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsRootOnly, PluginConfig: types.DisabledPluginConfig(), Reorder: krusty.ReorderOptionNone}
	if f.AnyFile {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	resources, err := krusty.MakeKustomizer(options).Run(f, f.top())
	if err != nil {
		return nil, err
	}
	return resources.ToRNodeSlice(), nil
}
