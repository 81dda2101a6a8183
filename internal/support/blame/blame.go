// Package blame tells a commit whose own files are wrong, and which was therefore never deployed, from one that this
// job cannot download, read or run. An error that nothing has marked counts as the latter.
package blame

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

type filesError struct{ error }

func (e filesError) Unwrap() error { return e.error }

type accessError struct{ error }

func (e accessError) Unwrap() error { return e.error }

// OnFiles marks an error that any deployer would meet too, unless its cause is one of access. It keeps nil as it is.
func OnFiles(err error) error {
	if err == nil {
		return nil
	}
	return filesError{err}
}

// OnAccess marks an error that a deployer need not meet: it may reach a server, or run a program, that this job cannot.
// It keeps nil as it is.
func OnAccess(err error) error {
	if err == nil {
		return nil
	}
	return accessError{err}
}

// IsOnFiles reports whether the error is marked so, and has no cause of another kind.
func IsOnFiles(err error) bool { return has[filesError](err) && !IsOnAccess(err) }

// IsOnAccess reports whether the error is marked so, is a timeout, or is a failure of the system.
func IsOnAccess(err error) bool {
	isWrongPath := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
	isCutShort := has[*deadline.ExceededError](err) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return has[accessError](err) || isCutShort || has[syscall.Errno](err) && !isWrongPath
}

// Reworded returns an error with another text and the same blame, for one whose own text may not be shown.
func Reworded(err error, text string) error {
	switch reworded := errors.New(text); {
	case IsOnAccess(err):
		return OnAccess(reworded)
	case IsOnFiles(err):
		return OnFiles(reworded)
	default:
		return reworded
	}
}

func has[T error](err error) bool {
	_, found := errors.AsType[T](err)
	return found
}
