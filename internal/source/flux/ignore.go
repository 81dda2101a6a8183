package flux

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// unignored is a repository without the files that source-controller leaves out of its artifact.
type unignored struct {
	files          fs.FS
	sparse         []string
	defaults, last []gitignore.Pattern
	// byFolder has the patterns of the .sourceignore files in a folder and above it.
	byFolder memo.Map[string, []gitignore.Pattern]
	infos    memo.Map[string, fs.FileInfo]
	hidden   memo.Map[string, bool]
}

func newUnignored(files fs.FS, spec sourceSpec) *unignored {
	return &unignored{
		files: files, sparse: spec.SparseCheckout,
		defaults: sourceignore.DefaultPatterns(nil), last: sourceignore.ReadPatterns(strings.NewReader(spec.Ignore), nil),
	}
}

func (u *unignored) patterns(dir string) []gitignore.Pattern {
	patterns, _ := u.byFolder.Get(dir, func() (above []gitignore.Pattern, _ error) {
		var domain []string
		if dir != "." {
			above, domain = u.patterns(path.Dir(dir)), strings.Split(dir, "/")
		}
		text, _ := fs.ReadFile(u.files, path.Join(dir, sourceignore.IgnoreFile)) // Few folders have one.
		return slices.Concat(above, sourceignore.ReadPatterns(strings.NewReader(string(text)), domain)), nil
	})
	return patterns
}

func (u *unignored) hides(file string) bool {
	hidden, _ := u.hidden.Get(file, func() (bool, error) { return u.matches(file), nil })
	return hidden
}

func (u *unignored) matches(file string) bool {
	isCheckedOut := func(dir string) bool { return fromTop(dir) == "." || strings.HasPrefix(file, fromTop(dir)) }
	if len(u.sparse) > 0 && !slices.ContainsFunc(u.sparse, isCheckedOut) {
		return true
	}
	patterns := slices.Concat(u.patterns(path.Dir(file)), u.last)
	if len(patterns) == 0 {
		patterns = u.defaults
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(file, "/"), false)
}

// ignoredError is an fs.ErrNotExist that says why.
type ignoredError struct{ name string }

func (e *ignoredError) Error() string {
	return e.name + " is left out of the source by .sourceignore, spec.ignore, sparseCheckout or Flux's defaults"
}

func (*ignoredError) Unwrap() error { return fs.ErrNotExist }

func (u *unignored) Stat(name string) (fs.FileInfo, error) {
	return u.infos.Get(name, func() (fs.FileInfo, error) {
		info, err := fs.Stat(u.files, name)
		if err == nil && !info.IsDir() && u.hides(name) {
			return nil, &ignoredError{name}
		}
		return info, err
	})
}

func (u *unignored) Open(name string) (fs.File, error) {
	if !u.hides(name) {
		return u.files.Open(name)
	}
	if _, err := u.Stat(name); err != nil {
		return nil, err
	}
	return u.files.Open(name)
}

func (u *unignored) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(u.files, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() && u.hides(path.Join(name, entry.Name())) }), err
}
