package impact

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

func ofImage(object plan.Object, difference fieldpath.Difference) Verdict {
	before, after := imageIn(difference.Before), imageIn(difference.After)
	if doubt := imageDoubt(before, after); doubt != "" {
		return review("an image of %s %s", object, doubt)
	}
	return Verdict{Impact: plan.ImpactImages, Reason: "an image of " + object.String() + " goes up"}
}

func imageIn(field any) admission.Image { return admission.ParseImage(fieldpath.Get[string](field)) }

// imageDoubt says why one image is no routine successor of another, or nothing if it is one.
func imageDoubt(before, after admission.Image) string {
	was, wasVersion := parseTag(before.Tag)
	now, isVersion := parseTag(after.Tag)
	switch {
	case before.Repository != after.Repository:
		return "comes from another repository"
	case before.Tag == after.Tag:
		return "changes only in its digest"
	case before.Digest != "" && after.Digest == "":
		return "is no longer pinned by a digest"
	case before.Digest != "" && after.Digest == before.Digest:
		return "gets a new tag, but its digest keeps the old image"
	case !wasVersion || !isVersion:
		return "has a tag that is no version"
	case was.isPreRelease() || now.isPreRelease():
		return "is or was a pre-release"
	case was.prefix != now.prefix || was.variant != now.variant || len(was.numbers) != len(now.numbers):
		return "has a tag of another form or variant"
	case slices.Compare(append(now.numbers, now.rebuild), append(was.numbers, was.rebuild)) <= 0:
		return "does not go up"
	case !slices.Equal(was.major(), now.numbers[:len(was.major())]):
		return "leaves its major version"
	}
	return ""
}

// tag is one such as v1.27.3-debian-12-r4.
type tag struct {
	prefix, variant string
	numbers         []int
	// rebuild counts the images that were made of one version.
	rebuild int
	// isDated says that it starts with a year and a month, as 2025.1.3 and 24.04 do.
	isDated bool
}

// parseTag wants two numbers at least: one alone is a build, a commit or a whole major version.
func parseTag(text string) (t tag, isVersion bool) {
	parts := regexp.MustCompile(`^(v?)(\d{1,9}(?:\.\d{1,9})+)([-_].*?)??(?:-r(\d{1,9}))?$`).FindStringSubmatch(text)
	if parts == nil {
		return tag{}, false
	}
	t.prefix, t.variant = parts[1], parts[3]
	t.rebuild, _ = strconv.Atoi(parts[4]) // Without one it is 0.
	digits := strings.Split(parts[2], ".")
	for _, one := range digits {
		number, _ := strconv.Atoi(one) // The pattern has let only digits through.
		t.numbers = append(t.numbers, number)
	}
	t.isDated = t.numbers[0] >= 1000 || len(digits[1]) > 1 && digits[1][0] == '0'
	return t, true
}

func (t tag) isPreRelease() bool {
	return regexp.MustCompile(`(?i)(^|[^a-z])(alpha|beta|rc|pre|preview|dev|snapshot|nightly|canary|edge|next|test|unstable)([^a-z]|$)`).MatchString(t.variant)
}

// major returns the numbers whose change may break something. Before 1.0, that is all up to the first that is not 0.
func (t tag) major() []int {
	if t.isDated {
		return t.numbers[:2]
	}
	first := slices.IndexFunc(t.numbers, func(number int) bool { return number != 0 })
	if first < 0 {
		return t.numbers
	}
	return t.numbers[:first+1]
}
