package expect

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/plan"
)

// boundFlags returns those of Helm's flags that make a deploy another one although its objects are the same. It is
// never nil, as that stands for a plan that does not say.
func boundFlags(flags deploy.Flags) []string {
	given := []string{}
	for flag, isGiven := range map[string]bool{
		"--force-replace":                   flags.ForceReplace,
		"--force-conflicts":                 flags.ForceConflicts || flags.ForceConflictsIfServerSide,
		"--take-ownership":                  flags.TakeOwnership,
		"--no-hooks":                        flags.NoHooks,
		"--skip-crds":                       flags.SkipCRDs,
		"--disable-openapi-validation":      flags.DisableOpenAPIValidation,
		"--keep-history":                    flags.KeepHistory,
		"--cascade=orphan":                  flags.Cascade == "orphan",
		"--server-side=" + flags.ServerSide: flags.ServerSide == "true" || flags.ServerSide == "false",
	} {
		if isGiven {
			given = append(given, flag)
		}
	}
	slices.Sort(given)
	return given
}

func (c *comparison) flags(now plan.Binding) {
	if c.binding.Flags == nil || c.reviewed.SameInputs || c.run.Release.SameInputs {
		return
	}
	var differing []string
	for _, flag := range now.Flags {
		if !slices.Contains(c.binding.Flags, flag) {
			differing = append(differing, flag+" is new")
		}
	}
	// helmfile gives some flags to the upgrade alone, which a batch has read from the helmfile.
	mayLackFlags := c.run.AsHelmDiff && !c.binding.AsHelmDiff
	for _, flag := range c.binding.Flags {
		if !slices.Contains(now.Flags, flag) && !mayLackFlags {
			differing = append(differing, flag+" is gone")
		}
	}
	if len(differing) > 0 {
		c.differ("The flags are not the reviewed ones: %s.", listed(differing))
	}
}
