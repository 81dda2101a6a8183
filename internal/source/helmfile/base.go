package helmfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// variablesAtBase returns the job's variables that name a path of the checkout, such as CI_PROJECT_DIR, with the base's
// path in its place. A helmfile would otherwise read the working tree's files on both sides.
func (o Options) variablesAtBase() (variables []string) {
	if o.Base == nil {
		return nil
	}
	for _, variable := range os.Environ() {
		name, path, _ := strings.Cut(variable, "=")
		if !filepath.IsAbs(path) || holdsSettings(name) {
			continue
		}
		if atBase := o.Base.Path(path); o.Base.Working(atBase) != atBase && exists(atBase) {
			variables = append(variables, name+"="+atBase)
		}
	}
	return variables
}

// holdsSettings reports whether a variable tells programs where their own files are, which are the job's on both sides.
func holdsSettings(variable string) bool {
	return slices.Contains([]string{"HOME", "PATH"}, variable) || strings.HasPrefix(variable, "XDG_") || strings.HasPrefix(variable, "HELM_")
}

// checkReadsTheBase refuses a release of the base for which helmfile reads a file of the working tree that has changed.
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
