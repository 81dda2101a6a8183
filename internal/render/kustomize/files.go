package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

const (
	// ownMount is the folder under which kustomize sees the repository. Those of remote bases lie beside it.
	ownMount = "@repository"

	// Bases that include each other twice over double the work at each level.
	maxReads = 20_000
	maxMiB   = 128
)

// fileSystem is the file system of one build. Kustomize only reads, so what else it could ask for goes to an empty
// one in memory.
type fileSystem struct {
	filesys.FileSystem
	Options
	ctx context.Context //nolint:containedctx // Kustomize's interface has none.

	mounts map[string]fs.FS
	// edited holds the files that stand in for the repository's.
	edited map[string][]byte
	record Record
	// named holds the paths that the kustomizations name, whether or not kustomize has come to them.
	named        []string
	reads, bytes int

	// refusal is kept here, as kustomize takes a file that it cannot read for a folder, or for one that is missing.
	refusal    error
	leftOut    []string
	setsSchema bool
	namespaces chartNamespaces
}

func newFileSystem(ctx context.Context, options Options) *fileSystem {
	return &fileSystem{
		FileSystem: filesys.MakeFsInMemory(), Options: options, ctx: ctx,
		mounts: map[string]fs.FS{ownMount: options.Files}, edited: map[string][]byte{}, record: Record{Files: map[string]string{}},
	}
}

func (f *fileSystem) top() string { return f.withoutLinks(path.Join("/", ownMount, f.Dir)) }

// withoutLinks returns where a folder really is. For kustomize, the .. in a linked base counts from there.
func (f *fileSystem) withoutLinks(dir string) string {
	files, inside, _ := f.locate(dir)
	repository, mayHaveLinks := files.(*repo.Repository)
	if !mayHaveLinks {
		return dir
	}
	at, err := repository.Path(inside)
	if err != nil {
		return dir
	}
	mount, _, _ := strings.Cut(strings.TrimPrefix(filepath.ToSlash(dir), "/"), "/")
	return path.Join("/", mount, filepath.ToSlash(strings.TrimPrefix(at, repository.Root)))
}

func (f *fileSystem) refuse(err error) error {
	f.refusal = cmp.Or(f.refusal, err)
	return err
}

// locate returns the repository that holds one of kustomize's paths, and the path in it.
func (f *fileSystem) locate(name string) (fs.FS, string, error) {
	mount, rest, _ := strings.Cut(strings.TrimPrefix(path.Clean(filepath.ToSlash(name)), "/"), "/")
	if f.mounts[mount] == nil {
		return nil, "", f.refuse(fmt.Errorf("refused a kustomization's path to %s, which leaves the repository", path.Join(mount, rest)))
	}
	return f.mounts[mount], cmp.Or(rest, "."), nil
}

func (f *fileSystem) stat(name string) (fs.FileInfo, error) {
	files, inside, err := f.locate(name)
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(files, inside)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, f.refuse(err)
	}
	return info, nil
}

func (f *fileSystem) Exists(name string) bool {
	_, err := f.stat(name)
	return err == nil
}

func (f *fileSystem) IsDir(name string) bool {
	info, err := f.stat(name)
	return err == nil && info.IsDir()
}

func (f *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	name = filepath.Clean(name)
	if f.edited[filepath.ToSlash(name)] == nil {
		if info, err := f.stat(name); err != nil || info.IsDir() {
			return filesys.ConfirmedDir(filepath.FromSlash(f.withoutLinks(name))), "", err
		}
	}
	return filesys.ConfirmedDir(filepath.Dir(name)), filepath.Base(name), nil
}

func (f *fileSystem) ReadFile(name string) ([]byte, error) {
	name = path.Clean(filepath.ToSlash(name))
	if content := f.edited[name]; content != nil {
		return content, f.countRead()
	}
	content, err := f.read(name)
	if err != nil || !slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name)) {
		return content, err
	}
	return f.confined(name, content)
}

func (f *fileSystem) countRead() error {
	if f.reads++; f.reads > maxReads {
		return f.refuse(fmt.Errorf("the build reads more than the limit of %d files; look for bases that are included over and over", maxReads))
	}
	return nil
}

// read returns a file as the repository has it.
func (f *fileSystem) read(name string) ([]byte, error) {
	if err := cmp.Or(context.Cause(f.ctx), f.refusal, f.countRead()); err != nil {
		return nil, f.refuse(err)
	}
	info, err := f.stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", name)
	}
	if f.bytes += int(info.Size()); f.bytes > maxMiB<<20 {
		return nil, f.refuse(fmt.Errorf("with %s, the build reads more than the limit of %d MiB", shown(name), maxMiB))
	}
	files, inside, _ := f.locate(name)
	content, err := fs.ReadFile(files, inside)
	if err != nil {
		return nil, f.refuse(err)
	}
	f.record.Files[shown(name)] = string(content)
	if err := checkAliases(content); err != nil {
		return nil, f.refuse(fmt.Errorf("%s: %w", shown(name), err))
	}
	return content, nil
}

// shown spells kustomize's paths in a text as they count from the top of the repository.
func shown(text string) string {
	return strings.NewReplacer("/"+ownMount+"/", "", "/"+ownMount, ".").Replace(text)
}
