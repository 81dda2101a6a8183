package charts

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/load"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/repo/chartdir"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source"
	"github.com/helm-diff2/helm-diff2/internal/source/cmdline"
	"github.com/helm-diff2/helm-diff2/internal/support/deadline"
)

// defaults stands for the case that has no file.
const defaults = ""

// reader turns the charts of one folder into units.
type reader struct {
	source.Request
	flags cmdline.Reader
}

// comparison is what a pull request does to one chart.
type comparison struct {
	pair
	edited []chartdir.File
	cases  []upgrade
	// needsValuesNow says why the defaults, which rendered at the base, are no case.
	needsValuesNow string
}

// upgrade is one case. old is nil for an install, and next for a chart that is taken out.
type upgrade struct {
	old, next *source.Unit
	// sameValues says that only the chart differs.
	sameValues bool
}

func (r reader) compare(ctx context.Context, p pair) comparison {
	c := comparison{pair: p}
	isKnown := false
	if p.old != nil && p.next != nil {
		c.edited, isKnown = r.edited(p)
	}
	latest := cmp.Or(p.next, p.old)
	// The defaults may need values, and a file has them.
	anyCase := append(slices.Clip(latest.files), defaults)[0]
	switch {
	case latest.Type == "library":
	case p.next == nil:
		c.cases = []upgrade{{old: r.unit(p, p.old, anyCase)}}
	case isKnown && len(c.edited) == 0:
		for _, file := range p.next.files {
			if !p.hasSameFile(file) {
				c.cases = append(c.cases, r.withFile(ctx, p, file))
			}
		}
		if len(c.cases) == 0 {
			c.cases = []upgrade{{old: r.unit(p, p.old, anyCase), next: r.unit(p, p.next, anyCase), sameValues: true}}
		}
	default:
		c.cases, c.needsValuesNow = r.withDefaults(ctx, p)
		for _, file := range p.next.files {
			c.cases = append(c.cases, r.withFile(ctx, p, file))
		}
	}
	return c
}

// edited is not known where a chart cannot be read, of which its plan tells.
func (r reader) edited(p pair) (files []chartdir.File, isKnown bool) {
	folder := func(c *chart) (*chartdir.Chart, error) {
		unit := r.unit(p, c, defaults)
		return r.Loader.ChartFolder(unit.Dir, unit.Input)
	}
	old, oldErr := folder(p.old)
	next, err := folder(p.next)
	if old == nil || next == nil || errors.Join(oldErr, err) != nil {
		return nil, false
	}
	files, err = chartdir.Edited(old, next)
	return files, err == nil
}

func (p pair) wasInstallable() bool { return p.old != nil && p.old.Type != "library" }

func (p pair) hasSameFile(name string) bool {
	if !p.wasInstallable() || errors.Join(p.old.at.Guard.Check(p.old.file(name), ""), p.next.at.Guard.Check(p.next.file(name), "")) != nil {
		return false
	}
	old, oldErr := os.ReadFile(p.old.file(name))
	next, err := os.ReadFile(p.next.file(name))
	return errors.Join(oldErr, err) == nil && bytes.Equal(old, next)
}

// unit returns one side of a case. The release has the chart's name, as far as Helm allows.
func (r reader) unit(p pair, c *chart, file string) *source.Unit {
	const longestName = 53
	name := regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(c.Name), "-")
	release := source.Release{
		Name: strings.Trim(name[:min(len(name), longestName)], "-"), Chart: c.dir, Dir: c.dir, Environment: p.prefix + "defaults", BuildsDependencies: true,
	}
	if file != defaults {
		release.Args, release.Environment = []string{"--values", cmdline.OneItem(c.file(file))}, p.prefix+file
		if short := strings.TrimSuffix(file, caseSuffix); short != "" && short != "defaults" {
			release.Environment = p.prefix + short
		}
	}
	unit := r.flags.Unit(release, c.at)
	unit.Alone, unit.Input.Origin.BuildsNested = true, true
	return &unit
}

