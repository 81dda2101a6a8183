package simulate

import (
	"context"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// startsOver reports whether the deployer answers the failure of an update by deleting the object.
func startsOver(t turn, failure *Failure) bool {
	switch {
	case failure == nil || t.Write.OnImmutable == deploy.Fail:
		return false
	case failure.Reason == merge.Immutable:
		return true
	}
	return t.Write.OnImmutable == deploy.RecreateIfInvalid && t.effect.before != nil && hasStatusInvalid(failure.Cause)
}

// hasStatusInvalid reports whether the server gives a refusal that status.
func hasStatusInvalid(cause Cause) bool {
	switch cause := cause.(type) {
	case *merge.Refusal:
		return strings.Contains(cause.Message, " is invalid") || strings.Contains(cause.Message, "ValidatingAdmissionPolicy")
	case Invalid:
		return !slices.ContainsFunc(cause.Problems, failsBeforeValidation)
	case deploy.InvalidSpec:
		return !slices.ContainsFunc(cause.Problems, failsBeforeValidation)
	case PolicyDenies:
		// That is a policy's default reason.
		return true
	}
	return false
}

// An apply that does not fit the types of the kind is an internal error.
func failsBeforeValidation(problem string) bool {
	return strings.Contains(problem, "unknown field") || strings.Contains(problem, "server-side apply does not allow")
}

// failureAsNew returns what the object meets once the one that was in its way is gone, or nil.
func failureAsNew(ctx context.Context, v view, t turn, ofUpdate *Failure) *Failure {
	switch {
	case ofUpdate.Reason != merge.Immutable:
		return ofUpdate
	case len(t.validation.invalid) > 0:
		return invalid(ctx, v, t, merge.Rejected, t.validation.invalid, Invalid{})
	}
	return nil
}

// InstalledAnew is the Condition that the deployer uninstalls the release after the failure, and installs it anew.
type InstalledAnew struct{}

// SuspendedFirst is the Condition that the deployer is suspended before it has written anything.
type SuspendedFirst struct{}
