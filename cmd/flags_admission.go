package cmd

import "strings"

func policyVariable() variable { return variable{"HELM_DIFF_POLICY", "policy", strings.TrimSpace} }
