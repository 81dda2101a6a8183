package simulate

import (
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// StartsOver is the fact that the item's update is refused, for which the deployer runs its script's OnForbiddenUpdate.
type StartsOver struct{ Failure *Failure }

// forbiddenUpdates returns the refusals that the server words as "Forbidden: updates", by the object. There are none if the
// deployer stops before it sends anything.
func forbiddenUpdates(outcomes []Outcome) map[key]*Failure {
	found := map[key]*Failure{}
	for _, o := range outcomes {
		if _, unreadable := FactOf[StoredUnserved](&o); unreadable {
			return nil
		}
		if o.Managed() && o.Desired != nil && o.Failure != nil && forbidsUpdate(o.Desired.Kind, o.Failure.Cause) {
			found[keyOf(o.Desired)] = o.Failure
		}
	}
	return found
}

func forbidsUpdate(kind string, cause Cause) bool {
	if refusal, byServer := cause.(*merge.Refusal); byServer {
		return strings.Contains(refusal.Message, "Forbidden: updates")
	}
	// Where the server was not asked, these are the fields for which it has those words.
	fields := map[string][]string{
		"StatefulSet": {"spec"}, "StorageClass": {"parameters", "provisioner", "reclaimPolicy"}, "VolumeAttributesClass": {"parameters", "driverName"},
	}[kind]
	invalid, _ := cause.(Invalid)
	return slices.ContainsFunc(invalid.Problems, func(problem string) bool {
		return strings.HasSuffix(problem, "field is immutable") && slices.ContainsFunc(fields, func(field string) bool { return strings.HasPrefix(problem, field) })
	})
}

// startedOver tells the outcomes of the second script which refusals have led to it.
func startedOver(result Result, refused map[key]*Failure) Result {
	for i, o := range result.Outcomes {
		if failure := refused[keyOf(o.Object())]; failure != nil && o.Managed() {
			result.Outcomes[i].Facts = append(o.Facts, StartsOver{Failure: failure})
		}
	}
	return result
}
