package cmd

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// baseFlag is --base. A job whose variable is not set must not be taken to mean the cluster.
type baseFlag struct{ ref string }

func (b *baseFlag) register(f *pflag.FlagSet) {
	f.Var(b, "base", "compare the working tree with the merge base of this git ref and HEAD; reads no cluster")
}

func (b *baseFlag) String() string { return b.ref }

func (*baseFlag) Type() string { return "string" }

func (b *baseFlag) Set(ref string) error {
	if ref == "" {
		return errors.New("give a branch or a commit, such as origin/main")
	}
	b.ref = ref
	return nil
}

// rendersAll is for tests, which hold the plans of --base against those that no shortcut has a part in.
func rendersAll() bool { return os.Getenv("HELM_DIFF_TEST_RENDER_ALL") == "true" }

// open checks out the base of the repository that holds a path, and returns the guard of both sides.
func (b *baseFlag) open(ctx context.Context, named string, private *privateFolder, timeout time.Duration, comments bool) (*checkout.Guard, error) {
	dir, err := private.make()
	if err != nil {
		return nil, err
	}
	base, err := deadline.Within(ctx, timeout, func(ctx context.Context) (*checkout.Base, error) {
		return checkout.Open(ctx, named, b.ref, filepath.Join(dir, "base"))
	})
	return &checkout.Guard{Base: base, TrackedOnly: comments}, err
}

// earlier lets a plan go back through the commits before the base. read returns the batch with a guard's base as its own.
func earlier(private *privateFolder, timeout time.Duration, out *output, read func(context.Context, *checkout.Guard) (source.Batch, source.Tools, error)) run.Earlier {
	return func(ctx context.Context, later *checkout.Base) (batch source.Batch, tools source.Tools, _ error) {
		dir, err := private.make()
		if err != nil {
			return batch, tools, err
		}
		base, err := deadline.Within(ctx, timeout, func(ctx context.Context) (*checkout.Base, error) {
			return later.Earlier(ctx, filepath.Join(dir, "base"))
		})
		if base == nil || err != nil {
			return batch, tools, err
		}
		return read(ctx, &checkout.Guard{Base: base, TrackedOnly: out.comments})
	}
}

// privateFolder is where a run keeps what only its user may read. It is made only if it is asked for, as most runs
// need no place to write.
type privateFolder struct{ path string }

func newPrivateFolder() *privateFolder {
	path, _ := filepath.Abs(filepath.Join(os.TempDir(), "diff2-"+cryptorand.Text()))
	return &privateFolder{path: path}
}

// make returns a new folder inside it.
func (p *privateFolder) make() (string, error) {
	if err := os.Mkdir(p.path, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return os.MkdirTemp(p.path, "")
}

func (p *privateFolder) remove() { os.RemoveAll(p.path) }
