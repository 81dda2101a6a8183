package gitops

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/plan"
)

func judge(t *testing.T, w way, told answer, happened outcome) {
	if wrong := wrongIn(told, happened); len(wrong) > 0 {
		t.Errorf("with the %s: %s\n%s", w, strings.Join(wrong, "; "), told)
	}
}

// wrongIn compares both ways. Where the plan names a race or a wait, it may tell of more than happened, but never of less.
func wrongIn(told answer, happened outcome) (wrong []string) {
	for _, f := range happened.Objects {
		if f.losesData() && !told.warnsOfLoss(f.Object) {
			wrong = append(wrong, "no data-loss for "+f.Object)
		}
	}
	saysFails, fails, races := told.exit == 1 || told.exit == 3, happened.Failure != "", told.namesRace()
	switch {
	case saysFails && !fails:
		return append(wrong, "says that it fails")
	case fails && !saysFails && !races:
		return append(wrong, "says that it succeeds")
	case fails:
		// A plan shows what is asked for, and not how far a failed deploy gets.
		return wrong
	}
	wrong = append(wrong, missed(told, happened)...)
	if !races && !told.namesWait() {
		wrong = append(wrong, invented(told, happened)...)
	}
	return wrong
}

func missed(told answer, happened outcome) (wrong []string) {
	for _, f := range happened.Objects {
		// Of the last round of a Kustomization that is deleted, a plan names the race and shows only what is lost.
		isOfLastRound := (f.Verb == created || f.Verb == changed) && slices.ContainsFunc(told.findings(), func(finding plan.Finding) bool {
			return strings.Contains(finding.Message, "may apply the new files first")
		})
		if f.Incidental || isOfLastRound {
			continue
		}
		isShown := slices.ContainsFunc(told.changes(), func(c plan.Change) bool {
			return c.Object.String() == f.Object && c.Action != plan.Orphan && (f.Verb == madeAnew || (c.Action == plan.Remove) == (f.Verb == deleted))
		})
		isNamed := f.Verb != created && f.Verb != deleted && slices.ContainsFunc(told.findings(), func(finding plan.Finding) bool {
			return finding.Object != nil && finding.Object.String() == f.Object && (finding.Severity != plan.Note || f.Verb == madeAnew)
		})
		// A plan says of a whole release that it is deleted and made anew, and shows only the objects that then differ.
		isNamed = isNamed || f.Verb == madeAnew && slices.ContainsFunc(told.findings(), func(finding plan.Finding) bool {
			isAboutAll := strings.Contains(finding.Message, "all that is deployed here") || strings.Contains(finding.Message, "installs it anew")
			return finding.Severity == plan.Warning && (isAboutAll || strings.Contains(finding.Message, f.Object))
		})
		if !isShown && !isNamed {
			wrong = append(wrong, fmt.Sprintf("misses that %s is %s", f.Object, f.Verb))
		} else if told.exit == 0 {
			wrong = append(wrong, fmt.Sprintf("exits 0 although %s is %s", f.Object, f.Verb))
		}
	}
	return wrong
}

func invented(told answer, happened outcome) (wrong []string) {
	fateOf := map[string]fate{}
	for _, f := range happened.Objects {
		fateOf[f.Object] = f
	}
	for _, c := range told.changes() {
		f, wasTouched := fateOf[c.Object.String()]
		leavesNoTrace := c.Hook || c.Transient || c.Action == plan.Orphan || c.Action == plan.Adopt || told.has(plan.NotApplied, c.Object.String())
		if !wasTouched && !leavesNoTrace && !changesOnlyBookkeeping(c) {
			wrong = append(wrong, fmt.Sprintf("invents %s %s", c.Action, c.Object))
		} else if f.After != nil && !leavesNoTrace && !told.has(plan.UnstableRender, "") {
			wrong = append(wrong, wrongFields(c, f.After)...)
		}
	}
	if told.has(plan.DataLoss, "") && !slices.ContainsFunc(happened.Objects, func(f fate) bool { return f.Verb == deleted || f.Verb == madeAnew }) {
		wrong = append(wrong, "a false data-loss")
	}
	return wrong
}

// changesOnlyBookkeeping holds for a change of the labels that name an owner, which an outcome leaves out.
func changesOnlyBookkeeping(c plan.Change) bool {
	before, after := leaves(c.Before), leaves(c.After)
	differed := !maps.Equal(before, after)
	for _, side := range []map[string]string{before, after} {
		maps.DeleteFunc(side, func(path, _ string) bool { return isBookkeeping(strings.TrimPrefix(path, ".metadata.labels.")) })
	}
	return differed && maps.Equal(before, after)
}

