package helm

import (
	"strconv"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
)

// wait says how Helm waits for the manifest. Helm 3's --wait is a switch, and Helm 4's names a strategy.
func (c Client) wait() deploy.Wait {
	flags := c.Flags
	on, _ := strconv.ParseBool(flags.Wait) // A strategy is no switch.
	wait := deploy.Wait{Waiter: deploy.Watcher, ForJobs: flags.WaitForJobs, RollsBack: flags.RollbackOnFailure}
	switch {
	case !on && flags.Wait != "watcher" && flags.Wait != "legacy" && !flags.RollbackOnFailure:
		return deploy.Wait{}
	case flags.Wait == "legacy" || c.Version.Major() < 4:
		wait.Waiter = deploy.Poller
	}
	return wait
}
