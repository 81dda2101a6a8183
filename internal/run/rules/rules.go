// Package rules keeps a pull request from opening its own gate. It gives each unit the stricter of the rules that the
// two sides have for it, and tells of each edit to them.
package rules

import (
	"context"
	"slices"
	"sync"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/review/gate"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
)

// Job is what the command line asks of all units.
type Job struct {
	// Head and Base have no more than its flags, with the files of rules as each side has them.
	Head, Base source.Unit
	// Edits are further ones, which the flags of both have taken into account.
	Edits []check.RuleEdit
	// Guard has the base.
	Guard *checkout.Guard
	// NamesKind reports whether a value of --suppress stands for a kind.
	NamesKind func(name, kind string) bool
}

// PullRequest is the rules of both sides. It is safe for concurrent use.
type PullRequest struct {
	job Job
	// edits are those to the job's files.
	edits    []edit
	policies memo.Map[string, policyObjects]

	mutex  sync.Mutex
	judged map[source.ID]judged
}

// judged is what is kept of a unit until it has a plan.
type judged struct {
	edits []edit
	// allowed are the base's rules, which alone can accept an edit.
	allowed gate.Allowed
}

// Of returns the rules of a pull request under a job.
func Of(job Job) *PullRequest {
	p := &PullRequest{job: job, judged: map[source.ID]judged{}}
	_, p.edits = p.stricter(job.Head, job.Base)
	for _, further := range job.Edits {
		p.edits = append(p.edits, edit{RuleEdit: further})
	}
	return p
}

// Alone returns a unit that has no rules but the job's, as it is to be planned.
func (p *PullRequest) Alone(unit source.Unit) source.Unit { return p.judge(unit, p.job.Base) }

// Batch returns a batch that has a base, with its units as they are to be planned.
func (p *PullRequest) Batch(ctx context.Context, batch source.Batch) source.Batch {
	old, head := newOldList(*batch.Base, p.atBase), batch.Head
	judgeAll := func(ctx context.Context, units []source.Unit) []source.Unit {
		old.complete(ctx, old.counterparts(units))
		judged := make([]source.Unit, len(units))
		for i, unit := range units {
			judged[i] = p.against(ctx, unit, old)
		}
		return judged
	}
	base := *batch.Base
	base.Units, base.Complete = old.listed, old.complete
	batch.Base, batch.Head.Units = &base, judgeAll(ctx, head.Units)
	batch.Head.Complete = func(ctx context.Context, positions []int) []source.Unit {
		var whole, outlines []source.Unit
		for _, position := range positions {
			outline := head.Units[position]
			outline.Outline = false
			outlines = append(outlines, outline)
		}
		_ = parallel.All(
			func() error { whole = head.Complete(ctx, positions); return nil },
			func() error { old.complete(ctx, old.counterparts(outlines)); return nil })
		return judgeAll(ctx, whole)
	}
	return batch
}

// Earlier returns a batch whose base is a commit before the pull request's. What only that commit has is shown as
// leaving, under the rules of the base.
func (p *PullRequest) Earlier(batch source.Batch) source.Batch {
	if batch.Base == nil {
		return batch
	}
	old, base := newOldList(*batch.Base, p.atBase), *batch.Base
	base.Units, base.Complete = old.listed, old.complete
	batch.Base, batch.Head.Units = &base, newOldList(batch.Head, p.atBase).listed
	return batch
}

// against judges a unit by the base's of the same name.
func (p *PullRequest) against(ctx context.Context, unit source.Unit, old *oldList) source.Unit {
	if unit.Outline || unit.Err != nil {
		return p.Alone(unit)
	}
	for _, counterpart := range old.complete(ctx, old.counterparts([]source.Unit{unit})) {
		if counterpart.Err == nil {
			return p.judge(unit, counterpart)
		}
	}
	return p.judge(unit, p.forNewcomer(ctx, unit, old))
}

// forNewcomer returns the rules for a unit that the base lacks. They are the job's, and those of its own that all of
// the base's have too, as a helmfile gives its defaults to each.
func (p *PullRequest) forNewcomer(ctx context.Context, unit source.Unit, old *oldList) source.Unit {
	shared := p.job.Base
	if _, edits := p.stricter(unit, shared); unit.DeclaredBy == nil && len(p.own(edits)) > 0 {
		siblings := slices.DeleteFunc(old.complete(ctx, old.in(unit.Environment)), func(u source.Unit) bool { return u.Err != nil })
		if len(siblings) > 0 {
			shared = p.common(append(siblings, p.atBase(unit)))
		}
	}
	// Without this it might have no plan at all, and no earlier pull request could have brought it.
	shared.Input.Options.SkipSchemaValidation = unit.Input.Options.SkipSchemaValidation
	return shared
}

// atBase gives a unit of the base the job's files as they are there. A source has read them from the working tree.
func (p *PullRequest) atBase(unit source.Unit) source.Unit {
	head, base := p.job.Head, p.job.Base
	unit.Diff.Ignore = slices.Concat(base.Diff.Ignore, lessOnce(unit.Diff.Ignore, head.Diff.Ignore))
	unit.Rules.Allowed = slices.Concat(base.Rules.Allowed, lessOnce(unit.Rules.Allowed, head.Rules.Allowed))
	return unit
}

func (p *PullRequest) judge(unit, old source.Unit) source.Unit {
	strict, edits := p.stricter(unit, old)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.judged[unit.ID()] = judged{edits: edits, allowed: old.Rules.Allowed}
	return strict
}

// own leaves out the edits to the job's files, which all units share.
func (p *PullRequest) own(edits []edit) []edit {
	return slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return slices.ContainsFunc(p.edits, e.equals) })
}
