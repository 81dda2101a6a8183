package argocd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/blame"
	"github.com/helm-diff2/helm-diff2/internal/support/textfile"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// givenValueFiles returns those of -f as this side has them. The base may not have one yet.
func (r *reading) givenValueFiles() (files []valueFile, _ error) {
	for _, name := range r.options.ValueFiles {
		at, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		at = r.Repositories.Base.Path(at)
		if err := r.Repositories.Own.Guard().Check(at, ""); err != nil {
			return nil, err
		}
		text, err := os.ReadFile(at)
		if errors.Is(err, fs.ErrNotExist) && r.Repositories.Base != nil {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot read the values of -f: %w", err)
		}
		r.Repositories.Own.MarkRead(at)
		files = append(files, valueFile{file: file{name: name, text: string(text)}, path: at})
	}
	return files, nil
}

// followLiveRoots takes in the cluster's Applications that deploy the chart of the command line, as they know its values.
func (r *reading) followLiveRoots(ctx context.Context) error {
	entries, _ := r.Repositories.Own.List(r.path) // It may be a file.
	if r.Live == nil || r.options.hasValues() || toolOf(entries) != helmTool {
		return nil
	}
	// A root that cannot be seen is judged as one that is not there.
	live, _ := r.Live.List(ctx, apiVersion, "Application", "", "")
	for _, fields := range live {
		var app application
		deploysIt := func(s source) bool {
			return s.Path != "" && path.Clean(s.Path) == r.path && r.Repositories.IsOwn(s.RepoURL)
		}
		if decode(fields, &app) != nil || !slices.ContainsFunc(app.sources(), deploysIt) {
			continue
		}
		// One that deploys itself will be what the chart says.
		app.keepsNulls = func() bool { return true }
		for _, object := range r.follow(ctx, &node{declaration: declaration{app: &app}}) {
			if object.Kind == "Application" && object.Name == app.Metadata.Name && cmp.Or(object.Namespace, usualNamespace) == app.Metadata.Namespace {
				fields = object.Fields()
			}
		}
		if err := r.add(&node{sentWithNulls: true}, "Application", app.Metadata.Namespace, fields); err != nil {
			return err
		}
	}
	return r.followAll(ctx, nil)
}

// judgeRootCharts keeps a chart that no Application deploys from being rendered with the wrong values in silence.
// declared holds what each of the roots has rendered.
func (r *reading) judgeRootCharts(roots []*node, declared [][]*manifest.Object) error {
	isTaken, used := false, r.graph.folders()
	for i, root := range roots {
		entries, _ := r.Repositories.Own.List(root.file) // It has just been read.
		if toolOf(entries) != helmTool || !root.declares {
			continue
		}
		if isTaken = true; r.options.hasValues() || used[root.file] || root.entry.Unrenderable != nil {
			continue
		}
		first := slices.IndexFunc(declared[i], func(object *manifest.Object) bool { return kindMeant(object) != "" })
		const cure = "Pass its values with -f or --set; if it is deployed with none, pass its values.yaml."
		spare := r.spareValueFiles(root.file)
		if len(spare) == 0 {
			if first >= 0 {
				r.graph.doubt(declared[i], gitops.Unchecked{Message: "The chart " + root.file + ", which declares it, is rendered with its defaults.", Fix: cure})
			}
			continue
		}
		err := blame.OnAccess(fmt.Errorf("no Application here deploys the chart %s, so it is not known whether it gets %s. %s", root.file, strings.Join(spare, " or "), cure))
		if first < 0 && root.file == r.path {
			return err
		}
		inputs := []string{root.entry.Inputs}
		for _, name := range spare {
			inputs = append(inputs, digestOrError(r.Repositories.Own, name))
		}
		root.entry.Parts, root.entry.Unrenderable, root.entry.Inputs, root.entry.MayReadAnyFile = nil, err, digest(inputs), true
		r.graph.addGap(root)
	}
	if r.options.hasValues() && !isTaken && r.Repositories.Base == nil {
		return fmt.Errorf("-f and --set are for a chart that declares Applications and that none deploys, and %s holds none", r.path)
	}
	return nil
}

// spareValueFiles returns the files of a chart that look like values, and that Helm does not read by itself.
func (r *reading) spareValueFiles(folder string) []string {
	names, _ := r.Repositories.Own.Files(folder) // It has just been rendered.
	return slices.DeleteFunc(names, func(name string) bool {
		relative := strings.TrimPrefix(name, folder+"/")
		top, _, isBelow := strings.Cut(relative, "/")
		isHelms := slices.Contains([]string{"Chart.yaml", "values.yaml", "requirements.yaml", "templates", "charts", "crds", "ci", "tests"}, top)
		isYAML := textfile.IsManifest(name) && path.Ext(name) != ".json"
		return isHelms || !isYAML || strings.HasPrefix(top, ".") || isBelow && !strings.Contains(relative, "values")
	})
}
