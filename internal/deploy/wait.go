package deploy

import (
	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Wait says how a deployer waits for the manifest to be ready. In the zero value, it is not known to.
type Wait struct {
	Waiter Waiter
	// ForJobs says that Jobs must finish, and RollsBack that the operation is undone if the time runs out.
	ForJobs, RollsBack bool
}

// Waiter is a way to tell whether an object is ready.
type Waiter int

// The waiters.
const (
	NoWaiter Waiter = iota
	// Poller is Helm 3's, which Helm 4 calls legacy. It knows some built-in kinds, and takes all others for ready.
	Poller
	// Watcher is Helm 4's, which reads the status of every kind.
	Watcher
)

// ReadyToWatcher asks the Watcher's own library about a live object. The error is that it cannot read the status.
func ReadyToWatcher(live map[string]any) (bool, error) {
	result, err := status.Compute(&unstructured.Unstructured{Object: live})
	return err == nil && result.Status == status.CurrentStatus, err
}
