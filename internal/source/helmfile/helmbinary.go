package helmfile

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// helmBinary is the Helm that a state names. The zero value stands for the one that has called the plugin.
type helmBinary struct {
	path    string
	version helm.Version
	// unchecked says so if it could not be run.
	unchecked []side.Unchecked
}

// mayNameHelm spares the other helmfiles a second run.
func (o Options) mayNameHelm(s state) bool {
	bases, _ := s.all["bases"].([]any)
	return os.Getenv("HELMFILE_HELM_BINARY") != "" || strings.Contains(o.textOf(append(s.files("", bases), s.file)), "helmBinary")
}

// findHelms gives each state its helmBinary. helmfile prints that only in a run without the recorder, which overrides it.
func (r run) findHelms(ctx context.Context, states []state) {
	if !slices.ContainsFunc(states, r.mayNameHelm) {
		return
	}
	r.unrecorded = true
	built, _, err := r.start(ctx, []string{"build"})
	var own []state
	if err == nil {
		own, err = parseStates(built, r.environment)
	}
	for i, s := range states {
		found := err == nil && len(own) == len(states)
		if found {
			states[i].helm, found = own[i].namedHelm(ctx)
		}
		if !found && r.mayNameHelm(s) {
			states[i].helm.unchecked = []side.Unchecked{{
				Message: "helmfile cannot be run with its helmBinary here, so the plan is for the Helm that has called the plugin.",
				Fix:     "Install that Helm in this job, or call the plugin with one of the same version",
			}}
		}
	}
}

func (s state) namedHelm(ctx context.Context) (_ helmBinary, found bool) {
	path, _ := s.all["helmBinary"].(string)
	if path == "helm" {
		return helmBinary{}, true
	}
	if filepath.Base(path) != path {
		path = s.path(path)
	}
	version, err := helm.Caller(ctx, path, v4.Environment().CacheDir)
	if err != nil {
		return helmBinary{}, false
	}
	return helmBinary{path: path, version: version}, true
}

// withHelmOf has the recorder stand in for the states' own Helm, by whose version helmfile chooses its flags.
func (o Options) withHelmOf(states []state) Options {
	differs := func(s state) bool { return s.helm.path != states[0].helm.path }
	if len(states) > 0 && states[0].helm.path != "" && !slices.ContainsFunc(states, differs) {
		o.Helm, o.HelmVersion = states[0].helm.path, states[0].helm.version.Version
	}
	return o
}
