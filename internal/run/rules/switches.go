package rules

import (
	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/review/check"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/plan"
)

// flagSwitch is a flag without a value that bears on what a plan shows, or on what it refuses.
type flagSwitch struct {
	flag string
	get  func(*source.Unit) bool
	set  func(*source.Unit, bool)
	// strict says that a plan is the stricter with it, and not without.
	strict bool
	// waits says that it counts only once it is merged, whichever way it is turned.
	waits bool
	// obeyed says that it counts at once, as the plan would otherwise name a blocker that the deploy does not meet.
	obeyed bool
	// hides, if it is set, says which changes leave a plan with the more lenient setting.
	hides func(plan.Change) bool
}

func field(flag string, of func(*source.Unit) *bool) flagSwitch {
	return flagSwitch{flag: flag, get: func(u *source.Unit) bool { return *of(u) }, set: func(u *source.Unit, on bool) { *of(u) = on }}
}

func switches() []flagSwitch {
	isHook := func(change plan.Change) bool { return change.Hook }
	isCRD := func(change plan.Change) bool { return change.Kind == "CustomResourceDefinition" }
	noHooks := field("--no-hooks", func(u *source.Unit) *bool { return &u.Flags.NoHooks })
	noHooks.hides = isHook
	includeCRDs := field("--include-crds", func(u *source.Unit) *bool { return &u.Flags.IncludeCRDs })
	includeCRDs.strict, includeCRDs.hides = true, isCRD
	includeTests := field("--include-tests", func(u *source.Unit) *bool { return &u.IncludeTests })
	includeTests.strict = true
	detailed := field("--detailed-exitcode", func(u *source.Unit) *bool { return &u.Rules.Saved.DetailedExitCode })
	detailed.strict = true
	takeOwnership := field("--take-ownership", func(u *source.Unit) *bool { return &u.Flags.TakeOwnership })
	takeOwnership.obeyed = true
	// A pull request must neither skip the check, nor make a job that did not ask for it send requests.
	checkImages := field("--check-images", func(u *source.Unit) *bool { return &u.Flags.CheckImages })
	checkImages.waits = true
	return []flagSwitch{
		checkImages, noHooks, includeCRDs, includeTests, detailed, takeOwnership,
		field("--skip-crds", func(u *source.Unit) *bool { return &u.Flags.SkipCRDs }),
		field("--disable-validation", func(u *source.Unit) *bool { return &u.Flags.DisableValidation }),
		field("--disable-openapi-validation", func(u *source.Unit) *bool { return &u.Flags.DisableOpenAPIValidation }),
		field("--skip-schema-validation", func(u *source.Unit) *bool { return &u.Input.Options.SkipSchemaValidation }),
		field("--normalize-manifests", func(u *source.Unit) *bool { return &u.Diff.Normalize }),
		field("--strip-trailing-cr", func(u *source.Unit) *bool { return &u.Diff.StripTrailingCR }),
		{flag: "--show-secrets", get: showsSecrets, set: showSecrets},
		{flag: "--mask-secrets=false", get: unmasks, set: unmask},
	}
}

func showsSecrets(u *source.Unit) bool { return u.Diff.Secrets != diff.Redact }

func showSecrets(u *source.Unit, on bool) {
	if u.Diff.Secrets = diff.Redact; on {
		u.Diff.Secrets = diff.Show
	}
}

func unmasks(u *source.Unit) bool { return u.Rules.MaskSecrets != nil && !*u.Rules.MaskSecrets }

func unmask(u *source.Unit, on bool) { u.Rules.MaskSecrets = new(!on) }

func (c *comparison) switching() {
	for _, s := range switches() {
		now, before := s.get(&c.unit), s.get(&c.old)
		verb := check.RemovesRule
		if now {
			verb = check.AddsRule
		}
		switch {
		case now == before:
		case now == s.strict && !s.waits:
			c.note(verb, s.flag, check.Tightens, nil)
		case s.obeyed:
			c.note(verb, s.flag, check.Deploys, nil)
		case s.hides != nil:
			c.note(verb, s.flag, check.HidesLater, changesTo(s.hides))
			s.set(&c.unit, before)
		default:
			c.note(verb, s.flag, check.Waits, nil)
			s.set(&c.unit, before)
		}
	}
}
