package cmd

import (
	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
)

// onceOnly names the flags whose values cannot add up. Those of Helm and helm-diff are not among them, as scripts count
// on the last one to win there.
func onceOnly() []string {
	return []string{
		"base", "expect", "max-impact", "comment", "marker", "max-size", "concurrency", "target-kube-version", "check-permissions", "mask-secrets",
		"expand-embedded", "check-images", "skip-deps", "all", "all-namespaces", "old-version", "new-version", "old-kube-context", "new-kube-context",
	}
}

// onceValue refuses a second value that is not the first.
type onceValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (o onceValue) Set(text string) error {
	before := o.String()
	if err := o.Value.Set(text); err != nil {
		return err
	}
	if o.flag.Changed && o.String() != before {
		return &cmdline.TwiceError{Flag: o.flag.Name}
	}
	return nil
}

func refuseRepeats(flags *pflag.FlagSet) {
	for _, name := range onceOnly() {
		if flag := flags.Lookup(name); flag != nil {
			flag.Value = onceValue{Value: flag.Value, flag: flag}
		}
	}
}
