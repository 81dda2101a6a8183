package rollout

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

// tryFixes runs the commands of all findings that came true, and follows one piece of their advice in a trial of its own.
func (tr *trial) tryFixes(seed uint64, sighted sighting, findings []plan.Finding, figures *tally) {
	cameTrue := slices.DeleteFunc(slices.Clone(findings), func(finding plan.Finding) bool {
		h, _ := harmOf(finding)
		return !sighted.seen[h] || sighted.isOpen(h)
	})
	tr.runCommands(cameTrue, findings, figures)
	var attempts []attempt
	for _, finding := range cameTrue {
		h, _ := harmOf(finding)
		// Where two findings tell of one harm, the advice of either leaves the other's share.
		if !slices.ContainsFunc(cameTrue, func(other plan.Finding) bool { told, _ := harmOf(other); return told == h && other != finding }) {
			attempts = append(attempts, tr.attemptsAt(finding)...)
		}
	}
	if len(attempts) > 0 {
		tr.follow(pick(dice{rand.New(rand.NewPCG(seed, 1))}, attempts...), findings, figures)
	}
}

func (tr *trial) runCommands(cameTrue, all []plan.Finding, figures *tally) {
	// The nodes stand still while a command runs, so no pod would go.
	const withoutWaiting = `kubectl() { if [[ " $* " == *" delete "* ]]; then set -- "$@" --wait=false; fi; command kubectl "$@"; }` + "\n"
	commands := regexp.MustCompile(`(?m)^[^#\n]`)
	for _, finding := range cameTrue {
		h, _ := harmOf(finding)
		// Pods that cannot start are told, and no restart cures that.
		cannotStart := slices.ContainsFunc(all, func(other plan.Finding) bool {
			return other.Code == plan.MissingReference && *other.Object == *finding.Object
		})
		if !commands.MatchString(finding.Fix) || cannotStart {
			continue
		}
		output, err := tr.shell(withoutWaiting + finding.Fix)
		require.NoError(tr.t, err, "%s\n%s", finding.Fix, output)
		if after := tr.harmBetween(tr.before, tr.runToEnd()); after.seen[h] {
			tr.t.Errorf("the command for %s does not cure it; seen then: %s", h, after.names())
		}
		figures.add("commands run: " + string(h.code))
	}
}

// attempt is the deploys that take the place of the scenario's, if one follows a piece of advice.
type attempt struct {
	finding plan.Finding
	advice  string
	deploys []chart
}

func (tr *trial) attemptsAt(finding plan.Finding) (attempts []attempt) {
	understood := false
	for _, r := range remedies() {
		quoted := regexp.MustCompile(r.advice).FindStringSubmatch(finding.Fix)
		if understood = understood || quoted != nil; quoted == nil || r.follow == nil {
			continue
		}
		p := newPatient(tr.scenario, finding, quoted[1:])
		if r.follow(p); !slices.Equal(p.chart.documents(), tr.scenario.New.documents()) {
			attempts = append(attempts, attempt{finding: finding, advice: quoted[0], deploys: append([]chart{*p.chart}, p.then...)})
		}
	}
	if !understood {
		tr.t.Errorf("remedies has no line for the advice %q", finding.Fix)
	}
	return attempts
}

// follow wants the harm gone, unless a plan on the way tells of a second cause that the first one had hidden.
func (tr *trial) follow(a attempt, toldBefore []plan.Finding, figures *tally) {
	h, _ := harmOf(a.finding)
	second, toldAnew := tr.install(tr.t, tr.scenario), false
	for _, deploy := range a.deploys {
		second.prepare(deploy)
		findings := second.plan("upgrade", "r", "new", "--fail-on", "blocker").Findings
		toldAnew = toldAnew || slices.ContainsFunc(findings, func(finding plan.Finding) bool {
			_, isHarm := harmOf(finding)
			return isHarm && !slices.ContainsFunc(toldBefore, func(old plan.Finding) bool { return old.Message == finding.Message })
		})
		sighted, err := second.upgrade()
		require.NoError(tr.t, err, "after the advice %q\n%s", a.advice, second.scenario)
		stays := sighted.seen[h] || h.code == plan.Downtime && sighted.seen[harm{plan.NoEndpoints, h.object}]
		if stays && toldAnew {
			figures.add("advice that uncovers a second cause")
			return
		}
		faults := sighted.faultsOf(findings)
		if stays {
			faults = append(faults, h.String()+" stays")
		}
		if len(faults) > 0 {
			tr.t.Errorf("after the advice %q: %s; seen: %s\n%s\n%s", a.advice, strings.Join(faults, ", "), sighted.names(), second.scenario, listed(findings))
			return
		}
	}
	figures.add("advice followed: " + string(h.code))
}
