package simulate

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// verdict is what the server's validation would say to one write, whatever else is in the cluster.
type verdict struct {
	// immutable counts only if the write still meets the object that it was held against.
	invalid, immutable []admission.Refusal
	// newerFields are unknown only to a server of this version.
	unknownFields, newerFields []string
}

// validated returns what is refused whether or not the cluster has switched on the gates that are off by default.
func validated(write admission.Write) verdict {
	found := verdict{invalid: admission.Invalid(write), immutable: admission.Immutable(write)}
	if len(found.invalid)+len(found.immutable) == 0 {
		return found
	}
	if gated, differs := write.WithoutGatedFields(); differs {
		found.invalid, found.immutable = inBoth(found.invalid, admission.Invalid(gated)), inBoth(found.immutable, admission.Immutable(gated))
	}
	return found
}

// inBoth is empty if either is. One cause may be told in other words on each side, so then the second counts.
func inBoth(first, second []admission.Refusal) []admission.Refusal {
	if len(first) == 0 {
		return nil
	}
	return second
}

// validator validates in the place of a server of this version.
type validator struct {
	old        deploy.OldSide
	kubernetes admission.Version
}

func (v validator) validate(o Outcome) (found verdict) {
	method := o.Write.Method
	write := admission.Write{Kubernetes: v.kubernetes, Live: o.Merged != nil}
	if o.OnlyMetadataChanges() && v.old != deploy.OldNotDeployed {
		write.Before, write.After = headOf(o.Stored), headOf(o.Desired)
		if found.invalid = admission.InvalidMetadata(write); o.Desired.Kind != "PersistentVolumeClaim" {
			return found
		}
	}
	o = asFarAsValidated(o)
	write.Before, write.After = v.sidesOf(o)
	// The manifest of a revision that failed may never have been written.
	if write.Live && o.Stored != nil && v.old == deploy.OldDeployed {
		write.Stored = o.Stored.Fields()
	}
	found = validated(write)
	if refused := len(found.invalid)+len(found.immutable) > 0; refused && !write.Live && write.Before != nil && o.Managed() {
		write.After = mergedOnto(method, o.Stored, write.After)
		found = validated(write)
		for i, refusal := range found.invalid {
			if method.PatchesClientSide() && strings.Contains(refusal.Message, "Duplicate value") {
				found.invalid[i].Unless = admission.Doubt{Kind: admission.PatchJoinsItems}
			}
		}
	}
	if !write.Live && write.Before != nil && o.Managed() && len(found.invalid) == 0 && keepsRollingUpdate(method, write.Before, write.After) {
		found.immutable = append(found.immutable, admission.Invalid(admission.WithDefaultRollingUpdate(write))...)
	}
	onlyLiveIsInTheWay := write.Live && write.Before != nil && len(found.invalid) > 0 &&
		len(admission.Invalid(admission.Write{Kubernetes: v.kubernetes, After: o.Sent(o.Desired)})) == 0
	if onlyLiveIsInTheWay {
		found.invalid, found.immutable = nil, append(found.immutable, found.invalid...)
	}
	if len(found.immutable) > 0 && (!write.Live || v.chartChangesImmutable(o)) {
		for i := range found.immutable {
			found.immutable[i].Unmendable = true
		}
	}
	if !o.Normalized() {
		found.unknownFields = newToServer(o, v.old, func(fields map[string]any) []string { return admission.UnknownFields(v.kubernetes, fields) })
	}
	found.newerFields = newToServer(o, v.old, func(fields map[string]any) []string { return admission.NewerFields(v.kubernetes, fields) })
	if method.ServerSide {
		found.invalid = append(found.invalid, refusedByApply(slices.Concat(found.unknownFields, newToServer(o, v.old, admission.EqualKeys)))...)
	}
	return found
}

func refusedByApply(messages []string) (refusals []admission.Refusal) {
	for _, message := range messages {
		refusals = append(refusals, admission.Refusal{Message: message + ", which server-side apply does not allow", Unmendable: true})
	}
	return refusals
}

// chartChangesImmutable reports whether the two manifests alone differ in an immutable field. If only the live object does,
// a webhook may have changed it when it was created, and may do the same to the update.
func (v validator) chartChangesImmutable(o Outcome) bool {
	return o.Stored != nil && len(admission.Immutable(admission.Write{Kubernetes: v.kubernetes, Before: merge.Placed(o.Stored), After: o.Sent(o.Desired)})) > 0
}

