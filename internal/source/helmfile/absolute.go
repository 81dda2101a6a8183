package helmfile

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/wholefile"
)

// By an absolute path into the checkout, helmfile would read the working tree's file on both sides. So for the base,
// such paths are redirected in its variables, its flags, and the base's copies of the files that it evaluates. They are
// turned back in the values that come out.

// variablesAtBase returns the job's variables that name a path of the checkout, such as CI_PROJECT_DIR, with the base's
// path in its place.
func (o Options) variablesAtBase() (variables []string) {
	if o.Base == nil {
		return nil
	}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if redirected := o.variableAtBase(value); redirected != value && !holdsSettings(name) {
			variables = append(variables, name+"="+redirected)
		}
	}
	return variables
}

func (o Options) variableAtBase(value string) string {
	if !filepath.IsAbs(value) {
		return o.Base.AtBase(value)
	}
	// What only the working tree has may be the job's own, such as a file with its login.
	if atBase := o.Base.Path(value); o.isAtBase(atBase) && exists(atBase) {
		return atBase
	}
	return value
}

func (o Options) isAtBase(path string) bool { return o.Base.Working(path) != path }

// holdsSettings reports whether a variable tells programs where their own files are, which are the job's on both sides.
func holdsSettings(variable string) bool {
	return slices.Contains([]string{"HOME", "PATH"}, variable) || strings.HasPrefix(variable, "XDG_") || strings.HasPrefix(variable, "HELM_")
}

// allStates returns the states with all of their releases. A file of the base that is redirected may lead helmfile to
// other files, so it runs again until there are no more.
func (o Options) allStates(ctx context.Context, environment string) ([]state, error) {
	if o.Base == nil {
		return o.states(ctx, environment, nil)
	}
	redirected := map[string]bool{}
	inFolder, _ := filepath.Glob(filepath.Join(o.Base.Path(o.Path), "*"))
	if err := o.redirect(append(inFolder, o.Base.Path(o.Path)), redirected); err != nil {
		return nil, err
	}
	for {
		known := len(redirected)
		states, err := o.states(ctx, environment, nil)
		for _, s := range states {
			err = cmp.Or(err, o.redirect(s.evaluatedFiles(), redirected))
		}
		if err != nil || len(redirected) == known {
			return states, err
		}
	}
}

// evaluatedSettings returns the files that the state itself is made from.
func (s state) evaluatedSettings() []string {
	bases, _ := s.all["bases"].([]any)
	values, _ := s.all["values"].([]any)
	return append(s.files("", slices.Concat(bases, values, s.Environments[s.environment].Values)), s.file)
}

// evaluatedFiles returns those in which helmfile may find the name of another.
func (s state) evaluatedFiles() []string {
	paths := s.evaluatedSettings()
	for _, r := range s.Releases {
		paths = append(paths, slices.DeleteFunc(slices.Concat(r.valuesFiles(s), s.files("", r.patches())), func(path string) bool { return !isEvaluated(path) })...)
	}
	return withHelpers(paths)
}

// redirect rewrites the base's copies of these files, and adds those that then name the base to redirected. The run
// for another environment may have come first.
func (o Options) redirect(paths []string, redirected map[string]bool) error {
	for _, path := range paths {
		path = checkout.Physical(path)
		data, err := os.ReadFile(path)
		if err != nil || !o.isAtBase(path) {
			continue
		}
		text := o.Base.AtBase(string(data))
		if text != string(data) {
			if err := wholefile.Write(path, []byte(text)); err != nil {
				return err
			}
		}
		if o.Base.AsDeployed(text) != text {
			redirected[path] = true
		}
	}
	return nil
}

// asDeployed turns the base's paths back in the values of a call. Its values files are the recorder's own copies.
func (o Options) asDeployed(c call) error {
	for i := 1; i < len(c.Flags) && o.Base != nil; i++ {
		switch c.Flags[i-1] {
		case "--set", "--set-string":
			c.Flags[i] = o.Base.AsDeployed(c.Flags[i])
		case "--values":
			if data, err := os.ReadFile(c.Flags[i]); err == nil {
				if err := os.WriteFile(c.Flags[i], []byte(o.Base.AsDeployed(string(data))), 0o600); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// checkReadsTheBase refuses a release of the base for which helmfile still reads a file of the working tree that has changed.
func (o Options) checkReadsTheBase(s state, r release) error {
	if o.Base == nil || r.absent() {
		return nil
	}
	for _, path := range slices.Concat(s.environmentFiles(), r.valuesFiles(s), r.otherFiles(s)) {
		if o.Base.Differs(path) {
			return fmt.Errorf("the helmfile names %s by an absolute path, and so cannot read the base's; write a relative one", path)
		}
	}
	return nil
}
