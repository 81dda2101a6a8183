package report

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// writeUnified writes a patch as git does, with a file for each object.
func writeUnified(out *bytes.Buffer, p plan.Plan, options Options) error {
	taken := map[string]int{}
	for _, release := range p.Releases {
		options := options.of(release)
		all := reviewed(digest.Changes(release, options.Suppress))
		compare(all, options, options.ExpandEmbedded)
		for _, e := range all {
			if e.Suppressed {
				e.lines = suppressedLines(e.verb)
			}
			e.lines = patchLines(e)
			if e.cutHunks(options); len(e.hunks) == 0 {
				continue
			}
			folder := ""
			if len(p.Releases) > 1 {
				folder = fileName(release.Target, release.Environment, release.KubeContext, release.Namespace, release.Name, release.Declarer().Kind) + "/"
			}
			old := folder + fileOf(e.Object, e.Hook)
			current := folder + fileOf(*cmp.Or(e.RenamedTo, &e.Object), e.Hook)
			// A chart may have an object twice.
			if taken[current]++; taken[current] > 1 {
				old, current = fmt.Sprint(old, ".", taken[current]), fmt.Sprint(current, ".", taken[current])
			}
			options.writePatch(out, e, old+".yaml", current+".yaml")
		}
	}
	return nil
}

// fileOf reads "shop/Deployment.apps/web".
func fileOf(object plan.Object, hook bool) string {
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind).GroupKind().String()
	if hook {
		return fileName(object.Namespace, "hooks", kind, object.Name)
	}
	return fileName(object.Namespace, kind, object.Name)
}

// fileName makes a folder of each name that is not empty, which can lead to no other.
func fileName(names ...string) string {
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	return strings.Join(each(names, func(name string) string {
		if strings.HasPrefix(name, ".") {
			return "%2E" + url.PathEscape(name[1:])
		}
		return url.PathEscape(name)
	}), "/")
}

func suppressedLines(v verb) []diff.Line {
	const text = "# Its content is suppressed."
	if v == verbRemove {
		return []diff.Line{{Op: diff.Removed, Text: text}}
	}
	return []diff.Line{{Op: diff.Added, Text: text}}
}

// patchLines gives both texts a last line end, and drops the empty line that stands for what follows it.
func patchLines(e *entry) []diff.Line {
	lines := slices.Clone(e.lines)
	// A side has no line that is the other's alone.
	for _, others := range []diff.Op{diff.Added, diff.Removed} {
		last := len(lines) - 1
		for last >= 0 && lines[last].Op == others {
			last--
		}
		switch {
		case last < 0 || lines[last].Text != "":
		case lines[last].Op == diff.Same:
			lines[last].Op = others
		default:
			lines = slices.Delete(lines, last, last+1)
		}
	}
	return lines
}

func (options Options) writePatch(out *bytes.Buffer, e *entry, old, current string) {
	from, to, how := "a/"+old, "b/"+current, ""
	switch {
	case e.verb == verbAdd:
		from, how = "/dev/null", "new file mode 100644\n"
	case e.verb == verbRemove:
		to, how = "/dev/null", "deleted file mode 100644\n"
	case old != current:
		how = "rename from " + old + "\nrename to " + current + "\n"
	}
	fmt.Fprintf(out, "diff --git a/%s b/%s\n%s--- %s\n+++ %s\n", old, current, how, from, to)
	var before, after, done int
	for _, h := range e.hunks {
		skipped := h.start - done
		before, after, done = before+skipped, after+skipped, h.end
		lines := e.lines[h.start:h.end]
		removed, added := lengthWithout(lines, diff.Added), lengthWithout(lines, diff.Removed)
		// Lines count from 1, but an empty range names the line before it.
		fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n", before+min(removed, 1), removed, after+min(added, 1), added)
		before, after = before+removed, after+added
		for _, line := range lines {
			out.WriteString(options.paint(colorOf(line.Op), string(line.Op)+printableLine(line.Text)) + "\n")
		}
	}
}

func lengthWithout(lines []diff.Line, op diff.Op) int {
	return len(slices.DeleteFunc(slices.Clone(lines), func(line diff.Line) bool { return line.Op == op }))
}
