package simulatetest

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
)

// Actions spells those of a script, each as a verb and a name.
func Actions(script deploy.Script) string {
	verbs := map[deploy.Verb]string{
		deploy.Apply: "apply", deploy.Create: "create", deploy.CreateIfMissing: "create-if-missing", deploy.CreateUnlessAdopting: "create-unless-adopting",
	}
	var all []string
	for _, action := range script.Actions {
		switch action := action.(type) {
		case *deploy.Write:
			all = append(all, verbs[action.Verb]+" "+action.Item.Desired.Name)
		case *deploy.Delete:
			all = append(all, "delete "+action.Item.Object().Name)
		case *deploy.AwaitHook:
			all = append(all, "await "+action.Item.Desired.Name)
		case *deploy.AwaitManifest:
			all = append(all, "await manifest")
		case *deploy.PruneHistory:
			all = append(all, "prune history")
		}
	}
	return strings.Join(all, ", ")
}