// withFile returns the case of a file of ci/. One that is new is given to the base's chart too, if that renders with it.
func (r reader) withFile(ctx context.Context, p pair, file string) upgrade {
	u := upgrade{next: r.unit(p, p.next, file), sameValues: p.hasSameFile(file)}
	switch {
	case !p.wasInstallable():
	case slices.Contains(p.old.files, file):
		u.old = r.unit(p, p.old, file)
	default:
		if loaded, err := r.load(ctx, u.next, &secrets.Set{}); err == nil {
			u.old = r.unit(p, p.old, defaults)
			u.old.Environment, u.old.Fingerprint, u.old.Input.Evaluated = u.next.Environment, "", &load.Evaluated{Values: loaded.Merged}
			if r.renderError(ctx, u.old) != nil {
				u.old = nil
			}
		}
	}
	return u
}

// withDefaults returns their case, unless they need values. If they did not at the base, that is a break, and an error
// unless the version tells of one.
func (r reader) withDefaults(ctx context.Context, p pair) (_ []upgrade, needsValuesNow string) {
	u := upgrade{next: r.unit(p, p.next, defaults), sameValues: true}
	var oldErr error
	if p.wasInstallable() {
		u.old = r.unit(p, p.old, defaults)
		oldErr = r.renderError(ctx, u.old)
	}
	err := r.renderError(ctx, u.next)
	hasFiles, renderedBefore := len(p.next.files) > 0, u.old != nil && oldErr == nil
	switch {
	case err == nil:
		if asksForValues(oldErr) {
			u.old = nil
		}
	case hasFiles && !renderedBefore && (u.old != nil || asksForValues(err)):
		return nil, ""
	case hasFiles && asksForValues(err) && !promisesNoBreak(p):
		return nil, err.Error()
	case asksForValues(err) && !renderedBefore:
		u.old, u.next.Err = nil, fmt.Errorf("%w\nIts defaults need values. Give them in a file ci/NAME%s", err, caseSuffix)
	case asksForValues(err):
		u.next.Err = fmt.Errorf("%w\nIts defaults rendered at the base, so this breaks upgrades. If that is meant, raise the major version, and give the values in a file ci/NAME%s", err, caseSuffix)
	}
	return []upgrade{u}, ""
}

// asksForValues reports whether a render was stopped by required, by fail or by the chart's schema. Helm has no types for these.
func asksForValues(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "execution error at (") || strings.Contains(err.Error(), "values don't meet the specifications"))
}

func (r reader) load(ctx context.Context, unit *source.Unit, known *secrets.Set) (side.Loaded, error) {
	return deadline.Within(ctx, unit.Timeout, func(ctx context.Context) (side.Loaded, error) {
		version, err := unit.Deployer.Helm(ctx, r.Loader.Caller)
		if err = cmp.Or(unit.Err, err); err != nil {
			return side.Loaded{}, err
		}
		return r.Loader.Load(ctx, unit.Helm(version), unit.Input, known)
	})
}

// renderError is nil too for a chart that does not load, as its plan tells of that.
func (r reader) renderError(ctx context.Context, unit *source.Unit) error {
	known := &secrets.Set{}
	loaded, unloadable := r.load(ctx, unit, known)
	if unloadable == nil {
		version, _ := unit.Deployer.Helm(ctx, r.Loader.Caller) // It has been asked for the load.
		env := side.Env{Namespace: unit.Namespace, Helm: version, Secrets: known}
		release := side.Release{Name: unit.Name, RenderOnce: true, Pending: side.Side{CRDs: loaded.EveryCRD(env)}.Definitions()}
		if _, err := deadline.Within(ctx, unit.Timeout, deploy.Unrecorded(loaded, release, env).Side); err != nil {
			return errors.New(r.Base.Base.Plain(known.Scrubber()(err.Error())))
		}
	}
	return nil
}
