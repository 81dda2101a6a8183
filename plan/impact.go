package plan

import "slices"

// Impact says how much of a look a change needs before it is merged.
type Impact string

// The impacts, from least to most.
const (
	// ImpactNone means that nothing changes.
	ImpactNone Impact = "none"
	// ImpactMetadata means that only version labels and the like change, and no pod restarts.
	ImpactMetadata Impact = "metadata"
	// ImpactImages means that, beyond that, only image tags go up within their major version.
	ImpactImages Impact = "images"
	// ImpactReview is all else, and whatever is in doubt.
	ImpactReview Impact = "review"
)

// Impacts returns all of them, from least to most.
func Impacts() []Impact { return []Impact{ImpactNone, ImpactMetadata, ImpactImages, ImpactReview} }

// Above reports whether it is more than a limit. One that is empty or unknown counts as ImpactReview.
func (i Impact) Above(limit Impact) bool { return i.rank() > limit.rank() }

func (i Impact) rank() int {
	if rank := slices.Index(Impacts(), i); rank >= 0 {
		return rank
	}
	return ImpactReview.rank()
}

// Impact returns the highest impact of the plan's releases. It is empty if one of them has none.
func (p Plan) Impact() Impact {
	highest := ImpactNone
	for _, release := range p.Releases {
		if release.Impact == "" {
			return ""
		}
		if release.Impact.Above(highest) {
			highest = release.Impact
		}
	}
	return highest
}
