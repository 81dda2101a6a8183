package expect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// changes names each object that is not changed as it was in the reviewed plan.
func (c *comparison) changes() {
	reviewed, current := byObject(c.reviewed.Changes), byObject(c.run.Changes())
	c.pairRandomNames(reviewed, current)
	for _, id := range fieldpath.KeysOfBoth(reviewed, current) {
		was, is := reviewed[id], current[id]
		if c.binding.Base && c.run.Flags.ThreeWay {
			was, is = c.inOneForm(was, is)
		}
		object := cmp.Or(is.Object, was.Object)
		if problem := c.change(id, object, was, is); problem != "" {
			c.differences = append(c.differences, difference{object: &object, message: problem})
		}
	}
}

// inOneForm makes a change of manifests comparable with one of live objects, which have defaults and the server's spelling.
func (c *comparison) inOneForm(ofManifests, live plan.Change) (_, _ plan.Change) {
	rendered := c.excuses.now.find(live.Object)
	switch {
	case live.Action == plan.Add && rendered != nil:
		live.After = rendered.Fields()
	case ofManifests.Action == plan.Update && ofManifests.Kind != "Secret" && !ofManifests.Suppressed:
		ofManifests.Before, ofManifests.After = merge.Canonical(ofManifests.Before), merge.Canonical(ofManifests.After)
	}
	return ofManifests, live
}

// change says how two changes of one object differ. The zero Change is none.
func (c *comparison) change(id string, object plan.Object, was, is plan.Change) string {
	// An object is changed by its fields: one with no edit that counts is as good as unchanged.
	if cmp.Or(was.Action, plan.Update) != cmp.Or(is.Action, plan.Update) {
		if whole, _ := c.excuses.ignored(object, nil); whole {
			return ""
		}
		return fmt.Sprintf("It would be %s, and in the reviewed plan it is %s.", fate(is.Action), fate(was.Action))
	}
	paths, unnamed := c.differingFields(id, was, is)
	if vanished := isPartial(was) && is.Action == "" && len(paths) == 0; vanished && len(c.excuses.random(object)) == 0 {
		unnamed++
	}
	if len(paths)+unnamed == 0 {
		return ""
	}
	if paths = c.unexcused(object, was, is, paths); len(paths)+unnamed == 0 {
		return ""
	}
	if whole, _ := c.excuses.ignored(object, nil); whole {
		return ""
	}
	if unnamed > 0 {
		paths = append(paths, "a hidden field")
	}
	switch {
	case was.Action == "":
		return "It would be changed, and in the reviewed plan it is not: " + listed(paths) + "."
	case is.Action == "":
		return "It would not be changed, and in the reviewed plan it is: " + listed(paths) + "."
	}
	return "Its change is not the reviewed one: " + listed(paths) + "."
}

func fate(action plan.Action) string {
	words := map[plan.Action]string{plan.Add: "added", plan.Update: "changed", plan.Remove: "removed", plan.Adopt: "adopted", plan.Orphan: "orphaned"}
	return cmp.Or(words[action], "left as it is")
}

// differingFields also counts the hidden edits of the reviewed plan that are at no path of the object as it is now.
func (c *comparison) differingFields(id string, was, is plan.Change) (paths []string, unnamed int) {
	reviewed, current := deltaOf(was), deltaOf(is)
	hidden := maps.Clone(c.binding.Hidden[id])
	if len(hidden) == 0 {
		c.pairMaskedKeys(reviewed, current)
	}
	// With no digests, nothing tells what was left out of the reviewed change.
	partial := len(hidden) == 0 && isPartial(was)
	// A hidden edit may be at any field, also at one that is now left as it is.
	all := leavesOf(is.After)
	if rendered := c.excuses.now.find(was.Object); is.Action == "" && rendered != nil {
		all = leavesOf(rendered.Fields())
	}
	for path := range all {
		current[path] = cmp.Or(current[path], edit{})
	}
	for _, path := range fieldpath.KeysOfBoth(reviewed, current) {
		shown, actual, name := reviewed[path], current[path], c.key.digest(id, path)
		digest, isBound := hidden[name]
		delete(hidden, name)
		var fits bool
		switch {
		case isBound:
			fits = digest == actual.digest(c.key, id, path)
		case shown == actual:
			fits = true
		default:
			fits = c.fit(shown.before, actual.before, partial) && c.fit(shown.after, actual.after, partial)
			c.unbound = c.unbound || fits
		}
		if !fits {
			paths = append(paths, path)
		}
	}
	return paths, len(hidden)
}

