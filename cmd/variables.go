package cmd

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// variable is an environment variable that stands for a flag.
type variable struct {
	name, flag string
	// value turns the variable's text into the flag's, or into nothing if it is to be passed over.
	value func(string) string
}

// As in helm-diff, a switch is on only if its variable is exactly "true".
func ifTrue(value string) func(string) string {
	return func(text string) string {
		if text == "true" {
			return value
		}
		return ""
	}
}

func ifNumber(text string) string {
	if _, err := strconv.Atoi(text); err != nil {
		return ""
	}
	return text
}

func ifBool(text string) string {
	if _, err := strconv.ParseBool(text); err != nil {
		return ""
	}
	return text
}

// reportVariables hold for every command that prints a report.
func reportVariables() []variable {
	return []variable{
		// It comes first, as it gives way to --output and not to that flag's variable.
		{"HELM_DIFF_TOOL", "diff-tool", strings.TrimSpace},
		{"HELM_DIFF_OUTPUT", "output", strings.TrimSpace},
		{"HELM_DIFF_COLOR", "color", ifBool},
		{"HELM_DIFF_FAIL_ON", "fail-on", strings.TrimSpace},
		{"HELM_DIFF_ALLOW_FILE", "allow-file", strings.TrimSpace},
		{"HELM_DIFF_MASK_SECRETS", "mask-secrets", strings.TrimSpace},
	}
}

// planVariables hold for every command that makes a plan.
func planVariables() []variable {
	return append(reportVariables(), variable{"HELM_DIFF_IGNORE_FILE", "ignore-file", strings.TrimSpace})
}

// operationVariables hold for every command that previews one of Helm's.
func operationVariables() []variable {
	return append(planVariables(), variable{"HELM_DIFF_CHECK_PERMISSIONS", "check-permissions", ifBool}, policyVariable(), storageVariable(),
		imagesVariable(), variable{"HELM_DIFF_EXPECT", "expect", strings.TrimSpace})
}

func imagesVariable() variable { return variable{"HELM_DIFF_CHECK_IMAGES", "check-images", ifBool} }

func storageVariable() variable {
	return variable{"HELM_DIFF_STORAGE_NAMESPACE", "storage-namespace", strings.TrimSpace}
}

// upgradeVariables hold for upgrade and batch. helm-diff reads its share of them in upgrade alone.
func upgradeVariables() []variable {
	return append(operationVariables(),
		variable{"HELM_DIFF_OUTPUT_CONTEXT", "context", ifNumber},
		variable{"HELM_DIFF_NORMALIZE_MANIFESTS", "normalize-manifests", ifTrue("true")},
		variable{"HELM_DIFF_THREE_WAY_MERGE", "three-way-merge", ifTrue("true")},
		variable{"HELM_DIFF_THREE_WAY_MERGE_MODE", "three-way-merge-mode", strings.TrimSpace},
		variable{"HELM_DIFF_USE_UPGRADE_DRY_RUN", "dry-run", ifTrue("server")},
		variable{"HELM_DIFF_CRDS_FROM", "crds-from", strings.TrimSpace})
}

func applyVariables(flags *pflag.FlagSet, variables []variable) error {
	for _, v := range variables {
		text, isSet := os.LookupEnv(v.name)
		value := v.value(text)
		// A job whose path to the plans has come out empty must not deploy unchecked.
		if v.flag == "expect" && isSet && value == "" && !flags.Changed(v.flag) {
			return fmt.Errorf("%s is empty; give it the file or folder of the reviewed plans, or unset it", v.name)
		}
		overruled := flags.Changed(v.flag) || v.flag == "diff-tool" && flags.Changed("output")
		if value != "" && !overruled {
			if err := flags.Set(v.flag, value); err != nil {
				return fmt.Errorf("%s: %w", v.name, err)
			}
		}
	}
	return nil
}

func ignoreUnknownFlags() bool { return os.Getenv("HELM_DIFF_IGNORE_UNKNOWN_FLAGS") == "true" }
