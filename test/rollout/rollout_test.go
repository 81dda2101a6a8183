package rollout

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/helm-diff2/helm-diff2/plan"
)

func TestRollouts(t *testing.T) {
	if os.Getenv("DIFF2_ROLLOUT_CASES") == "" {
		t.Skip("scripts/test-rollouts runs this")
	}
	cases, err := strconv.ParseUint(os.Getenv("DIFF2_ROLLOUT_CASES"), 10, 32)
	require.NoError(t, err)
	first, err := strconv.ParseUint(cmp.Or(os.Getenv("DIFF2_ROLLOUT_SEED"), "1"), 10, 32)
	require.NoError(t, err)
	w, figures := newWorld(t), &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(figures) })

	for name, c := range knownCases() {
		t.Run("known/"+name, func(t *testing.T) {
			t.Parallel()
			sighted, err := w.install(t, c.scenario).upgrade()
			require.NoError(t, err)
			assert.Equal(t, c.harm, strings.Join(sighted.names(), ", "))
		})
	}
	for seed := first; seed < first+cases; seed++ {
		t.Run(fmt.Sprint("seed/", seed), func(t *testing.T) {
			t.Parallel()
			w.judge(t, seed, figures)
		})
	}
}

// judge holds the plans for a scenario against its upgrade, and then tries their fixes.
func (w *world) judge(t *testing.T, seed uint64, figures *tally) {
	s := generate(seed)
	tr := w.install(t, s)
	online, offline := tr.plan("upgrade", "r", "new", "--fail-on", "blocker"), tr.plan("local", "old", "new", "--release", "r")
	defer func() {
		if figures.add("cases"); t.Failed() {
			figures.add("cases that fail")
			t.Logf("%s\nwith a cluster:\n%swith none:\n%s", s, listed(online.Findings), listed(offline.Findings))
		}
	}()
	sighted, err := tr.upgrade()
	require.Equal(t, err != nil, online.Status == plan.Blocked, "Helm says: %v", err)
	if err != nil {
		figures.add("cases that Helm refuses")
		return
	}
	figures.addSighting(sighted)
	for _, fault := range sighted.faultsOf(online.Findings) {
		t.Errorf("with a cluster: %s; seen: %s", fault, sighted.names())
	}
	if !sighted.hangsOnNodes && s.ScaledTo == 0 {
		figures.add("cases judged with no cluster too")
		for _, fault := range s.withoutNodes(sighted).faultsOf(offline.Findings) {
			t.Errorf("with no cluster: %s; seen: %s", fault, sighted.names())
		}
	}
	tr.tryFixes(seed, sighted, online.Findings, figures)
}

// withoutNodes leaves open what hangs on the number of a DaemonSet's pods, which a plan with no cluster does not know.
func (s scenario) withoutNodes(sighted sighting) sighting {
	if slices.ContainsFunc(s.Old.Workloads, func(w workload) bool { return w.Kind == daemonSet }) {
		sighted.open = maps.Clone(sighted.open)
		sighted.open[harm{code: plan.Downtime}], sighted.open[harm{code: plan.DrainBlocked}] = true, true
	}
	return sighted
}

func listed(findings []plan.Finding) (text string) {
	for _, finding := range findings {
		if finding.Code != plan.Restarts {
			text += fmt.Sprintf("  %s [%s] %v: %s %q\n", finding.Severity, finding.Code, finding.Object, finding.Message, finding.Fix)
		}
	}
	return text
}

// tally counts what the cases have covered.
type tally struct {
	mutex  sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.counts[what]++
}

func (t *tally) addSighting(s sighting) {
	if len(s.seen) == 0 {
		t.add("cases with no harm")
	}
	for h := range s.seen {
		if s.isOpen(h) {
			t.add("seen and not judged: " + string(h.code))
		} else {
			t.add("seen: " + string(h.code))
		}
	}
}

func (t *tally) String() (text string) {
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		text += fmt.Sprintf("\n%4d %s", t.counts[what], what)
	}
	return text
}
