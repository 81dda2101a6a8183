// Package simulate works out the fate of each action of a script on a cluster. It knows no deployer.
//
// It takes two passes. The first tries each write alone, on the cluster as it is now, and all at once: Kubernetes cannot
// run one dry-run on the result of another. The second takes the actions in order, and asks the rules what each will meet
// because of those before it.
package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/crd"
	"github.com/helm-diff2/helm-diff2/internal/simulate/serving"
)

// Surroundings is what others do to the cluster around a script.
type Surroundings struct {
	// Earlier holds what the releases that this one needs will have done, in their order. Unordered holds
	// what those intend that stand before it in a batch, but may as well be deployed at the same time.
	Earlier, Unordered Others
	// Batch holds what all other releases of the batch intend, whenever they are deployed. Skipped may be nil.
	Batch   Others
	Skipped Skipped
	// Pending CRDs reach the cluster before the deployer reads the release's objects, and Late ones do not.
	Pending, Late crd.Set
	// Deployed CRDs stand for the cluster's where none is asked.
	Deployed crd.Set
	// Policies are the team's own.
	Policies admission.OwnPolicies
}

// Result is what a script will do.
type Result struct {
	deploy.Script
	// Checks are those that it was worked out with.
	Checks deploy.Checks
	// Outcomes has one for each item of the script, in their order.
	Outcomes []Outcome
	// Leftovers stay in the cluster, and are no item of the script.
	Leftovers []Leftover
	// Effects is what later releases of a batch will find.
	Effects Effects
	// Service is what becomes of the pods, and of all that counts on them.
	Service serving.Report
	// Kubernetes is the cluster's version, or the one that stands for it. ClusterAsked says which.
	Kubernetes   admission.Version
	ClusterAsked bool
	// Missing holds the rights that the script needs and the credentials lack, if that was asked. User is who lacks them,
	// if the cluster tells.
	Missing []deploy.Right
	User    string
}

// setting is all that is given. Nothing changes it.
type setting struct {
	script deploy.Script
	checks deploy.Checks
	around Surroundings
}

// Run simulates a script. With a nil server, the old side stands for the cluster.
func Run(ctx context.Context, server Server, script deploy.Script, checks deploy.Checks, around Surroundings) (Result, error) {
	// A comparison with live objects asks for the server's checks, also where it cannot be made.
	checks.ServerChecks = checks.ServerChecks || server == nil && checks.ThreeWay
	// With no record to compare, a plan goes by the live objects.
	checks.ThreeWay = server != nil && (checks.ThreeWay || script.KeepsNoRecord)
	given := setting{script: script, checks: checks, around: around}
	cluster, err := clusterFor(server, given)
	if err != nil {
		return Result{}, err
	}
	trials := trialsOf(script)
	if err := cluster.try(ctx, trials); err != nil {
		return Result{}, err
	}
	result := Result{Script: script, Checks: checks, Kubernetes: cluster.kubernetes(), ClusterAsked: server != nil}
	if result.Leftovers, err = cluster.traceFailures(ctx, trials); err != nil {
		return Result{}, err
	}
	simulator := newSimulator(given, cluster, trials)
	result.Effects = simulator.run(ctx)
	result.Service = simulator.examineService(ctx)
	if err := cluster.readError(); err != nil {
		return Result{}, err
	}
	for _, t := range trials {
		result.Outcomes = append(result.Outcomes, t.Outcome)
	}
	if script.OnForbiddenUpdate != nil {
		if refused := forbiddenUpdates(result.Outcomes); len(refused) > 0 {
			result, err = Run(ctx, server, *script.OnForbiddenUpdate, checks, around)
			return startedOver(result, refused), err
		}
	}
	result.Missing, result.User, err = cluster.missingRights(ctx, trials)
	return result, err
}
