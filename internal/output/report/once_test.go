package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/plan"
)

// running is a release whose Deployment has the release's name, and gets another pod spec.
func running(t *testing.T, name, before, after string) plan.Release {
	spec := func(text string) map[string]any {
		return fields(t, "spec: {template: {spec: {containers: [{name: "+name+", ports: [{containerPort: 80}], "+text+"}]}}}")
	}
	release := changing(name, changed("apps/v1", "Deployment", name, spec(before), spec(after)))
	release.From, release.To = &plan.Chart{Name: name, Version: "1"}, &plan.Chart{Name: name, Version: "1"}
	release.Findings = []plan.Finding{{Code: plan.Restarts, Severity: plan.Note, Object: &release.Changes[0].Object}}
	release.Impact = plan.ImpactImages
	return release
}

func oldWarning(key string) plan.Finding {
	return plan.Finding{Code: plan.ValueUnused, Severity: plan.Warning, Message: "You set " + key + ".", Existing: true}
}

func TestOneBumpInTwelveReleasesFitsFortyLines(t *testing.T) {
	p := plan.New(plan.Release{Name: "quiet", Status: plan.Unchanged, SameInputs: true, Impact: plan.ImpactNone})
	for i := range 12 {
		release := running(t, fmt.Sprint("web-", i, "x"), "image: shop:1.0", "image: shop:1.1")
		release.Findings = append(release.Findings, oldWarning(fmt.Sprint("key", i)))
		release.Why.Values = []plan.ValueChange{{Key: "image.tag", Action: plan.Update}}
		p.Releases = append(p.Releases, release)
	}
	for _, format := range []string{"markdown", "review"} {
		text := render(t, format, p, Options{})
		assert.LessOrEqual(t, strings.Count(text, "\n"), 40, text)
		assert.Equal(t, 2, strings.Count(text, "shop:1.1"), "in the list of images, and in one diff")
		assert.Regexp(t, "Changes: 12 of 13 releases · impact: `?images", text)
		for i := range 12 {
			assert.Contains(t, text, fmt.Sprint("shop/web-", i, "x"))
		}
		assert.NotContains(t, text, "note")
	}
}

func TestSeveralBumpsAreOneList(t *testing.T) {
	p := plan.New(running(t, "one", "image: a:1", "image: a:2"), running(t, "two", "image: b:1", "image: b:2"))
	for i := range p.Releases {
		p.Releases[i].Why.Values = []plan.ValueChange{{Key: "image.tag", Action: plan.Update}}
	}
	assert.Contains(t, render(t, "review", p, Options{}), "Images\n  a:1 → a:2 in Deployment one — one\n  b:1 → b:2 in Deployment two — two\n")
}

func TestWhatDiffersIsNotToldAsOne(t *testing.T) {
	variables := func(a, b string) string { return "env: [{name: A, value: " + a + "}, {name: B, value: " + b + "}]" }
	p := plan.New(running(t, "one", variables("x", "x"), variables("z", "x")), running(t, "two", variables("x", "x"), variables("x", "z")))
	assert.Equal(t, 2, strings.Count(render(t, "review", p, Options{}), "value: z"), "these are two variables")

	p.Releases[1] = running(t, "two", variables("x", "x"), variables("z", "x"))
	p.Releases[1].Name = "not-the-name-of-its-container"
	assert.Equal(t, 1, strings.Count(render(t, "review", p, Options{}), "value: z"))

	p.Releases[0].Changes = append(p.Releases[0].Changes, plan.Change{Action: plan.Remove, Object: plan.Object{Kind: "Service", Name: "gone"}, BeforeText: "a: b\n"})
	text := render(t, "review", p, Options{})
	assert.Contains(t, text, "Removed\n  Service gone — one\n")
	assert.Contains(t, text, "remove Service gone — one\n")
}

func TestAnObjectOfOneEnvironmentSaysSo(t *testing.T) {
	adding := func(environment string, names ...string) plan.Release {
		release := changing("web")
		for _, name := range names {
			release.Changes = append(release.Changes, plan.Change{Action: plan.Add, Object: plan.Object{Kind: "Service", Name: name}, AfterText: "name: " + name + "\n"})
		}
		release.Environment = environment
		return release
	}
	text := render(t, "review", plan.New(adding("staging", "a"), adding("prod", "a", "b")), Options{})
	assert.Contains(t, text, "== shop/web (staging, prod) ==\n\nAdded\n  Service a\n  Service b — web (prod)\n")
}

func TestTheFewThatLackAChangeAreNamed(t *testing.T) {
	var p plan.Plan
	for _, name := range []string{"r1", "r2", "r3", "r4", "r5"} {
		p.Releases = append(p.Releases, running(t, name, "image: shop:1.0", "image: shop:1.1"))
	}
	p.Releases[4].Findings = nil
	assert.Contains(t, render(t, "review", p, Options{}), "Deployment r1, r2, r3, r4 — all but r5\n")
}

