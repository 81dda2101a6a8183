package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
)

// flagProblem words an error of pflag, which quotes the whole argument. Where several were given as one, or
// a value was joined to a mistyped flag, that may hold a password.
func flagProblem(err error) string {
	const cure = "give each flag and each value as an argument of its own"
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if unknown.GetSpecifiedShortnames() != "" {
			return "unknown shorthand flag: -" + unknown.GetSpecifiedName()
		}
		if end := strings.IndexFunc(unknown.GetSpecifiedName(), notInFlagName); end >= 0 {
			return fmt.Sprintf("unknown flag: more text follows --%s; %s", unknown.GetSpecifiedName()[:end], cure)
		}
	}
	if unknown, ok := errors.AsType[*gate.UnknownError](err); ok {
		return "--fail-on: " + unknown.Error()
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && strings.ContainsAny(invalid.GetValue(), " \t\n=,\"") {
		return fmt.Sprintf("invalid argument for --%s; %s", invalid.GetFlag().Name, cure)
	}
	if _, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return "bad flag syntax: an argument starts with --- or --="
	}
	return err.Error()
}

func notInFlagName(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_", r)
}
