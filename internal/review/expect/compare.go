package expect

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

// comparison holds a run against one reviewed plan of its release.
type comparison struct {
	run      Run
	excuses  excuses
	markers  markers
	reviewed plan.Release
	// binding is the reviewed plan's, and key the one that its digests were made with.
	binding plan.Binding
	key     Key

	differences []difference
	// unbound says that something could be compared only as far as the reviewed plan shows it.
	unbound bool
}

type difference struct {
	object  *plan.Object
	message string
}

func (c *comparison) differ(format string, arguments ...any) {
	c.differences = append(c.differences, difference{message: fmt.Sprintf(format, arguments...)})
}

// compare stops where the rest would only say the same in many words.
func (c *comparison) compare(ctx context.Context, now plan.Binding, key Key) {
	was, is := c.reviewed, c.run.Release
	if was.Status == plan.Failed {
		c.differ("The reviewed plan is that of a run that failed.")
		return
	}
	c.binding = *was.Binding
	switch {
	case !c.sameCluster(now) && was.KubeContext == is.KubeContext:
		c.differ("The cluster is another than the reviewed plan's, under the same name of a context.")
	case !c.sameCluster(now):
		c.differ("The cluster is another: this run has %s, and the reviewed plan has %s.", contextOf(is), contextOf(was))
	case c.binding.Key != "" && key == "":
		c.differ("The reviewed plan was made with HELM_DIFF_PLAN_KEY, which is not set now.")
	case c.binding.Key != "" && c.binding.Key != now.Key:
		c.differ("The reviewed plan was made with another HELM_DIFF_PLAN_KEY.")
	case was.Status == plan.Unchanged && is.Status == plan.Unchanged:
		// Others may have deployed it since. A flag such as --force-replace still does something.
		c.flags(now)
	default:
		if c.binding.Key != "" {
			c.key = key.of(is)
		}
		if c.deploy(ctx, now); len(c.differences) > 0 && c.isDeployed(ctx, now) {
			c.differences = nil
		}
	}
}

// deploy holds what the run would do against what was reviewed.
func (c *comparison) deploy(ctx context.Context, now plan.Binding) {
	was, is := c.reviewed, c.run.Release
	switch {
	case was.SameInputs:
		c.differ("It would be changed, and the reviewed pull request leaves it as it is.")
		return
	case operationOf(was) != operationOf(is):
		c.differ("The operation is %s, and the reviewed one is %s.", operationOf(is), operationOf(was))
		return
	case !c.binding.Base:
		c.revisions()
	}
	c.flags(now)
	c.chart(now)
	c.values(ctx, now)
	c.changes()
}

// sameCluster goes by the best that both runs know. Two jobs may reach one cluster by other names and addresses.
func (c *comparison) sameCluster(now plan.Binding) bool {
	if c.binding.Base {
		// It has a context only if the repository names one.
		return c.reviewed.KubeContext == "" || c.reviewed.KubeContext == c.run.Release.KubeContext
	}
	if c.binding.Cluster != "" && now.Cluster != "" {
		return c.binding.Cluster == now.Cluster
	}
	return c.binding.Server == now.Server
}

func contextOf(release plan.Release) string {
	if release.KubeContext == "" {
		return "no context"
	}
	return fmt.Sprintf("the context %q", release.KubeContext)
}

func operationOf(release plan.Release) string {
	if release.RollbackTo > 0 {
		return fmt.Sprintf("a rollback to revision %d", release.RollbackTo)
	}
	words := map[plan.Operation]string{plan.Install: "an install", plan.Upgrade: "an upgrade", plan.Uninstall: "an uninstall"}
	return cmp.Or(words[release.Operation], "a comparison")
}

func sideOf(chart *plan.Chart) plan.Chart { return *cmp.Or(chart, &plan.Chart{}) }

func (c *comparison) revisions() {
	was, is := c.reviewed, c.run.Release
	switch from, to := sideOf(is.From), sideOf(is.To); {
	case from.Revision != sideOf(was.From).Revision:
		c.differ("The release is at revision %d, and the plan was reviewed at revision %d.", from.Revision, sideOf(was.From).Revision)
	case from != sideOf(was.From):
		c.differ("The old side is %s, and the reviewed one is %s.", chartOf(from), chartOf(sideOf(was.From)))
	case to.Revision != sideOf(was.To).Revision:
		// An upgrade that has failed leaves the deployed revision as it is.
		c.differ("This would be revision %d, and the reviewed one is revision %d.", to.Revision, sideOf(was.To).Revision)
	}
}

func chartOf(chart plan.Chart) string { return strings.TrimSpace(chart.Name + " " + chart.Version) }

func (c *comparison) chart(now plan.Binding) {
	was, is := sideOf(c.reviewed.To), sideOf(c.run.Release.To)
	sameFiles := c.binding.Chart == now.Chart
	if c.key != "" {
		sameFiles = c.binding.WholeChart == now.WholeChart
	}
	switch {
	case chartOf(was) != chartOf(is):
		c.differ("The chart is %s, and the reviewed one is %s.", chartOf(is), chartOf(was))
	case !sameFiles || was.AppVersion != is.AppVersion:
		c.differ("The chart %s has other content than the reviewed one.", chartOf(is))
	}
}

func (c *comparison) values(ctx context.Context, now plan.Binding) {
	// Each key that is tried costs a render.
	const mostTried = 10
	var keys []string
	settings, tried := settingsOf(c.run.To.Values), 0
	for _, key := range fieldpath.KeysOfBoth(c.binding.Values, now.Values) {
		was, wasSet := c.binding.Values[key]
		is, isSet := now.Values[key]
		switch {
		case !wasSet:
			keys = append(keys, key+" is new")
		case !isSet:
			keys = append(keys, key+" is gone")
		case c.key == "":
			c.unbound = true
		case was != is:
			if tried++; tried > mostTried || !c.excuses.onlyFeedsIgnored(ctx, settings[key]) {
				keys = append(keys, key+" has another value")
			}
		}
	}
	if len(keys) > 0 {
		c.differ("The values are not the reviewed ones: %s.", listed(keys))
	}
}

func listed(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s, and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