func TestWhatIsNotNewIsOneLine(t *testing.T) {
	web := running(t, "web", "image: shop:1.0", "image: shop:1.1")
	web.Findings = []plan.Finding{oldWarning("typo"), loss("claim")}
	quiet := plan.Release{Name: "quiet", Status: plan.Unchanged, Findings: []plan.Finding{oldWarning("slip"), {Code: plan.NotChecked, Severity: plan.Note, Existing: true}}}
	p := plan.New(web, quiet)
	for _, text := range []string{render(t, "markdown", p, Options{}), render(t, "review", p, Options{}), string(Remarks(p, Options{}, true))} {
		assert.Regexp(t, "Not new, as the old side has it too: .?value-unused.? in 2 releases;", text)
		assert.NotRegexp(t, "typo|slip|not-checked", text)
		assert.Contains(t, text, "It is deleted.")
	}
	assert.Contains(t, render(t, "html", p, Options{}), "You set typo.")
	assert.NotContains(t, render(t, "diff", p, Options{Findings: true}), "value-unused")
	assert.Contains(t, Summary(p, true), "; 1 warning.")
	p.Releases[1].Impact = plan.ImpactReview
	assert.Contains(t, render(t, "markdown", p, Options{}), "`not-checked` in 1 release")
}

func TestAParentThatOnlyPassesItOn(t *testing.T) {
	child := running(t, "web", "image: shop:v1", "image: shop:v2")
	with := func(syncPolicy string) string {
		application := func(tag, policy string) map[string]any {
			return fields(t, "{metadata: {annotations: {tag: "+tag+"}}, spec: {syncPolicy: "+policy+", source: {helm: {values: 'tag: "+tag+"'}}}}")
		}
		parent := changing("apps", changed("argoproj.io/v1alpha1", "Application", "web", application("v1", "manual"), application("v2", syncPolicy)))
		child.DeclaredBy = &parent.Changes[0].Object
		return render(t, "markdown", plan.New(parent, child), Options{})
	}
	assert.NotContains(t, with("manual"), "shop/apps")
	assert.Contains(t, with("manual"), "Declared in `Application web`")
	assert.Regexp(t, `(?s)shop:v2.*\+   syncPolicy: automated`, with("automated"))
	child.Status, child.Changes = plan.Unchanged, nil
	assert.Contains(t, with("manual"), "tag: v2", "nothing else tells of it")
}

func TestTheLastScreenOfATerminal(t *testing.T) {
	release := changing("web", changed("v1", "ConfigMap", "a", nil, map[string]any{"data": strings.Repeat("line\n", 100)}))
	release.Findings = []plan.Finding{{Code: plan.Rejected, Severity: plan.Blocker, Message: "It is refused."}, loss("claim")}
	release.Status = plan.Blocked
	text := render(t, "review", plan.New(release), Options{Terminal: true})
	lines := strings.Split(text, "\n")
	assert.Regexp(t, `(?s)It is deleted.*It is refused.*Blocked: shop/web`, strings.Join(lines[len(lines)-20:], "\n"))
	assert.Equal(t, 1, strings.Count(text, "It is refused."))
	assert.Regexp(t, `(?s)It is refused.*line`, render(t, "review", plan.New(release), Options{}), "a pager starts at the top")
}

func TestWhatNobodyMisses(t *testing.T) {
	one, two := running(t, "one", "image: a:1", "image: a:2"), running(t, "two", "image: b:1", "image: b:2")
	one.Why.Defaults = []plan.DefaultChange{{Key: "script", Before: strings.Repeat("echo old\n", 20), After: strings.Repeat("echo new\n", 20)}}
	text := render(t, "markdown", plan.New(one, two), Options{})
	assert.Contains(t, text, "| Release | Chart | Change |\n")
	assert.Contains(t, text, "- `script`: another text\n")
}

func TestAJobStandsBesideItsSuccessor(t *testing.T) {
	job := func(action plan.Action, version string) plan.Change {
		spec := fields(t, "spec: {a: 1, b: 1, c: 1, d: 1, e: far-away, f: 1, g: 1, h: 1, i: 1, image: 'shop:"+version+"'}")
		change := changed("batch/v1", "Job", "migrate-"+version, spec, spec)
		if change.Action = action; action == plan.Add {
			change.Before, change.BeforeText = nil, ""
		} else {
			change.After, change.AfterText = nil, ""
		}
		return change
	}
	text := render(t, "review", plan.New(changing("web", job(plan.Remove, "1"), job(plan.Add, "2"))), Options{})
	assert.Contains(t, text, "remove Job migrate-1 and add Job migrate-2")
	assert.Contains(t, text, "shop:1 → shop:2")
	assert.NotContains(t, text, "far-away")
}