// pairMaskedKeys moves each reviewed edit that has a masked secret in its path to the current one that it can stand for.
func (c *comparison) pairMaskedKeys(reviewed, current map[string]edit) {
	// A key is quoted if it has a dot, which may be within the secret.
	unquoted := strings.NewReplacer(`["`, ".", `"]`, "").Replace
	for _, masked := range slices.Sorted(maps.Keys(reviewed)) {
		if _, known := current[masked]; known || !c.markers.any.MatchString(masked) {
			continue
		}
		for _, path := range slices.Sorted(maps.Keys(current)) {
			_, taken := reviewed[path]
			shown, actual := reviewed[masked], current[path]
			sameEdit := c.markers.fit(shown.before, actual.before) && c.markers.fit(shown.after, actual.after)
			if !taken && sameEdit && c.markers.fit(unquoted(masked), unquoted(path)) {
				reviewed[path], c.unbound = shown, true
				delete(reviewed, masked)
				break
			}
		}
	}
}

// fit lets a partial text lack lines.
func (c *comparison) fit(shown, actual string, partial bool) bool {
	if whole := c.markers.fit(shown, actual); whole || !partial {
		return whole
	}
	rest := strings.Split(strings.TrimPrefix(actual, `"`), "\n")
	for line := range strings.Lines(strings.TrimPrefix(shown, `"`)) {
		i := slices.IndexFunc(rest, func(other string) bool { return c.markers.fit(strings.TrimSuffix(line, "\n"), other) })
		if i < 0 {
			return false
		}
		rest = rest[i+1:]
	}
	return true
}

func (c *comparison) unexcused(object plan.Object, was, is plan.Change, paths []string) []string {
	versions := []map[string]any{is.After, is.Before, was.After, was.Before}
	if rendered := c.excuses.now.find(object); rendered != nil {
		versions = append(versions, rendered.Fields())
	}
	random, reviewed, current := c.excuses.random(object), deltaOf(was), deltaOf(is)
	excused := map[string]bool{}
	for _, fields := range versions {
		_, ignored := c.excuses.ignored(object, fields)
		for path, l := range leavesOf(fields) {
			if _, seen := excused[path]; !seen {
				wasPinned := random[l.named] != nil && reviewed[path] == edit{} && c.warnedOfChance(object)
				excused[path] = ignored[l.named] || wasPinned || c.byChance(random[l.named], reviewed[path], current[path], isPartial(was))
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return excused[path] })
}

// warnedOfChance reports whether a plan of --base, whose two sides get the same random values, says that each deploy changes an object.
func (c *comparison) warnedOfChance(object plan.Object) bool {
	return c.binding.Base && slices.ContainsFunc(c.reviewed.Findings, func(f plan.Finding) bool {
		return f.Code == plan.UnstableRender && f.Object != nil && identityOf(*f.Object) == identityOf(object)
	})
}

func isPartial(change plan.Change) bool { return change.Suppressed || change.LinesSuppressed }

// byChance reports whether chance or the clock explain why two edits of a field differ.
func (c *comparison) byChance(renders []string, reviewed, current edit, partial bool) bool {
	switch {
	case renders == nil:
		return false
	case reviewed.after != "":
		return steadyTextFits(c.markers, reviewed.after, renders, partial)
	case partial:
		return true
	case current.before == "" || reviewed.before != "":
		// The review did not have the field, so it must be one that comes and goes.
		return slices.Contains(renders, "")
	}
	// A date may have been no change yesterday. A password that was to stay, and is now drawn anew, is one.
	drawnAnew := !allEqual(renders[1:])
	return !drawnAnew && steadyTextFits(c.markers, current.before, renders, false)
}
