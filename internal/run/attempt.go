package run

import (
	"context"
	"errors"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Result is the plan for one release.
type Result struct {
	// Release has the status Failed if there is no answer. Its messages are free of secrets.
	Release plan.Release
	// Secrets holds the secret values that were met on the way.
	Secrets *secrets.Set
	// UsedRules holds the ignore and mask rules that selected something.
	UsedRules map[string]bool
	// Target is what was asked for.
	Target Target
	// Kinds holds those of the release's objects, and those that its cluster serves.
	Kinds []string

	effects simulate.Effects
	// refusedAtBase are the findings that only the policies of the base give.
	refusedAtBase []plan.Finding
	// compared is kept only for a plan whose changes have their fields.
	compared *compared
	// deployedOtherwise says that a pull request changes the flags or the settings that the release is deployed with.
	deployedOtherwise bool
	// missing is set if the plan failed for want of a record.
	missing *store.NotFoundError
}

// attempt is what is known of a plan before any work is done.
type attempt struct {
	Target
	operation plan.Operation
	secrets   *secrets.Set
	flags     deploy.Flags
	// deployedOtherwise is as in Result.
	deployedOtherwise bool
}

func newAttempt(target Target, operation plan.Operation, passwords ...string) attempt {
	a := attempt{Target: target, operation: operation, secrets: &secrets.Set{}}
	a.secrets.Add(append(passwords, target.Cluster.Token)...)
	return a
}

func (a attempt) under(flags deploy.Flags) attempt {
	a.flags = flags
	return a
}

// attemptOf is newAttempt for a unit, whose secrets may be known from its other side too.
func attemptOf(unit source.Unit, known *secrets.Set) attempt {
	known.Add(unit.Input.Source.Password, unit.Cluster.Token)
	if unit.Absent {
		return attempt{Target: unit.Target, operation: plan.Uninstall, secrets: known, flags: unit.Flags}
	}
	return attempt{Target: unit.Target, operation: plan.Upgrade, secrets: known, flags: unit.Flags}
}

// run returns the work's plan, or the plan that says why there is none.
func (a attempt) run(ctx context.Context, work func(context.Context) (Result, error)) Result {
	result, err := deadline.Within(ctx, a.Timeout, work)
	if err != nil {
		return a.failed(err)
	}
	return result
}

func (a attempt) failed(err error) Result {
	result := a.result(plan.Failed)
	result.Release.Error = shortened(a.secrets.Scrubber()(err.Error()))
	result.missing, _ = errors.AsType[*store.NotFoundError](err)
	return result
}

// result returns a plan that only names the release.
func (a attempt) result(status plan.Status) Result {
	return Result{Target: a.Target, Secrets: a.secrets, deployedOtherwise: a.deployedOtherwise, Release: plan.Release{
		Name: a.Name, Namespace: a.Namespace, KubeContext: a.Cluster.Context, Environment: a.Environment, DeclaredBy: a.DeclaredBy,
		Operation: a.operation, Status: status,
	}}
}

// shortened keeps both ends of a message, as that of a template that includes itself has a thousand links.
func shortened(message string) string {
	const end = 2000
	if len(message) <= 2*end {
		return message
	}
	return strings.ToValidUTF8(message[:end]+" […] "+message[len(message)-end:], "")
}
