package check

import (
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// cause says why a write, a deletion or a pod is refused. It may quote any part of the object.
func (in *Input) cause(o *simulate.Outcome, cause simulate.Cause) string {
	switch c := cause.(type) {
	case *merge.Refusal:
		if c.Reason == merge.Exists && o.Part == deploy.InHooks {
			return "it exists, and its delete policy does not let " + in.Writer + " delete it first"
		}
		return c.Message
	case simulate.Invalid:
		return invalid(c)
	case simulate.Unreadable:
		return "the API server cannot read it: " + c.Err.Error()
	case simulate.VariablesSetByHand:
		return fmt.Sprintf("the variable %s of the container %s would have both a value and a valueFrom", c.Variables[0].Name, c.Variables[0].Container)
	case simulate.VersionWithdrawn:
		return comesFirst(c.By) + ", and then the cluster no longer serves " + o.Desired.APIVersion
	case simulate.NameTaken:
		return in.nameTaken(o, c)
	case simulate.NoOriginal:
		return "it exists, and " + in.Writer + " fails on an object that the revision it starts from does not have"

	case simulate.NamespaceMissing:
		return fmt.Sprintf("namespaces %q not found", c.Name)
	case simulate.NamespaceTerminating:
		return "the namespace " + c.Name + " is being terminated, so nothing can be created in it"
	case simulate.NamespaceDeleted:
		return "the release " + c.By.String() + " deletes the namespace " + c.Name + " first"
	case simulate.Allocated:
		return fmt.Sprintf("%s is already allocated to %s when %s asks for it", allocation(c.Allocation), c.Holder, in.Writer)
	case simulate.PortOutOfRange:
		return fmt.Sprintf("the node port %d is not between %d and %d", c.Port, c.Lowest, c.Highest)

	case simulate.PolicyDenies:
		return policyWithBinding(admission.Verdict(c)) + " denied request: " + c.Message
	case simulate.WebhookUnserved:
		return webhookUnserved(c)
	case simulate.OverQuota:
		return fmt.Sprintf("with it, what %s writes brings %s to %s, and the quota %s allows %s", in.Writer, c.Resource, &c.Total, c.Quota, &c.Hard)
	case simulate.ClaimCannotGrow:
		return "it grows, and only a claim whose StorageClass has allowVolumeExpansion can"
	case simulate.ViolatesPodSecurity:
		return after(c.After, "then ") + "it " + c.Violation
	case simulate.NoPriorityClass:
		return "no PriorityClass with name " + c.Name + " was found"
	case simulate.QuotaDemands:
		return fmt.Sprintf("the quota %s demands that each container specify %s", c.Quota, strings.Join(c.Resources, ", "))
	case simulate.NoRoomForPods:
		lead := "they bring"
		if c.Surge {
			lead = "the rollout starts a new pod before it stops an old one, which brings"
		}
		return fmt.Sprintf("%s %s to %s, and the quota %s allows %s", lead, c.Resource, &c.Total, c.Quota, &c.Hard)

	case simulate.RefusedByClient:
		return in.Writer + " validates the items of a List itself, and finds an " + strings.Join(c.Fields, ", ")
	case simulate.TooLargeToApply:
		return fmt.Sprintf("a client-side apply keeps a copy of it in an annotation, and that takes %d bytes of the %d that annotations may have", c.Size, c.Limit)
	case deploy.NoName:
		return "resource name may not be empty"
	case deploy.TwoNames:
		return "metadata.name and metadata.generateName cannot both be set"
	case deploy.NoNamespace:
		return "namespace not specified"
	case deploy.UnreadableMetadata:
		return fmt.Sprintf("it has metadata that %s cannot read: %v; labels and annotations are maps of strings", in.Writer, c.Err)
	case deploy.InvalidSpec:
		return invalid(simulate.Invalid{Problems: c.Problems})
	case deploy.InvalidLabels:
		return c.Err.Error()
	case deploy.AdoptsWithReplace:
		return "an install that adopts objects cannot use server-side apply and --force-replace together"
	}
	return unworded(cause)
}

// unworded keeps a reason that lacks its words from being lost. A test sees to it that there is none.
func unworded(reason any) string { return fmt.Sprintf("%T%+[1]v", reason) }

func invalid(c simulate.Invalid) string {
	const most = 5
	problems := strings.Join(c.Problems[:min(most, len(c.Problems))], "; ")
	if len(c.Problems) > most {
		problems += "; and more"
	}
	switch {
	case c.ComesFirst:
		return "it does not fit the CRD " + c.ByCRD + " that comes first: " + problems
	case c.ByCRD != "":
		return "by its CRD it is invalid: " + problems
	}
	return problems
}

func (in *Input) nameTaken(o *simulate.Outcome, c simulate.NameTaken) string {
	first := map[deploy.Part]string{
		deploy.InHooks: "a hook of the same name", deploy.InManifest: "the manifest", deploy.InCRDs: "crds/", deploy.InHousekeeping: in.Settings.CreateNamespace,
	}[c.By] + " creates it first"
	if c.Itself {
		first = "the hook's own first run has created it"
	}
	switch {
	case c.OtherPod:
		return first + " with another pod template, which no Job can change"
	case o.Part == deploy.InHooks:
		return first + ", and its delete policy does not let " + in.Writer + " delete that"
	}
	return first + ", and " + in.Writer + " then fails as it exists"
}

func webhookUnserved(c simulate.WebhookUnserved) string {
	lack := "has no ready endpoints"
	if c.NoService {
		lack = "does not exist"
	}
	return fmt.Sprintf("%sthe webhook %s must be called for it, but the Service %s %s", after(c.After, ""), c.Webhook, c.Service, lack)
}

func policyWithBinding(verdict admission.Verdict) string {
	return fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", verdict.Policy, verdict.Binding)
}

func allocation(a simulate.Allocation) string {
	if a.Address != "" {
		return "the cluster address " + a.Address
	}
	return fmt.Sprint("the node port ", a.NodePort)
}

func comesFirst(e simulate.Earlier) string {
	if e.Deleted {
		return e.Object.String() + " is deleted first"
	}
	return e.Object.String() + " is written first"
}

// after is the start of a sentence about what follows from an earlier change, if there is one.
func after(e *simulate.Earlier, then string) string {
	if e == nil {
		return ""
	}
	return comesFirst(*e) + ", and " + then
}

// condition completes "It passes only if".
func (in *Input) condition(condition simulate.Condition) string {
	switch c := condition.(type) {
	case simulate.NotYetSeen:
		return "it is written before the API server has taken in " + c.Object.String()
	case simulate.SeenInTime:
		return "the API server has taken in by then that " + excuse(c.Excuse)
	case simulate.QuotaCatchesUp:
		return "the race with the quota's controller, which has yet to see what " + in.Writer + " has just changed or deleted, goes the right way"
	case simulate.ServerReady:
		if c.OrUnseen {
			return "it is written after " + c.Workload.String() + " has a pod ready, or before the API server has taken in the webhook"
		}
		return "it is written after " + c.Workload.String() + " has a pod ready"
	case simulate.GivenUpBeside:
		return "the release " + c.By.String() + ", which this one does not need, has given it up by then"
	case simulate.OtherPortRange:
		return "the cluster has another --service-node-port-range"
	case simulate.HookClears:
		return "the hook " + c.Job.String() + ", which runs first and has the right to, clears the way"
	case simulate.JobExpired:
		return "the Job has finished by then, and the cluster has deleted it for its ttlSecondsAfterFinished"
	case simulate.InstalledAnew:
		return in.Deployer + " uninstalls the release after this failure and installs it anew, as it is set to"
	case simulate.SuspendedFirst:
		return "the " + in.Entry + " is suspended first, and then it fails when that is resumed"
	case simulate.Placeholders:
		return "the values that could not be had here make it otherwise"
	case simulate.Mutator:
		return mutator(c) + " changes it to fit"
	case admission.Doubt:
		return map[admission.DoubtKind]string{
			admission.SameValueFilledIn:    "the cluster has filled in that very value",
			admission.DefaultMeetsRule:     "the " + c.About + " that the cluster fills in meets the rule",
			admission.NamespaceNotSelected: "the labels of its namespace, which are not known, leave it out",
			admission.ConditionsNotMet:     "the policy's conditions, which hang on " + c.About + ", leave it out",
			admission.PatchJoinsItems:      "the patch joins the two items",
		}[c.Kind]
	}
	return unworded(condition)
}

func mutator(m simulate.Mutator) string {
	switch {
	case m.Name == "":
		return "a mutating webhook, of which these credentials may list none,"
	case m.IsPolicy:
		return "the MutatingAdmissionPolicy " + m.Name
	}
	return "the webhook " + m.Name
}

// excuse says why the refusal of a dry-run does not count.
func excuse(excuse simulate.Excuse) string {
	switch e := excuse.(type) {
	case simulate.Earlier:
		return comesFirst(e)
	case simulate.OnlyDryRun:
		return "only a dry-run is refused"
	case simulate.NamespaceMissing:
		return "the namespace " + e.Name + " does not exist yet"
	case simulate.NamesakeFirst:
		return "an object of the same name is written first"
	case simulate.MayNotGrant:
		return "these credentials may not grant what it grants"
	case simulate.GivenUp:
		return e.Holder.String() + " gives up " + allocation(e.Allocation) + " first"
	case simulate.QuotaChanges:
		return "the quota " + e.Name + " or its use changes first"
	case simulate.RecordsPruned:
		return "old records are deleted first"
	case simulate.CRDChanges:
		return "the CRD " + e.Name + " changes first"
	}
	return unworded(excuse)
}
