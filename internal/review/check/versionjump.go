package check

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/plan"
)

func versionJump(_ *Input, o *simulate.Outcome) *plan.Finding {
	object := o.Object()
	if !o.Managed() || object.Group() != "apps" || !strings.Contains(object.Text, "olumeClaim") {
		return nil
	}
	was, is := o.Sides()
	before, after := admission.PodsOf(was), admission.PodsOf(is)
	if before == nil || after == nil || len(persistentVolumes(before)) == 0 {
		return nil
	}
	var jumps []string
	for _, container := range holdingData(after) {
		if old := predecessor(container, before.Pod.Spec.Containers); old != nil {
			if how := jump(admission.ParseImage(old.Image), admission.ParseImage(container.Image)); how != "" {
				jumps = append(jumps, how)
			}
		}
	}
	if len(jumps) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.VersionJump, Severity: plan.Warning,
		Message: "It keeps data on a volume, and " + some(slices.Compact(jumps)) + ". That version may not read the data, or may change it for good.",
		Fix:     advice("Back up the volume and follow the program's notes on upgrading, or pin the image's tag in the values."),
	}
}

func persistentVolumes(pods *admission.Pods) []string {
	names := slices.Clone(pods.ClaimTemplates)
	for _, volume := range pods.Pod.Spec.Volumes {
		if volume.PersistentVolumeClaim != nil {
			names = append(names, volume.Name)
		}
	}
	return names
}

// holdingData leaves out sidecars such as an exporter, where the mounts tell them.
func holdingData(pods *admission.Pods) []core.Container {
	volumes, containers := persistentVolumes(pods), pods.Pod.Spec.Containers
	mounting := slices.DeleteFunc(slices.Clone(containers), func(container core.Container) bool {
		return !slices.ContainsFunc(volumes, func(volume string) bool { return admission.Mounts(container, volume) })
	})
	if len(mounting) == 0 && len(volumes) > 0 {
		return containers
	}
	return mounting
}

// predecessor goes by the program, as charts rename containers and move between registries.
func predecessor(container core.Container, old []core.Container) *core.Container {
	program := func(c core.Container) string { return path.Base(admission.ParseImage(c.Image).Repository) }
	var found *core.Container
	for i, other := range old {
		if program(other) == program(container) && (found == nil || other.Name == container.Name) {
			found = &old[i]
		}
	}
	return found
}

func jump(before, after admission.Image) string {
	was, is := numbersOf(before.Tag), numbersOf(after.Tag)
	// 16 stands for the latest 16.x.
	shared := min(len(was), len(is))
	if shared == 0 {
		return ""
	}
	// A year comes round whether or not anything breaks.
	wasDated, isDated := was[0] >= 1000, is[0] >= 1000
	switch name := path.Base(after.Repository); {
	case wasDated != isDated:
	case slices.Compare(is[:shared], was[:shared]) < 0:
		return fmt.Sprintf("%s goes down from %s to %s", name, before.Tag, after.Tag)
	case is[0] > was[0] && !isDated:
		return fmt.Sprintf("%s goes up a major version, from %s to %s", name, before.Tag, after.Tag)
	}
	return ""
}

// numbersOf returns nothing for a tag that is no version, such as a commit or the number of a build.
func numbersOf(tag string) (numbers []int) {
	version := regexp.MustCompile(`^(?:v|pg)?(\d{1,2}|\d{1,4}(?:\.\d{1,9})+)(?:[-_+]|$)`).FindStringSubmatch(tag)
	if version == nil {
		return nil
	}
	for digits := range strings.SplitSeq(version[1], ".") {
		number, _ := strconv.Atoi(digits) // The pattern has let only digits through.
		numbers = append(numbers, number)
	}
	return numbers
}
