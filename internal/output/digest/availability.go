package digest

import (
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Availability is what users of a release will notice of the deploy.
type Availability struct {
	// Down holds the Services that are left without pods. Interrupted holds the workloads that have none for a while, and the
	// Services that do not find them meanwhile.
	Down, Interrupted []plan.Object
	// Stuck, NoGap and Waiting hold workloads. The pods of those that wait keep running as they are until someone restarts them.
	Stuck, NoGap, Waiting []plan.Object
}

func availability(release plan.Release) (a Availability) {
	told := map[plan.Object]bool{}
	for _, rollout := range release.Rollouts {
		list := map[plan.RolloutCourse]*[]plan.Object{plan.NoGap: &a.NoGap, plan.Gap: &a.Interrupted, plan.Stuck: &a.Stuck, plan.Held: &a.Waiting}[rollout.Pods]
		if list != nil {
			*list, told[rollout.Object] = append(*list, rollout.Object), true
		}
	}
	for _, finding := range release.Findings {
		switch {
		case finding.Object == nil:
		case finding.Code == plan.NoEndpoints:
			a.Down = append(a.Down, *finding.Object)
		case finding.Code == plan.Downtime && finding.Severity == plan.Warning:
			a.Interrupted = append(a.Interrupted, *finding.Object)
		case finding.Code == plan.RolloutStuck && !told[*finding.Object]:
			a.Stuck = append(a.Stuck, *finding.Object)
		case finding.Code == plan.StaleConfig && !told[*finding.Object]:
			a.Waiting = append(a.Waiting, *finding.Object)
		}
	}
	// A Service has a finding for each cause.
	a.Down, a.Interrupted = slices.Compact(a.Down), slices.Compact(a.Interrupted)
	return a
}

// untoldRestarts leaves out those that the availability tells of. A plan that an earlier version has saved has only these.
func untoldRestarts(release plan.Release) []plan.Object {
	told := map[plan.Object]bool{}
	for _, rollout := range release.Rollouts {
		told[rollout.Object] = true
	}
	return slices.DeleteFunc(restarts(release.Findings), func(workload plan.Object) bool { return told[workload] })
}

// Setting is a change to the replicas of some workloads, or to the type of some Services.
type Setting struct {
	SettingChange
	Objects []plan.Object
}

// SettingChange has the values as text. One is empty where the field is not set.
type SettingChange struct{ Field, Before, After string }

// settingOf returns the field of spec whose values are shown for a kind.
func settingOf(object plan.Object) string {
	if object.Kind == "Service" && object.APIVersion == "v1" {
		return "type"
	}
	return "replicas"
}

// isSetting reports whether settings tells of a difference at this path.
func isSetting(object plan.Object, path fieldpath.Path) bool {
	return len(path) == 2 && path[0].Key == "spec" && path[1].Key == settingOf(object)
}

func settings(changes []Change) (found []Setting) {
	positions := map[SettingChange]int{}
	for _, change := range changes {
		field := settingOf(change.Object)
		text := func(object map[string]any) string {
			if value := fieldpath.Get[any](object, "spec", field); value != nil {
				return fmt.Sprint(value)
			}
			return ""
		}
		setting := SettingChange{Field: field, Before: text(change.Before), After: text(change.After)}
		if change.Before == nil || change.After == nil || setting.Before == setting.After {
			continue
		}
		if _, seen := positions[setting]; !seen {
			positions[setting], found = len(found), append(found, Setting{SettingChange: setting})
		}
		found[positions[setting]].Objects = append(found[positions[setting]].Objects, change.Object)
	}
	return found
}
