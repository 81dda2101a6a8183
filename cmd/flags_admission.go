package cmd

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// admissionFlags name rules that a write must pass besides those of the cluster as it is.
type admissionFlags struct{ flags *simulate.Admission }

func (a admissionFlags) register(f *pflag.FlagSet) {
	f.StringArrayVar(&a.flags.PolicyPaths, "policy", nil, "a file or folder of ValidatingAdmissionPolicies that each write must pass (repeatable)")
	f.StringVar(&a.flags.TargetKubeVersion, "target-kube-version", "", "warn of the APIs that this Kubernetes no longer serves")
}

func policyVariable() variable { return variable{"HELM_DIFF_POLICY", "policy", strings.TrimSpace} }
