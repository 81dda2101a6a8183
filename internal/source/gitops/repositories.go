package gitops

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// Remotes holds what both sides share: the stand-ins, and the clones. It is safe for concurrent use.
type Remotes struct {
	// RepositoryConfig is the path of Helm's repositories.yaml, for its logins. It is set before the first use.
	RepositoryConfig string

	standIns standIns
	work     Shared
	private  func() (string, error)

	remotes  memo.Map[string, []string]
	refs     memo.Map[string, map[string]string]
	clones   memo.Map[cloneKey, *Repository]
	unpacked memo.Map[helm.Source, *Repository]
}

// NewRemotes takes the values of --source. private makes a folder that lasts as long as the run.
func NewRemotes(sources []string, private func() (string, error)) (*Remotes, error) {
	standIns, err := parseStandIns(sources)
	return &Remotes{standIns: standIns, private: private}, err
}

// Repositories opens those that one side names. It is safe for concurrent use.
type Repositories struct {
	// Own is the repository that holds the path of the command line, and Start that path in it. At the base it may be missing.
	Own   *Repository
	Start string

	shared *Remotes
	at     source.Checkout
	// working is the top of the user's checkout, and addresses are those of its remotes.
	working   string
	addresses []string

	folders   memo.Map[string, *Repository]
	onDisk    memo.Map[revision, *Repository]
	charts    memo.Map[[3]string, Located]
	completed memo.Map[string, Located]
}

type revision struct {
	url string
	ref Ref
}

// Side returns the repositories of one side. The path is that of the command line, in the working tree.
func (r *Remotes) Side(ctx context.Context, at source.Checkout, path string) (*Repositories, error) {
	path = checkout.Physical(path)
	side := &Repositories{shared: r, at: at, working: checkout.Root(path)}
	if side.working == "" {
		side.working = rootWithoutGit(path)
	} else {
		urls, err := r.remotes.Get(side.working, func() ([]string, error) { return checkout.Remotes(ctx, side.working) })
		if err != nil {
			return nil, fmt.Errorf("cannot list the remotes of this checkout: %w", err)
		}
		for _, url := range urls {
			side.addresses = append(side.addresses, address(url))
		}
	}
	start, err := filepath.Rel(side.working, path)
	side.Own, side.Start = side.folder(side.working), filepath.ToSlash(start)
	return side, err
}

// Shared returns the work that is done once for both sides.
func (r *Repositories) Shared() *Shared { return &r.shared.work }

// rootWithoutGit lets the working folder stand for the repository, if it holds the path.
func rootWithoutGit(path string) string {
	if here := checkout.Physical("."); checkout.Within(here, path) {
		return here
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// folder returns a folder of the working tree, or one outside it, as this side has it.
func (r *Repositories) folder(path string) *Repository {
	repository, _ := r.folders.Get(checkout.Physical(path), func() (*Repository, error) {
		repository := &Repository{Root: checkout.Physical(r.at.Base.Place(path)), guard: cmp.Or(r.at.Guard, &checkout.Guard{}), shared: r.Shared()}
		if r.at.Base != nil {
			repository.Commit = r.at.Base.Commit
		}
		return repository, nil
	})
	return repository
}

// IsOwn reports whether a URL names the checkout: it is one of its remotes, or has the checkout as its stand-in.
func (r *Repositories) IsOwn(url string) bool {
	if in, rest, found := r.shared.standIns.find(url); found && rest == "" {
		if in.url == "" {
			return checkout.Physical(in.path) == r.working
		}
		if slices.Contains(r.addresses, address(in.url)) {
			return true
		}
	}
	return slices.Contains(r.addresses, address(url))
}

// IsOtherBranch reports whether a branch is neither the base of the pull request nor a usual default.
func (r *Repositories) IsOtherBranch(name string) bool {
	base, name := r.Own.guard.Base, strings.TrimPrefix(name, "refs/heads/")
	if base == nil || slices.Contains([]string{"", "HEAD", "main", "master"}, name) {
		return false
	}
	// A commit does not tell its branch.
	return !isCommit(base.Ref) && !strings.HasSuffix("/"+base.Ref, "/"+name)
}

// OnDisk returns the repository at a URL if that takes no clone, and else nil. What is cloned is the same for both
// sides, so its URL and its Ref may stand for it among an entry's inputs.
func (r *Repositories) OnDisk(ctx context.Context, url string, ref Ref) *Repository {
	repository, _ := r.onDisk.Get(revision{url, ref}, func() (*Repository, error) { return r.findOnDisk(ctx, url, ref), nil })
	return repository
}

func (r *Repositories) findOnDisk(ctx context.Context, url string, ref Ref) *Repository {
	dir := r.working
	if !r.IsOwn(url) {
		if dir = r.standInFor(url).path; dir == "" {
			return nil
		}
	}
	isBare := checkout.Exists(filepath.Join(dir, "objects")) && checkout.Exists(filepath.Join(dir, "HEAD"))
	switch {
	case isBare:
		return nil
	case !checkout.Exists(filepath.Join(dir, ".git")), ref.isHead():
		return r.folder(dir)
	case dir == r.working && !r.shared.pins(ctx, dir, ref):
		return r.folder(dir)
	}
	return nil
}

// Git opens the repository at a URL. Any branch of the checkout's own means the side that is being read; a tag, a
// commit or a range means that commit, as the deployer would not see the side's files.
func (r *Repositories) Git(ctx context.Context, url string, ref Ref) (*Repository, error) {
	if repository := r.OnDisk(ctx, url, ref); repository != nil {
		return repository, nil
	}
	// The checkout may lack tags, and only the server knows all that a range could mean.
	if r.IsOwn(url) && ref.exact() {
		if repository, err := r.shared.clone(ctx, r.working, ref); err == nil {
			return repository, nil
		}
	}
	in := r.standInFor(url)
	from := cmp.Or(in.path, in.url, url)
	if in.path == "" && !isRemote(from) && !r.IsOwn(url) {
		return nil, fmt.Errorf("refused the repository %s, which is no https or ssh URL; to read it, pass --source %[1]s=PATH", Redacted(url))
	}
	repository, err := r.shared.clone(ctx, from, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s at %s: %s. If you have a copy, pass --source %[1]s=PATH",
			Redacted(url), ref, strings.TrimRight(Redacted(err.Error()), "."))
	}
	return repository, nil
}

// standInFor returns that of a git repository, or the zero value.
func (r *Repositories) standInFor(url string) standIn {
	in, rest, _ := r.shared.standIns.find(url)
	switch {
	case in.url != "":
		in.url += rest
	case in.path != "" && checkout.Within(in.path, filepath.Join(in.path, rest)):
		in.path = filepath.Join(in.path, rest)
	default:
		return standIn{}
	}
	return in
}

// File returns what stands in for the URL of a file, or else the URL.
func (r *Repositories) File(url string) string {
	in := r.standInFor(url)
	if in.path != "" {
		return r.at.Base.Path(in.path)
	}
	return cmp.Or(in.url, url)
}
