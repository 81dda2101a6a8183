package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// Ref names a commit. The first field that is set counts, and with none it is HEAD.
type Ref struct {
	Commit string
	// Name is a full one, such as refs/pull/1/head.
	Name string
	// Range is a semantic version's, and picks the highest tag.
	Range string
	// TagPrefix stands before the version in the tags of a Range.
	TagPrefix   string
	Tag, Branch string
	// Revision may be any of these.
	Revision string

	// Submodules has those of a clone checked out too.
	Submodules bool
}

func (r Ref) String() string {
	return cmp.Or(r.Commit, r.Name, r.Range, r.Tag, r.Branch, r.Revision, "HEAD")
}

func (r Ref) isHead() bool { return r.String() == "HEAD" }

// branch returns the name of one that pins nothing.
func (r Ref) branch() string { return strings.TrimPrefix(r.String(), "refs/heads/") }

// asOnServer names a branch of a checkout as it was last fetched, if it was. The local one may be behind, or not pushed.
func (r *Remotes) asOnServer(ctx context.Context, dir string, ref Ref) Ref {
	refs, _ := r.refsOf(ctx, dir) // The clone tells of the error.
	if fetched := "refs/remotes/origin/" + ref.branch(); refs[fetched] != "" && !r.pins(ctx, dir, ref) {
		return Ref{Name: fetched, Submodules: ref.Submodules}
	}
	return ref
}

// exact reports whether it is no range.
func (r Ref) exact() bool {
	_, notVersion := semver.NewVersion(r.Revision)
	_, notRange := semver.NewConstraint(r.Revision)
	isRange := notRange == nil && notVersion != nil
	return r.Range == "" && !isRange
}

func isCommit(text string) bool {
	const shortest = 7
	return len(text) >= shortest && strings.Trim(strings.ToLower(text), "0123456789abcdef") == ""
}

// pins reports whether a Ref names a tag or a commit of a checkout, which may not have fetched it.
func (r *Remotes) pins(ctx context.Context, dir string, ref Ref) bool {
	switch name := ref.String(); {
	case ref.Commit != "", strings.HasPrefix(name, "refs/tags/"):
		return true
	case strings.HasPrefix(name, "refs/"):
		return false
	case ref.Range != "", ref.Tag != "":
		return true
	case ref.Branch != "":
		return false
	}
	refs, _ := r.refsOf(ctx, dir) // The name's form then tells.
	if cmp.Or(refs["refs/heads/"+ref.Revision], refs["refs/remotes/origin/"+ref.Revision]) != "" {
		return false
	}
	_, notRange := semver.NewConstraint(ref.Revision)
	return refs["refs/tags/"+ref.Revision] != "" || isCommit(ref.Revision) || notRange == nil
}

func (r *Remotes) refsOf(ctx context.Context, url string) (map[string]string, error) {
	return r.refs.Get(url, func() (map[string]string, error) { return checkout.Refs(ctx, url) })
}

// resolve returns the commit, and the tag if a range has picked one.
func (r Ref) resolve(refs map[string]string) (commit, tag string, err error) {
	name := r.String()
	branch := cmp.Or(refs["refs/heads/"+name], refs["refs/remotes/origin/"+name])
	switch {
	case r.Commit != "":
		if isCommit(name) {
			commit = name
		}
	case r.Name != "":
		commit = refs[name]
	case r.Range != "":
		commit, tag = highestTag(refs, r.TagPrefix, name)
	case r.Tag != "":
		commit = refs["refs/tags/"+name]
	case r.Branch != "":
		commit = branch
	default:
		commit = cmp.Or(refs[name], branch, refs["refs/tags/"+name])
		if commit == "" && isCommit(name) {
			commit = name
		}
		if commit == "" && !r.exact() {
			commit, tag = highestTag(refs, "", name)
		}
	}
	if commit == "" {
		return "", "", errors.New("it has no such branch, tag or commit")
	}
	return commit, tag, nil
}

func highestTag(refs map[string]string, prefix, versions string) (commit, tag string) {
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if tag, isTag := strings.CutPrefix(name, "refs/tags/"+prefix); isTag {
			tags = append(tags, tag)
		}
	}
	if tag = Highest(tags, versions); tag == "" {
		return "", ""
	}
	tag = prefix + tag
	return refs["refs/tags/"+tag], tag
}

// Highest returns the highest of the versions that lie in a range, or nothing.
func Highest(versions []string, within string) string {
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return ""
	}
	var best *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err != nil || !constraint.Check(version) {
			continue
		}
		if best == nil || version.GreaterThan(best) {
			best = version
		}
	}
	if best == nil {
		return ""
	}
	return best.Original()
}

type cloneKey struct {
	url, commit, tag string
	submodules       bool
}

func (r *Remotes) clone(ctx context.Context, url string, ref Ref) (*Repository, error) {
	refs, err := r.refsOf(ctx, url)
	if err != nil {
		return nil, err
	}
	commit, tag, err := ref.resolve(refs)
	if err != nil {
		return nil, err
	}
	return r.clones.Get(cloneKey{url, commit, tag, ref.Submodules}, func() (*Repository, error) {
		dir, err := r.NewFolder()
		if err == nil {
			commit, err = checkout.Clone(ctx, url, commit, dir, ref.Submodules)
		}
		return &Repository{Root: checkout.Physical(dir), Commit: commit, Tag: tag, guard: &checkout.Guard{}}, err
	})
}

// NewFolder makes an empty private one, which lasts as long as the run.
func (r *Remotes) NewFolder() (string, error) {
	private, err := r.private()
	if err != nil {
		return "", fmt.Errorf("cannot make a private folder: %w", err)
	}
	return os.MkdirTemp(private, "source-")
}
