package cmd

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// checkRuleFiles refuses a file of rules that a pull request has turned into a link, as an error would quote what that leads to.
func checkRuleFiles(given *pflag.FlagSet, guard *checkout.Guard) error {
	if guard == nil && given.Changed("base") {
		guard = &checkout.Guard{}
	}
	for _, name := range []string{"ignore-file", "allow-file", "policy"} {
		flag := given.Lookup(name)
		if flag == nil {
			continue
		}
		for _, path := range flag.Value.(pflag.SliceValue).GetSlice() {
			if err := guard.CheckAll(path, ""); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	return nil
}
