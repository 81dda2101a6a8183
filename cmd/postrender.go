package cmd

import (
	"errors"
	"os"
	"strconv"

	"github.com/helm-diff2/helm-diff2/internal/helm"
	"github.com/helm-diff2/helm-diff2/internal/planner"
)

// postRender is this program under the name helm.PostRendererProgram.
func (a *app) postRender(arguments []string) error {
	if len(arguments) < 2 {
		return errors.New("expected Helm's major version and a post-renderer")
	}
	major, err := strconv.ParseUint(arguments[0], 10, 64)
	if err != nil {
		return err
	}
	return helm.PostRender(planner.New(planner.Environment{}).SDK(major), arguments[1], arguments[2:], os.Stdin, a.stdout)
}
