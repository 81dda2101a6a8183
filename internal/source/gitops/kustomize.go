package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"
)

// Kustomization is a folder to build with kustomize. Nothing is written, and no plugin or program is run.
type Kustomization struct {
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
	Inflate func(context.Context, KustomizeChart) (manifests string, _ error)
	// Shared, if it is set, spares the other side most of the work. The objects that are built must then not be changed.
	Shared *Shared
}

// Built is what kustomize has made, in the order of the kustomization.
type Built struct {
	Objects []map[string]any
	// Inputs is a digest of the names and contents of the files that were read. A build that fails has one too.
	Inputs string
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

// KustomizationFile returns the path of a folder's kustomization, or nothing if it has none.
func KustomizationFile(files fs.FS, dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := fs.Stat(files, path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name)
		}
	}
	return ""
}

// Kustomize builds a folder.
func Kustomize(ctx context.Context, k Kustomization) (Built, error) {
	files := newKustomizeFiles(ctx, k)
	objects, err := files.build()
	built := Built{Objects: objects, Inputs: files.digest()}
	switch {
	case files.refusal != nil:
		return Built{Inputs: built.Inputs}, files.refusal
	case len(files.leftOut) > 0:
		return built, errors.Join(&NotBuiltError{Parts: files.leftOut}, withoutContent(err))
	}
	return built, withoutContent(err)
}

// Kustomize keeps its schemas in variables of its own, which a build may replace.
var kustomizeTurn sync.Mutex //nolint:gochecknoglobals // It guards a library's globals.

func (f *kustomizeFiles) build() (objects []map[string]any, err error) {
	defer func() {
		if recover() != nil {
			objects, err = nil, errors.New("kustomize crashed on these files; run `kustomize build` on the folder to see where")
		}
	}()
	if err := f.editTop(); err != nil {
		return nil, err
	}
	objects, errLinear := f.buildLinear()
	if errLinear == nil || f.refusal != nil {
		return objects, nil
	}
	f.reads, f.bytes = 0, 0
	nodes, err := f.run()
	// Kustomize names a file without its folder.
	if _, isFile := errors.AsType[*unreadError](errLinear); isFile && err != nil {
		return nil, errLinear
	} else if err != nil {
		return nil, err
	}
	return decodeNodes(nodes, true)
}

func decodeNodes(nodes []*kyaml.RNode, isPatched bool) (objects []map[string]any, err error) {
	objects = make([]map[string]any, len(nodes))
	for i, node := range nodes {
		if objects[i], err = decodeNode(node, isPatched); err != nil {
			return nil, fmt.Errorf("%s %s: %w", node.GetKind(), node.GetName(), err)
		}
	}
	return objects, nil
}

func (f *kustomizeFiles) run() ([]*kyaml.RNode, error) {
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
