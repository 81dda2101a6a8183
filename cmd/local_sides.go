package cmd

import (
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/run"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// sideFlags come on top of the shared ones, for one side of `local`.
type sideFlags struct {
	name, version string
	files, set    []string
}

func (s *sideFlags) register(f *pflag.FlagSet) {
	cmdline.PathsVar(f, &s.files, s.name+"-values", "values of the "+s.name+" side from a file or a URL, after those of --values (repeatable)")
	f.StringArrayVar(&s.set, s.name+"-set", nil, "values of the "+s.name+" side as KEY=VALUE,..., after those of --set (repeatable)")
	f.StringVar(&s.version, s.name+"-version", "", "version of the "+s.name+" chart, in place of --version")
}

func (l *localFlags) request(target run.Target, old, next string) (request run.Local, err error) {
	request = run.Local{Target: target, Flags: l.operation}
	// Each side has all its values, and takes over none.
	l.spec.Options.ResetValues = true
	l.spec.Source.Keyring = cmp.Or(l.spec.Source.Keyring, cmdline.DefaultKeyring())
	if request.Old, err = l.old.side(l.spec, old); err != nil {
		return request, err
	}
	if request.New, err = l.next.side(l.spec, next); err != nil {
		return request, err
	}
	pipesValues := slices.ContainsFunc(slices.Concat(request.Old.Values.Files, request.New.Values.Files), helm.IsStdin)
	switch {
	case old == "-" && next == "-":
		return request, errors.New("stdin can be only one of the sides")
	case pipesValues && slices.Contains([]string{old, next}, "-"):
		return request, errors.New("stdin cannot hold both manifests and values")
	case request.Old.Rendered && request.New.Rendered && !reflect.ValueOf(l.spec.Values).IsZero():
		return request, errors.New("both sides are rendered manifests, which take no values")
	}
	return request, nil
}

func (s *sideFlags) side(shared side.Spec, name string) (run.LocalSide, error) {
	one := run.LocalSide{Spec: shared}
	one.Source.Chart, one.Source.Version = name, cmp.Or(s.version, shared.Source.Version)
	one.Values.Files, one.Values.Set = slices.Concat(shared.Values.Files, s.files), slices.Concat(shared.Values.Set, s.set)
	// A chart of --repo has a bare name, and the other side may be on disk.
	if name == "-" || strings.ContainsAny(name, `./\`) {
		one.Source.Repo = ""
	}
	one.Rendered = one.Source.Repo == "" && isRendered(name)
	if one.Rendered && len(s.files)+len(s.set)+len(s.version) > 0 {
		return one, fmt.Errorf("the %[1]s side is rendered manifests, so --%[1]s-values, --%[1]s-set and --%[1]s-version do not apply", s.name)
	}
	return one, nil
}

// keepingPipes returns a side's values files, with a private file for each pipe that only this side is given.
func (s *sideFlags) keepingPipes(files []string, private *privateFolder) ([]string, error) {
	files = slices.Clone(files)
	for i := len(files) - len(s.files); i < len(files); i++ {
		if !checkout.IsPipe(files[i]) {
			continue
		}
		var data []byte
		var err error
		if helm.IsStdin(files[i]) {
			data, err = io.ReadAll(os.Stdin)
		} else {
			data, err = os.ReadFile(files[i])
		}
		dir, folderErr := private.make()
		if err = cmp.Or(err, folderErr); err != nil {
			return nil, err
		}
		files[i] = filepath.Join(dir, s.name+"-values")
		if err := os.WriteFile(files[i], data, 0o600); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// isRendered tells manifests from a chart's folder, archive or reference.
func isRendered(name string) bool {
	info, err := os.Stat(name)
	switch {
	case name == "-":
		return true
	case err != nil:
		return helm.Scheme(name) == "" && !crd.IsChart(name)
	case info.IsDir():
		_, missing := os.Lstat(filepath.Join(name, "Chart.yaml"))
		return missing != nil
	case !info.Mode().IsRegular():
		return true
	}
	return filepath.Ext(name) != ".tgz" && !isGzip(name)
}

func isGzip(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = gzip.NewReader(file)
	return err == nil
}

// isMistypedPath reports whether a chart that is not on disk is no URL, and hardly repo/chart either.
func isMistypedPath(name string) bool {
	if name == "-" || fileExists(name) || helm.Scheme(name) != "" {
		return false
	}
	neighbours, _ := filepath.Glob(filepath.Join(filepath.Dir(name), "*", "Chart.yaml"))
	return strings.Count(name, "/") != 1 || len(neighbours) > 0
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
