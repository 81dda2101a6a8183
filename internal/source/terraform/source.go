// Package terraform is the source for a plan of Terraform or OpenTofu: each helm_release in its JSON becomes a unit.
package terraform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
)

const (
	stdin = "-"
	// largestMiB is generous, as a plan holds each resource up to four times.
	largestMiB = 512
)

// Source is --terraform.
type Source struct {
	paths, contexts []string
	// plans are read once, as stdin cannot be read again for an earlier base.
	plans memo.Map[string, *planFile]
}

// Register adds its flags.
func (s *Source) Register(f *pflag.FlagSet) {
	f.StringArrayVar(&s.paths, "terraform", nil, "plan the Helm releases in this JSON of a Terraform or OpenTofu plan; - is stdin (repeatable)")
	f.StringArrayVar(&s.contexts, "terraform-context", nil, "the kubeconfig's context for a provider's alias, a module or a resource: NAME=CONTEXT (repeatable)")
}

// Choose says what its flags ask for.
func (s *Source) Choose([]string) (source.Choice, error) {
	_, err := parseContexts(s.contexts)
	if len(s.contexts) > 0 && len(s.paths) == 0 {
		err = errors.New("--terraform-context needs --terraform")
	}
	return source.Choice{Paths: s.paths, Guarded: true}, err
}

// Read returns a unit for each release of the plan.
func (s *Source) Read(ctx context.Context, request source.Request, _ cmdline.Reader) (source.Batch, error) {
	file, err := s.plans.Get(request.Path, func() (*planFile, error) { return readPlan(request) })
	if err != nil {
		return source.Batch{}, err
	}
	request.Secrets.AddResolved(file.sensitive()...)
	named, _ := parseContexts(s.contexts) // Choose has told of an error.
	r := reader{Request: request, file: file, root: rootModule(request.Path), named: named}
	return deadline.Within(ctx, request.Like.Timeout, r.batch)
}

func readPlan(request source.Request) (*planFile, error) {
	name := request.Path
	var text string
	var err error
	if name == stdin {
		name = "stdin"
		text, err = textfile.From(os.Stdin, name, largestMiB)
	} else if err = request.Head.Guard.Check(name, ""); err == nil {
		text, err = textfile.ReadUpTo(name, largestMiB)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read Terraform's plan: %w", err)
	}
	file, err := parsePlan(text)
	if err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return file, nil
}

// rootModule returns the folder that the plan's paths count from: its own if that holds a configuration, and else the working one.
func rootModule(planPath string) string {
	dir := filepath.Dir(planPath)
	entries, _ := os.ReadDir(dir) // The folder of a pipe holds no configuration.
	if !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json"))
		return extension == ".tf" || extension == ".tofu"
	}) {
		dir = "."
	}
	return source.Release{}.Path(dir)
}
