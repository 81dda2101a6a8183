package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
)

// TwiceError says that a flag which takes one value is given two.
type TwiceError struct{ Flag string }

func (e *TwiceError) Error() string {
	return "--" + e.Flag + " is given twice, and takes only one value; leave one out"
}

// Problem words an error of pflag, which quotes the whole argument. Where several were given as one, or
// a value was joined to a mistyped flag, that may hold a password.
func Problem(err error) string {
	const cure = "give each flag and each value as an argument of its own"
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if unknown.GetSpecifiedShortnames() != "" {
			return "unknown shorthand flag: -" + unknown.GetSpecifiedName()
		}
		if end := strings.IndexFunc(unknown.GetSpecifiedName(), notInFlagName); end >= 0 {
			return fmt.Sprintf("unknown flag: more text follows --%s; %s", unknown.GetSpecifiedName()[:end], cure)
		}
	}
	if twice, ok := errors.AsType[*TwiceError](err); ok {
		return twice.Error()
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

// UnknownFlag names the flag that an error of pflag is about. It is empty for other errors, and where more than a name was given.
func UnknownFlag(err error) string {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return ""
	}
	// A long name after one dash reads as many short ones.
	name, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	if strings.ContainsFunc(strings.ToLower(name), notInFlagName) {
		return ""
	}
	return name
}

// Hint names the flag that an unknown one was most likely meant to be.
func Hint(err error, flags *pflag.FlagSet) string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest := suggest.Nearest(UnknownFlag(err), names); nearest != "" {
		return " (did you mean --" + nearest + "?)"
	}
	return ""
}
