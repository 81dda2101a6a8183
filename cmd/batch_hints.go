package cmd

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/settings"
)

// nothingToPlan says which sources a repository seems to have, and prints the settings file for them.
func nothingToPlan(command *cobra.Command, dir string) error {
	seen := settingsKeys().Discover(dir)
	if len(seen) == 0 {
		return usageError(command, "nothing to plan: give a FILE or one of "+strings.Join(dashed(sourceFlags()), ", ")+", or name targets in "+settings.Name)
	}
	var arguments []string
	for _, one := range seen {
		arguments = append(arguments, strings.TrimPrefix("--"+one.Key+" "+one.Path, "--"+settings.ListKey+" "))
	}
	return fmt.Errorf("nothing to plan: there is no helmfile.yaml, and no target in %s. These look like sources: %s\n"+
		"Give one to the command, or save this as %[1]s at the top of the repository:\n\n%[3]s",
		settings.Name, strings.Join(arguments, ", "), strings.TrimSpace(settings.Sample(seen)))
}

// explain adds the target's name to its error, and the flag that was meant for what is no list.
func (t batchTarget) explain(err error) error {
	if t.name != "" {
		err = fmt.Errorf("%s: %w", t.name, err)
	}
	if t.key != settings.ListKey {
		return err
	}
	switch meant := settingsKeys().Meant(t.path); {
	case meant == "":
		return err
	case t.inFile != "":
		return fmt.Errorf("%w\nIf it is no list of batch, did you mean the key %s?", err, meant)
	default:
		return fmt.Errorf("%w\nIf it is no list of batch, did you mean --%s %s?", err, meant, t.path)
	}
}

const noKubeconfig = "No kubeconfig names this cluster; give --kubeconfig, or plan with no cluster by --base origin/main"

func lacksKubeconfig(place cluster.Settings) bool {
	_, server := place.Destination()
	return server == "" && os.Getenv("KUBERNETES_SERVICE_HOST") == ""
}

// hintAtBase has the error of each unit say how to do without a cluster, where no kubeconfig names its own.
func hintAtBase(units []source.Unit) {
	lacks := map[[3]string]bool{}
	for i, unit := range units {
		place := [3]string{unit.Cluster.Kubeconfig, unit.Cluster.Context, unit.Cluster.APIServer}
		if _, asked := lacks[place]; !asked {
			lacks[place] = lacksKubeconfig(unit.Cluster)
		}
		if lacks[place] && unit.ClusterHint == "" {
			units[i].ClusterHint = noKubeconfig
		}
	}
}

// withHintAtBase does the same for a source that has asked the cluster for its list.
func withHintAtBase(err error, like source.Unit) error {
	_, isRequest := errors.AsType[*url.Error](err)
	if isRequest && like.Flags.AsksCluster() && lacksKubeconfig(like.Cluster) {
		return fmt.Errorf("%w\n%s", err, noKubeconfig)
	}
	return err
}
