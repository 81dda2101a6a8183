package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

func releaseName(release plan.Release) string {
	if place := placeOf(release); place != "" {
		return nameAndKind(release) + " (" + place + ")"
	}
	return nameAndKind(release)
}

// nameAndKind has no namespace for the failure of a whole list.
func nameAndKind(release plan.Release) string {
	name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
	// It often has the name of the HelmRelease that it holds.
	if kind := release.Declarer().Kind; kind == "Kustomization" || kind == "ResourceSet" {
		name += " (" + kind + ")"
	}
	return name
}

// placeOf reads "clusters/prod.yaml, blue": the target and the environment, as far as the release has them and they differ.
func placeOf(release plan.Release) string {
	return strings.Join(slices.Compact(slices.DeleteFunc([]string{release.Target, release.Environment}, func(name string) bool { return name == "" })), ", ")
}

// withoutSolePlace leaves the releases their targets and their environments only where those tell them apart.
func withoutSolePlace(p plan.Plan) plan.Plan {
	severalEnvironments := slices.ContainsFunc(p.Releases, func(r plan.Release) bool { return r.Environment != p.Releases[0].Environment })
	targets := map[string]bool{}
	for _, release := range p.Releases {
		targets[release.Target] = true
	}
	// A plan that is not of a batch has none.
	delete(targets, "")
	p.Releases = slices.Clone(p.Releases)
	for i := range p.Releases {
		if !severalEnvironments {
			p.Releases[i].Environment = ""
		}
		if len(targets) < 2 {
			p.Releases[i].Target = ""
		}
	}
	return p
}

func count(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(number) + " " + noun + "s"
}

// qualifiedName names the cluster too, where a plan spans several.
func qualifiedName(p plan.Plan, release plan.Release) string {
	return contextOf(p, release) + releaseName(release)
}

// contextOf is empty too where the release's target or environment has the same name.
func contextOf(p plan.Plan, release plan.Release) string {
	context := release.KubeContext
	isNamed := slices.Contains([]string{"", release.Target, release.Environment}, context)
	if isNamed || !slices.ContainsFunc(p.Releases, func(other plan.Release) bool { return other.KubeContext != "" && other.KubeContext != context }) {
		return ""
	}
	return context + "/"
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// verdict is the headline of Markdown and HTML.
func verdict(p plan.Plan) string {
	status := p.Status()
	if status == plan.Unchanged && editsRules(p) {
		return "⚠️ Only the rules change"
	}
	return map[plan.Status]string{plan.Unchanged: "✅", plan.Changed: "📝", plan.Blocked: "⛔", plan.Failed: "❌"}[status] + " " + verdictWords(status)
}

func editsRules(p plan.Plan) bool {
	return slices.ContainsFunc(p.Releases, func(release plan.Release) bool {
		return slices.ContainsFunc(release.Findings, func(f plan.Finding) bool { return f.Code == plan.RulesChanged })
	})
}

func verdictWords(status plan.Status) string {
	return map[plan.Status]string{plan.Unchanged: "No changes", plan.Changed: "Changes", plan.Blocked: "Blocked", plan.Failed: "Error"}[status]
}

// planSubject follows the verdict: the one release, or how many of the releases change.
func (v voice) planSubject(p plan.Plan) string {
	if len(p.Releases) == 1 {
		return v.releaseSubject(releaseName(p.Releases[0]), p.Releases[0])
	}
	all, changing := count(len(p.Releases), "release"), len(p.Releases)-tallyOf(p.Releases...).unchanged
	if changing == 0 || changing == len(p.Releases) {
		return all
	}
	return strconv.Itoa(changing) + " of " + all
}

func (v voice) releaseSubject(name string, release plan.Release) string {
	subject := v.code(name)
	if old := release.Why.OldRelease; old != nil {
		oldName := old.Namespace + "/" + old.Name
		if old.KubeContext != release.KubeContext {
			oldName, name = old.KubeContext+"/"+oldName, release.KubeContext+"/"+releaseName(release)
		}
		subject = v.code(oldName) + " → " + v.code(name)
	}
	return strings.TrimSuffix(subject+", "+versions(release, v.code), ", ")
}

func (v voice) planSummary(p plan.Plan) string {
	summary := capital(tallyOf(p.Releases...).String()) + "."
	if p.Status() == plan.Failed {
		return v.strong("The run failed") + ", so this is not the whole plan. " + summary
	}
	return summary
}

// impact ends the title. A plan that was saved by an earlier release has none.
func (v voice) impact(p plan.Plan) string {
	if impact := p.Impact(); impact != "" && len(p.Releases) > 0 {
		return " · impact: " + v.code(string(impact))
	}
	return ""
}

// preface has the sentences that follow the counts: why a person must look, and what the plan does not cover.
func (v voice) preface(p plan.Plan) (sentences []string) {
	// An error, a blocker or a warning is reason enough, and comes next.
	isPlain := p.Status() == plan.Failed
	for _, finding := range digest.Findings(p.Releases) {
		isPlain = isPlain || finding.Severity != plan.Note && !finding.Accepted
		if finding.Code == plan.OtherResources {
			sentences = append(sentences, v.prose(finding.Message))
		}
	}
	toReview := slices.DeleteFunc(slices.Clone(p.Releases), func(r plan.Release) bool { return r.Impact != plan.ImpactReview || r.ImpactReason == "" })
	if isPlain || len(toReview) == 0 {
		return sentences
	}
	// A parent's reason is mostly that it declares something else.
	release, lead := toReview[max(0, slices.IndexFunc(toReview, func(r plan.Release) bool { return !digest.IsParent(r) }))], "Why review: "
	if len(p.Releases) > 1 {
		lead += "in " + v.code(qualifiedName(p, release)) + ", "
	}
	return append([]string{lead + v.prose(strings.TrimSuffix(release.ImpactReason, ".")+".")}, sentences...)
}

func notRendered(releases int) string {
	return count(releases, "release") + " not rendered, as the inputs are the same on both sides."
}

// versions reads "shop 1.0.0 → 1.1.0", each name and version put through quote.
func versions(release plan.Release, quote func(string) string) string {
	from, to := release.From, release.To
	if revision := release.RollbackTo; revision > 0 {
		release.RollbackTo = 0
		return "rollback to revision " + strconv.Itoa(revision) + ", " + versions(release, quote)
	}
	// Plain manifests have no version.
	edition := func(chart *plan.Chart) string {
		if chart.Version == "" {
			return quote(chart.Name)
		}
		return quote(chart.Name) + " " + quote(chart.Version)
	}
	switch {
	case from == nil && to == nil:
		return ""
	case from == nil:
		return "install " + edition(to)
	case to == nil && release.Operation == plan.Compare:
		return "no longer listed, " + edition(from)
	case to == nil:
		return "uninstall " + edition(from)
	case from.Name != to.Name:
		return edition(from) + " → " + edition(to)
	case from.Version == to.Version:
		return edition(to)
	}
	text := quote(to.Name) + " " + quote(from.Version) + " → " + quote(to.Version)
	if from.AppVersion != to.AppVersion && from.AppVersion != "" && to.AppVersion != "" {
		text += " (app " + quote(from.AppVersion) + " → " + quote(to.AppVersion) + ")"
	}
	return text
}
