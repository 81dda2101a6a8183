package rules

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// edit is one to the rules, before it is known what it lets through.
type edit struct {
	check.RuleEdit
	// reaches, if it is set, names what it lets through in a plan.
	reaches func(Plan) []string
}

func (e edit) equals(other edit) bool { return e.Verb == other.Verb && e.Rule == other.Rule }

// comparison makes a unit of the head no more lenient than old, and notes how the two differ.
type comparison struct {
	*PullRequest
	unit, old source.Unit
	found     []edit
}

func (c *comparison) note(verb check.EditVerb, rule string, effect check.EditEffect, reaches func(Plan) []string) {
	c.found = append(c.found, edit{RuleEdit: check.RuleEdit{Verb: verb, Rule: rule, Effect: effect}, reaches: reaches})
}

// stricter returns the unit as it is to be planned, and its edits to the rules of old.
func (p *PullRequest) stricter(unit, old source.Unit) (source.Unit, []edit) {
	c := &comparison{PullRequest: p, unit: unit, old: old}
	c.ignoring()
	c.allowing()
	c.policyFiles()
	// An object of Flux or Argo CD has no args. What its flags have beside the job's is what its deployer really does.
	if unit.DeclaredBy == nil {
		c.suppressing()
		c.masking()
		c.gating()
		c.maxImpact()
		c.switching()
		c.definitions()
		c.targetVersion()
	}
	if unit.Absent {
		// A release that is to go takes its args along.
		c.found = slices.DeleteFunc(c.found, func(e edit) bool { return e.Verb == check.RemovesRule && !slices.ContainsFunc(p.edits, e.equals) })
	}
	return c.unit, c.found
}

func (c *comparison) ignoring() {
	now, before := c.unit.Diff.Ignore, c.old.Diff.Ignore
	// The base's are taken, as one of Argo CD may have the same text and select fewer objects.
	c.unit.Diff.Ignore = both(before, now, asText)
	c.unit.Rules.Hiding = both(c.unit.Rules.Hiding, slices.Concat(before, c.unit.Diff.Mask), asText)
	if isNewEntry := c.unit.DeclaredBy != nil && c.old.DeclaredBy == nil; isNewEntry {
		// Its ignoreDifferences are no edit, as nothing was compared before.
		now = c.job.Head.Diff.Ignore
	}
	for _, rule := range only(now, before, asText) {
		c.note(check.AddsRule, "the ignore rule "+quoted(rule.String()), check.HidesLater, ignoredBy(rule))
	}
	for _, rule := range only(before, now, asText) {
		c.note(check.RemovesRule, "the ignore rule "+quoted(rule.String()), check.Tightens, nil)
	}
}

func (c *comparison) allowing() {
	now, before := slices.Concat(c.job.Head.Rules.Allowed, c.unit.Rules.Allowed), slices.Concat(c.job.Base.Rules.Allowed, c.old.Rules.Allowed)
	for _, rule := range only(now, before, asText) {
		c.note(check.AddsRule, "the allow rule "+quoted(rule.String()), check.Accepts, acceptedBy(rule, before))
	}
	for _, rule := range only(before, now, asText) {
		c.note(check.RemovesRule, "the allow rule "+quoted(rule.String()), check.Tightens, nil)
	}
}

// suppressing leaves the job's own values to the report, which applies them to all releases.
func (c *comparison) suppressing() {
	job, now, before := c.job.Head.Rules, c.unit.Rules, c.old.Rules
	for _, name := range only(now.Suppress, slices.Concat(before.Suppress, job.Suppress), asIs) {
		c.note(check.AddsRule, "--suppress "+quoted(name), check.HidesLater, changesTo(func(change plan.Change) bool { return c.job.NamesKind(name, change.Kind) }))
	}
	for _, pattern := range only(now.SuppressLines, slices.Concat(before.SuppressLines, job.SuppressLines), asText) {
		c.note(check.AddsRule, "--suppress-output-line-regex "+quoted(pattern.String()), check.HidesLater, withLines(pattern))
	}
	for _, name := range only(before.Suppress, slices.Concat(now.Suppress, job.Suppress), asIs) {
		c.note(check.RemovesRule, "--suppress "+quoted(name), check.Waits, nil)
	}
	for _, pattern := range only(before.SuppressLines, slices.Concat(now.SuppressLines, job.SuppressLines), asText) {
		c.note(check.RemovesRule, "--suppress-output-line-regex "+quoted(pattern.String()), check.Waits, nil)
	}
	// What the base keeps out of a comment may be a secret.
	c.unit.Rules.Suppress, c.unit.Rules.SuppressLines = only(before.Suppress, job.Suppress, asIs), only(before.SuppressLines, job.SuppressLines, asText)
	c.unit.Diff.TextOnly = c.unit.Diff.TextOnly && len(c.unit.Rules.SuppressLines) == 0
}