// keepsRollingUpdate reports whether a write leaves the rollingUpdate that the server has filled in for a workload, and which
// no manifest shows. A strategy that does not roll may not have one.
func keepsRollingUpdate(method merge.Method, stored, desired map[string]any) bool {
	field := admission.StrategyField(desired)
	mentions := func(workload map[string]any) bool {
		_, found := fieldpath.Get[map[string]any](workload, "spec", field)["rollingUpdate"]
		return found
	}
	switch {
	case field == "" || method.Replace || method.Migrate:
		return false
	case method.ServerSide:
		// An apply takes it out only if it has applied it before, and now does not, not even as null.
		return mentions(desired) || !mentions(stored)
	}
	// A patch does so where either manifest has it. In a Deployment it does whenever it changes the strategy.
	return !mentions(desired) && !mentions(stored) && desired["kind"] != "Deployment"
}

// asFarAsValidated spares decoding what no rule looks into: all of a custom resource but its metadata.
func asFarAsValidated(o Outcome) Outcome {
	if isCustom := cluster.GoType(kindOf(o.Desired)) == nil; !isCustom || o.Merged != nil {
		return o
	}
	if o.Desired = o.Desired.With(headOf(o.Desired), ""); o.Stored != nil {
		o.Stored = o.Stored.With(headOf(o.Stored), "")
	}
	return o
}

// mergedOnto returns what an update leaves of a manifest. That is seldom another object, so it is worked out only
// for one that would be refused.
func mergedOnto(method merge.Method, stored *manifest.Object, desired map[string]any) map[string]any {
	if method.PatchesClientSide() {
		// A patch joins the items of a list that have one key.
		if patched, err := method.Patched(merge.Input{Stored: stored, Live: merge.Placed(stored), Desired: desired}); err == nil {
			return patched
		}
	}
	// An apply takes out a table that loses its last field.
	applied, _ := fieldpath.Rewrite(desired, merge.Placed(stored), func(_ fieldpath.Path, value, was any) (any, fieldpath.Edit) {
		if table, isTable := value.(map[string]any); method.ServerSide && isTable && len(table) == 0 && !merge.Blank(was) {
			return nil, fieldpath.Delete
		}
		return nil, fieldpath.Descend
	})
	return applied
}

// sidesOf returns the object before and after its write, as far as that is known.
func (v validator) sidesOf(o Outcome) (before, after map[string]any) {
	switch {
	case o.Merged != nil:
		return o.Merged.Live, o.Merged.After
	case v.old == deploy.OldNotDeployed && !o.Live.Exists(), o.Live.Gone():
		return nil, o.Sent(o.Desired)
	}
	return merge.Placed(o.Stored), o.Sent(o.Desired)
}

// newToServer returns what is wrong with the desired manifest. Unless the deployer starts to apply on the server
// only now, that leaves out what the stored manifest has got away with.
func newToServer(o Outcome, old deploy.OldSide, find func(map[string]any) []string) []string {
	found := find(o.Desired.Fields())
	if len(found) == 0 || o.Stored == nil || o.Write.Method.Migrate || old == deploy.OldNotDeployed {
		return found
	}
	accepted := find(o.Stored.Fields())
	return slices.DeleteFunc(found, func(message string) bool { return slices.Contains(accepted, message) })
}

func headOf(object *manifest.Object) map[string]any {
	return map[string]any{"apiVersion": object.APIVersion, "kind": object.Kind, "metadata": object.Metadata()}
}

// sameButForMetadata tells by the text alone, as a new version of a chart changes a label on every large object.
func sameButForMetadata(a, b *manifest.Object) bool {
	if a == nil || b == nil {
		return false
	}
	startA, endA := aroundMetadata(a.Text)
	startB, endB := aroundMetadata(b.Text)
	return startA != "" && startA == startB && endA == endB
}

// aroundMetadata returns the text before and after the block, or nothing if the rest may use an anchor in it.
func aroundMetadata(text string) (before, after string) {
	before, rest, found := strings.Cut(text, "\nmetadata:")
	end := 0
	for line := range strings.Lines(rest) {
		if end > 0 && !strings.ContainsAny(line[:1], " #\r\n") {
			break
		}
		end += len(line)
	}
	if !found || strings.Contains(rest[:end], "&") {
		return "", ""
	}
	return before, rest[end:]
}
