// Package gitops holds plans against the real controllers of Flux and Argo CD. scripts/test-gitops runs them, and
// records what they did with the cases of testdata. TestRecorded replays that, and needs no controller.
package gitops

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// deployer is a set of controllers that deploys from git.
type deployer interface {
	// name is that of the flag of `batch`, and of the folder of cases.
	name() string
	// origin is the URL from which it reads a case.
	origin(c testCase) string
	// complete adds what the case leaves to the defaults.
	complete(c testCase) testCase
	// start runs the controllers. They take their settings from the case, if it is the only one.
	start(t *testing.T, on *stack, only testCase)
	// deploy has the commit that was just pushed deployed, and returns when the controllers have no more to do.
	deploy(t *testing.T, on *stack, r *repository)
	// failure is what the controllers say of the first of the objects that they could not deploy.
	failure(of objects) string
}

func TestFlux(t *testing.T) { hold(t, flux{}, casesOf(t, flux{})) }

func TestArgoCD(t *testing.T) { hold(t, argocd{}, casesOf(t, argocd{})) }

// TestRecorded holds --base against the outcomes that TestFlux and TestArgoCD have recorded.
func TestRecorded(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the plugin")
	}
	program := build(t)
	for _, d := range []deployer{flux{}, argocd{}} {
		for _, c := range readCases(t, filepath.Join("testdata", d.name())) {
			t.Run(d.name()+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				c := d.complete(c)
				if !c.asks(withBase) {
					t.Skip("only a cluster can tell")
				}
				r := newRepository(t, c, d.origin(c))
				r.commit(t, "before")
				r.propose(t)
				judge(t, withBase, r.plan(t, program, d, withBase, os.DevNull), c.recorded(t))
			})
		}
	}
}

// hold runs the cases on one control plane, but for those that need their own.
func hold(t *testing.T, d deployer, cases []testCase) {
	if os.Getenv("DIFF2_GITOPS") == "" {
		t.Skip("needs the controllers; run scripts/test-gitops")
	}
	program := build(t)
	var together, alone []testCase
	for _, c := range cases {
		if c = d.complete(c); c.has("alone") {
			alone = append(alone, c)
		} else {
			together = append(together, c)
		}
	}
	run := func(t *testing.T, cases []testCase, only testCase) {
		on := startStack(t, cases)
		d.start(t, on, only)
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				try(t, program, d, on, c)
			})
		}
	}
	if len(together) > 0 {
		t.Run("together", func(t *testing.T) { run(t, together, testCase{}) })
	}
	for _, c := range alone {
		t.Run("alone", func(t *testing.T) { run(t, []testCase{c}, c) })
	}
}

// try deploys the old side, asks for the plans, deploys the new side, and compares.
func try(t *testing.T, program string, d deployer, on *stack, c testCase) {
	defer c.keepIfFailed(t)
	r := newRepository(t, c, d.origin(c))
	on.shell(t, r.dir, c.files["first.sh"])
	for _, side := range []string{"earlier", "before"} {
		if len(c.side(side)) > 0 {
			r.commit(t, side)
			r.push(t, on.repositories)
			d.deploy(t, on, r)
		}
	}
	if failure := d.failure(on.objectsOf(c)); !c.has("fails-before") && len(c.side("earlier")) == 0 {
		require.Empty(t, failure, "the case is wrong: its old side does not deploy")
	}
	if c.has("live.sh") {
		on.shell(t, r.dir, c.files["live.sh"])
		on.settle(t, c, func(objects) string { return "" })
	}
	r.propose(t)
	plans := map[way]answer{}
	for _, w := range []way{withBase, withCluster} {
		if c.asks(w) {
			plans[w] = r.plan(t, program, d, w, on.kubeconfig)
		}
	}
	before := on.objectsOf(c)
	r.push(t, on.repositories)
	d.deploy(t, on, r)
	after := on.objectsOf(c)
	happened := outcome{Failure: d.failure(after), Objects: fates(before, after)}
	t.Log(happened)
	c.record(t, happened)
	for w, told := range plans {
		judge(t, w, told, happened)
	}
}

// casesOf returns the project's cases, or those of the folder DIFF2_GITOPS_FROM. DIFF2_GITOPS_ONLY picks by name.
func casesOf(t *testing.T, d deployer) []testCase {
	if from := os.Getenv("DIFF2_GITOPS_FROM"); from != "" {
		return readCases(t, filepath.Join(from, d.name()))
	}
	return readCases(t, filepath.Join("testdata", d.name()))
}

// generated returns DIFF2_GITOPS_CASES cases, from the seed DIFF2_GITOPS_SEED on. A generator returns a case's files.
func generated(t *testing.T, generate func(seed uint64) map[string]string) (cases []testCase) {
	number := func(variable string, otherwise uint64) uint64 {
		if os.Getenv(variable) == "" {
			return otherwise
		}
		n, err := strconv.ParseUint(os.Getenv(variable), 10, 32)
		require.NoError(t, err, variable)
		return n
	}
	first := number("DIFF2_GITOPS_SEED", 1)
	for seed := first; seed < first+number("DIFF2_GITOPS_CASES", 10); seed++ {
		cases = append(cases, fromEdits("seed"+strconv.FormatUint(seed, 10), generate(seed)))
	}
	return chosen(t, cases)
}

func build(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "diff2")
	output, err := exec.Command("go", "build", "-o", program, "../..").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}