// masking applies the masks of both sides, as a new one may be for a credential that comes with it.
func (c *comparison) masking() {
	now, before := c.unit.Diff.Mask, c.old.Diff.Mask
	for _, rule := range only(now, before, asText) {
		c.note(check.AddsRule, "--mask "+quoted(rule.String()), check.Masks, nil)
	}
	removed := only(before, now, asText)
	for _, rule := range removed {
		c.note(check.RemovesRule, "--mask "+quoted(rule.String()), check.Waits, nil)
	}
	c.unit.Diff.Mask = slices.Concat(now, removed)
}

// gates returns the severities and codes of a unit's own --fail-on.
func gates(unit source.Unit) []string {
	return gate.FailOn(string(unit.Rules.Saved.FailOn) + "," + unit.Rules.Saved.FailOnAlso).Words()
}

func setGates(unit *source.Unit, words []string) {
	unit.Rules.Saved.FailOn, unit.Rules.Saved.FailOnAlso = gate.FailOn(strings.Join(words, ",")).Rules("")
}

func (c *comparison) gating() {
	now, before := gates(c.unit), gates(c.old)
	for _, word := range only(now, before, asIs) {
		c.note(check.AddsRule, "--fail-on "+word, check.Tightens, nil)
	}
	removed := only(before, now, asIs)
	for _, word := range removed {
		c.note(check.RemovesRule, "--fail-on "+word, check.PassesLater, failingOnlyBy(word, now))
	}
	if len(removed) > 0 {
		setGates(&c.unit, slices.Concat(now, removed))
		c.unit.Flags.ServerChecks = true
	}
}

func (c *comparison) maxImpact() {
	now, before := &c.unit.Rules.Saved.MaxImpact, c.old.Rules.Saved.MaxImpact
	switch {
	case before.Above(*now):
		c.note(check.AddsRule, "--max-impact "+string(*now), check.Tightens, nil)
	case now.Above(before):
		c.note(check.RemovesRule, "--max-impact "+string(before), check.PassesLater, nil)
		*now, c.unit.Diff.TextOnly, c.unit.Flags.ServerChecks = before, false, true
	}
}

// definitions takes no new --crds-from, as a definition can answer for a kind that is missing, or allow any field.
func (c *comparison) definitions() {
	now, before := c.unit.Input.CRDsFrom, c.old.Input.CRDsFrom
	for _, path := range only(now, before, c.plain) {
		c.note(check.AddsRule, "--crds-from "+quoted(c.plain(path)), check.Waits, nil)
	}
	c.unit.Input.CRDsFrom = both(now, before, c.plain)
}

// plain returns a path of either side as it counts from the top of the repository.
func (p *PullRequest) plain(path string) string {
	return p.job.Guard.Base.Plain(source.Release{}.Reference(path))
}

func (c *comparison) targetVersion() {
	now, before := &c.unit.Flags.Admission.TargetKubeVersion, c.old.Flags.Admission.TargetKubeVersion
	if *now == before {
		return
	}
	next, unreadable := version.ParseGeneric(cmp.Or(*now, "0.0"))
	if last, err := version.ParseGeneric(before); err != nil || unreadable != nil || next.AtLeast(last) {
		c.note(check.ChangesRule, "--target-kube-version", check.Tightens, nil)
		return
	}
	c.note(check.RemovesRule, "--target-kube-version "+quoted(before), check.Waits, nil)
	*now = before
}

func quoted(text string) string {
	const longest = 120
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return `"` + text + `"`
}