// wrongFields holds each field that a change sets against the live object.
func wrongFields(c plan.Change, live map[string]any) (wrong []string) {
	before, after, actual := leaves(c.Before), leaves(c.After), leaves(live)
	for _, path := range slices.Sorted(maps.Keys(after)) {
		key, isPair := strings.CutPrefix(strings.Replace(path, ".metadata.labels.", ".metadata.annotations.", 1), ".metadata.annotations.")
		isContent := isPair && !isBookkeeping(key) || !strings.HasPrefix(path, ".metadata.") && !strings.HasPrefix(path, ".status.")
		isMasked := strings.Contains(after[path], "++++++++") || strings.Contains(after[path], "REDACTED")
		if isContent && !isMasked && after[path] != before[path] && after[path] != actual[path] {
			wrong = append(wrong, fmt.Sprintf("%s has %s %q, not %q", c.Object, path, actual[path], after[path]))
		}
	}
	return wrong
}

// leaves returns the scalars of an object by their paths, but for the zero values that a server leaves out.
func leaves(tree any) map[string]string {
	found := map[string]string{}
	var walk func(path string, node any)
	walk = func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			for key, value := range node {
				walk(path+"."+key, value)
			}
		case []any:
			for i, value := range node {
				walk(fmt.Sprintf("%s[%d]", path, i), value)
			}
		default:
			if node != nil && node != false {
				found[path] = fmt.Sprint(node)
			}
		}
	}
	walk("", tree)
	return found
}

func (a answer) changes() (all []plan.Change) {
	for _, release := range a.Releases {
		all = append(all, release.Changes...)
	}
	return all
}

func (a answer) findings() (all []plan.Finding) {
	for _, release := range a.Releases {
		all = append(all, release.Findings...)
	}
	return all
}

// has looks for a finding about an object, or about anything if that is "".
func (a answer) has(code plan.Code, object string) bool {
	return slices.ContainsFunc(a.findings(), func(f plan.Finding) bool {
		return f.Code == code && (object == "" || f.Object != nil && f.Object.String() == object)
	})
}

// warnsOfLoss also takes the warning of what holds a claim.
func (a answer) warnsOfLoss(claim string) bool {
	return a.has(plan.DataLoss, claim) || slices.ContainsFunc(a.findings(), func(f plan.Finding) bool {
		return f.Code == plan.DataLoss && f.Object != nil && f.Object.Kind == "Namespace" && strings.Contains(claim, " "+f.Object.Name+"/")
	})
}

func (a answer) namesRace() bool {
	race := regexp.MustCompile(`(?i)\braces?\b|two commits`)
	return slices.ContainsFunc(a.findings(), func(f plan.Finding) bool { return f.Severity == plan.Warning && race.MatchString(f.Message+" "+f.Fix) })
}

// namesWait holds for a plan that shows what a sync will do once its window opens, or a person has confirmed it.
func (a answer) namesWait() bool {
	return slices.ContainsFunc(a.findings(), func(f plan.Finding) bool {
		return f.Code == plan.NotApplied && f.Severity == plan.Warning && (f.Object == nil || strings.Contains(f.Message, "confirm"))
	})
}

func (a answer) String() string {
	lines := []string{fmt.Sprintf("exit %d %s", a.exit, strings.TrimSpace(a.stderr))}
	for _, release := range a.Releases {
		lines = append(lines, fmt.Sprintf("%s/%s: %s %s", release.Namespace, release.Name, release.Status, release.Error))
		for _, c := range release.Changes {
			lines = append(lines, fmt.Sprintf("  %s %s", c.Action, c.Object))
		}
		for _, f := range release.Findings {
			lines = append(lines, fmt.Sprintf("  %s %s %v: %s", f.Severity, f.Code, f.Object, f.Message))
		}
	}
	return strings.Join(lines, "\n")
}

func TestJudge(t *testing.T) {
	claim := plan.Object{Kind: "PersistentVolumeClaim", Namespace: "shop", Name: "data"}
	loss := plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Object: &claim}
	race := plan.Finding{Code: plan.DataLoss, Severity: plan.Warning, Object: &claim, Fix: "# Make two commits."}
	removes := func(findings ...plan.Finding) answer {
		return answer{exit: 2, Plan: plan.New(plan.Release{Changes: []plan.Change{{Action: plan.Remove, Object: claim}}, Findings: findings})}
	}
	gone := outcome{Objects: []fate{{Object: claim.String(), Verb: deleted}}}
	assert.Empty(t, wrongIn(removes(loss), gone))
	assert.Empty(t, wrongIn(removes(race), outcome{}))
	assert.Equal(t, []string{"no data-loss for " + claim.String()}, wrongIn(removes(), gone))
	assert.Equal(t, []string{"invents remove " + claim.String(), "a false data-loss"}, wrongIn(removes(loss), outcome{}))
	assert.Contains(t, wrongIn(answer{}, gone), "misses that "+claim.String()+" is deleted")
	assert.Equal(t, []string{"says that it succeeds"}, wrongIn(answer{}, outcome{Failure: "refused"}))
	assert.Equal(t, []string{"says that it fails"}, wrongIn(answer{exit: 3}, outcome{}))
}
