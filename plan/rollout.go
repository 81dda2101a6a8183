package plan

// Rollout is what becomes of the running pods of a workload whose pod template changes.
type Rollout struct {
	Object Object        `json:"object"`
	Pods   RolloutCourse `json:"pods"`
}

// RolloutCourse says how new pods take the place of the old ones.
type RolloutCourse string

// The courses.
const (
	// NoGap has a ready pod at all times, and Gap stops the last old pod before a new one is ready.
	NoGap RolloutCourse = "no-gap"
	Gap   RolloutCourse = "gap"
	// Stuck is a rollout whose new pods cannot all start.
	Stuck RolloutCourse = "stuck"
	// Held leaves old pods running until someone acts: by OnDelete, a partition or a pause.
	Held RolloutCourse = "held"
)
