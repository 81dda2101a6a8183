package rules

import (
	"context"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/source"
)

// oldList is the units of the base. It has each outline completed once, whoever asks first.
type oldList struct {
	list   source.List
	adjust func(source.Unit) source.Unit
	// listed are the units as the source gave them, but adjusted. deployed has the positions of those that are not absent.
	listed   []source.Unit
	deployed map[source.ID]int

	mutex sync.Mutex
	whole map[int]source.Unit
}

func newOldList(list source.List, adjust func(source.Unit) source.Unit) *oldList {
	l := &oldList{list: list, adjust: adjust, deployed: map[source.ID]int{}, whole: map[int]source.Unit{}}
	for i, unit := range list.Units {
		l.listed = append(l.listed, adjust(unit))
		if !unit.Absent {
			l.deployed[unit.ID()] = i
		}
		if !unit.Outline || unit.Err != nil {
			l.whole[i] = l.listed[i]
		}
	}
	return l
}

// counterparts returns the positions of those that have the name of one of these units, outlines aside.
func (l *oldList) counterparts(units []source.Unit) (positions []int) {
	for _, unit := range units {
		if position, found := l.deployed[unit.ID()]; found && !unit.Outline {
			positions = append(positions, position)
		}
	}
	return positions
}

// in returns the positions of those that are deployed in an environment.
func (l *oldList) in(environment string) (positions []int) {
	for i, unit := range l.listed {
		if unit.Environment == environment && !unit.Absent {
			positions = append(positions, i)
		}
	}
	return positions
}

func (l *oldList) complete(ctx context.Context, positions []int) []source.Unit {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	outlines := slices.DeleteFunc(slices.Clone(positions), func(position int) bool { _, isWhole := l.whole[position]; return isWhole })
	if len(outlines) > 0 {
		for i, unit := range l.list.Complete(ctx, outlines) {
			l.whole[outlines[i]] = l.adjust(unit)
		}
	}
	units := make([]source.Unit, len(positions))
	for i, position := range positions {
		units[i] = l.whole[position]
	}
	return units
}

// common returns a unit with the rules that all of these have.
func (p *PullRequest) common(units []source.Unit) source.Unit {
	shared := units[0]
	for _, unit := range units[1:] {
		for _, s := range switches() {
			if s.get(&shared) != s.get(&unit) {
				s.set(&shared, s.get(&p.job.Base))
			}
		}
		shared.Diff.Ignore, shared.Diff.Mask = both(shared.Diff.Ignore, unit.Diff.Ignore, asText), both(shared.Diff.Mask, unit.Diff.Mask, asText)
		shared.Input.CRDsFrom = both(shared.Input.CRDsFrom, unit.Input.CRDsFrom, p.plain)
		rules, admission := &shared.Rules, &shared.Flags.Admission
		rules.Allowed = both(rules.Allowed, unit.Rules.Allowed, asText)
		rules.Suppress, rules.SuppressLines = both(rules.Suppress, unit.Rules.Suppress, asIs), both(rules.SuppressLines, unit.Rules.SuppressLines, asText)
		setGates(&shared, both(gates(shared), gates(unit), asIs))
		admission.PolicyPaths = both(admission.PolicyPaths, unit.Flags.Admission.PolicyPaths, p.plain)
		if admission.TargetKubeVersion != unit.Flags.Admission.TargetKubeVersion {
			admission.TargetKubeVersion = p.job.Base.Flags.Admission.TargetKubeVersion
		}
	}
	return shared
}
