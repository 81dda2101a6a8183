package cmd

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpGroup is the flags for one purpose, the common ones first.
type helpGroup struct {
	title string
	flags []string
}

// helpGroups come in the order in which a new user needs them. A flag is listed in the first that has it.
func helpGroups(isBatch bool) []helpGroup {
	group := func(title, flags string) helpGroup { return helpGroup{title, strings.Fields(flags)} }
	// In a batch, the flags for values are those of one source.
	common, ofSources := " values set", ""
	if isBatch {
		common = ""
		for _, source := range settingsKeys().Sources {
			ofSources += " " + strings.Join(source, " ")
		}
	}
	return []helpGroup{
		group("Common", "base comment target "+strings.Join(sourceFlags(), " ")+common+` version install all all-namespaces namespace kube-context
			output fail-on max-impact detailed-exitcode three-way-merge`),
		group("Sources", ofSources),
		group("Gates", "allow allow-file also-fail-on expect"),
		group("Checks", `policy kube-version api-versions crds-from target-kube-version check-permissions check-images dry-run three-way-merge-mode
			disable-validation`),
		group("What counts as a change", "ignore ignore-file include-crds include-tests no-hooks normalize-manifests strip-trailing-cr find-renames revision"),
		group("Report", "context output-file expand-embedded suppress suppress-output-line-regex color no-color diff-tool marker max-size"),
		group("Secrets", "mask mask-secrets suppress-secrets show-secrets show-secrets-decoded"),
		group("Values and rendering", `release set-string set-file set-json set-literal reuse-values reset-values reset-then-reuse-values post-renderer
			post-renderer-args enable-dns skip-schema-validation`),
		group("The chart's source", `repo devel dependency-update username password pass-credentials ca-file cert-file key-file insecure-skip-tls-verify
			plain-http verify keyring`),
		group("How Helm deploys", `allow-unreleased create-namespace wait wait-for-jobs atomic rollback-on-failure take-ownership server-side force-conflicts
			force-replace force skip-crds history-max keep-history cascade ignore-not-found`),
		group("Cluster and run", "kubeconfig storage-namespace timeout concurrency debug help"),
	}
}

// groupFlagsInHelp changes the help of all commands below the root.
func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("groupedFlags", groupedFlags)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}", "{{groupedFlags .LocalFlags}}", 1))
}

func groupedFlags(flags *pflag.FlagSet) string {
	var left []string
	flags.VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			left = append(left, flag.Name)
		}
	})
	if len(left) == 1 {
		return "Flags:\n" + strings.TrimRight(flags.FlagUsages(), "\n")
	}
	// Those of one side of a comparison are the command's own.
	ofOneSide := slices.DeleteFunc(slices.Clone(left), func(name string) bool { return !strings.HasPrefix(name, "old-") && !strings.HasPrefix(name, "new-") })
	groups := append(slices.Insert(helpGroups(flags.Lookup("target") != nil), 1, helpGroup{"One side", ofOneSide}), helpGroup{"Other", slices.Clone(left)})
	var sections []string
	for _, group := range groups {
		listed := pflag.NewFlagSet("", pflag.ContinueOnError)
		listed.SortFlags = false
		for _, name := range group.flags {
			if i := slices.Index(left, name); i >= 0 {
				listed.AddFlag(flags.Lookup(name))
				left = slices.Delete(left, i, i+1)
			}
		}
		if listed.HasFlags() {
			sections = append(sections, group.title+":\n"+strings.TrimRight(listed.FlagUsages(), "\n"))
		}
	}
	return strings.Join(sections, "\n\n")
}
