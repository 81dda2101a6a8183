package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/plan"
)

// casesPerRepository share one base, which is rendered once.
const casesPerRepository = 10

// TestBaseOracle generates a repository, makes one edit, and holds the plan of --base against what the real helm,
// helmfile and kustomize make of the two commits in fresh clones.
// DIFF2_BASE_CASES sets the number of cases for each source, and DIFF2_BASE_SEED the first seed.
func TestBaseOracle(t *testing.T) {
	t.Parallel()
	cases, first := 3, 0
	if number, err := strconv.Atoi(os.Getenv("DIFF2_BASE_CASES")); err == nil {
		cases = number
	}
	if number, err := strconv.Atoi(os.Getenv("DIFF2_BASE_SEED")); err == nil {
		first = number
	}
	sources := []struct {
		name     string
		generate func(*fleet)
	}{{"list", (*fleet).asList}, {"helmfile", (*fleet).asHelmfile}, {"flux", (*fleet).asFlux}, {"argocd", (*fleet).asArgoCD}}
	for repository := first / casesPerRepository; repository*casesPerRepository < first+cases; repository++ {
		for number, source := range sources {
			t.Run(fmt.Sprintf("%s/%d", source.name, repository), func(t *testing.T) {
				t.Parallel()
				f := newFleet(t, rand.New(rand.NewPCG(uint64(repository), uint64(number))))
				source.generate(f)
				base := f.commitBase()
				start := repository * casesPerRepository
				for seed := max(first, start); seed < min(first+cases, start+casesPerRepository); seed++ {
					t.Run(strconv.Itoa(seed), func(t *testing.T) { f.judge(t, base, f.edits[seed-start]) })
				}
			})
		}
	}
}

// fleet is a generated repository. Its objects are ConfigMaps, each with a name of its own.
type fleet struct {
	*user
	random *rand.Rand
	// job is where each clone is made, so that a file may name it.
	job string
	// arguments name the source to `batch`, and renders are the commands that print its objects.
	arguments, renders []string
	// firstSteps are run in each clone, before the plan too.
	firstSteps string
	// setUp are the commands that finish the base, and each of the edits is a pull request.
	setUp, edits []string
}

func newFleet(t *testing.T, random *rand.Rand) *fleet {
	u := inRepository(t, []helmProgram{world.helm3, world.helm4}[random.IntN(2)])
	job := filepath.Join(filepath.Dir(u.dir), "job")
	u = u.with("CI_PROJECT_DIR="+job, "HELM_NAMESPACE=shop", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=protocol.file.allow", "GIT_CONFIG_VALUE_0=always")
	return &fleet{user: u, random: random, job: job}
}

func (f *fleet) chance(oneIn int) bool { return f.random.IntN(oneIn) == 0 }

func (f *fleet) oneOf(texts ...string) string { return texts[f.random.IntN(len(texts))] }

func (f *fleet) mayEdit(format string, arguments ...any) {
	f.edits = append(f.edits, fmt.Sprintf(format, arguments...))
}

// commitBase returns the objects of the base.
func (f *fleet) commitBase() map[string]string {
	f.write("README.md", "old\n")
	f.mayEdit("echo new > README.md")
	f.random.Shuffle(len(f.edits), func(i, j int) { f.edits[i], f.edits[j] = f.edits[j], f.edits[i] })
	f.script(strings.Join(append(f.setUp, "git add -A; git commit -qm base", f.cloning("main")), "\n"))
	objects, rendered := f.render(f.t)
	require.Zero(f.t, rendered.status, "the generated base does not render\n%s", rendered)
	require.NotEmpty(f.t, objects)
	return objects
}

func (f *fleet) cloning(branch string) string {
	return fmt.Sprintf("rm -rf %s; git clone -q --recurse-submodules -b %s . %[1]s; cd %[1]s; %[3]s", f.job, branch, f.firstSteps)
}

// in returns the fleet's user in a folder, for one case.
func (f *fleet) in(t *testing.T, dir string) *user {
	u := *f.user
	u.t, u.dir = t, dir
	return &u
}

// render returns the content of each object by its name. It may write to the clone.
func (f *fleet) render(t *testing.T) (map[string]string, result) {
	rendered := f.in(t, f.job).shell(strings.Join(f.renders, "\necho; echo ---\n"))
	objects := map[string]string{}
	for document := range strings.SplitSeq(rendered.stdout, "\n---") {
		var object tree
		// Helm also prints what it does for dependencies.
		if yaml.Unmarshal([]byte(document), &object) == nil && object["kind"] == "ConfigMap" {
			objects[object["metadata"].(tree)["name"].(string)] = contentOf(object)
		}
	}
	return objects, rendered
}

// contentOf leaves out what Flux and Argo CD add to an object, and the key that is new in each render.
func contentOf(object tree) string {
	if object == nil {
		return ""
	}
	annotations, _ := object["metadata"].(tree)["annotations"].(tree)
	data, _ := object["data"].(tree)
	data = maps.Clone(data)
	delete(data, "volatile")
	return asJSON([]any{data, annotations["mark"]})
}

func (f *fleet) judge(t *testing.T, base map[string]string, edit string) {
	f.in(t, f.dir).script(strings.Join([]string{
		"git checkout -qf -B pr main; git clean -qfd; [ ! -f .gitmodules ] || git submodule -q update", edit,
		"git add -A; git commit -q --allow-empty -m edit", f.cloning("pr"),
	}, "\n"))
	job := f.in(t, f.job)
	// What a `ref+` gives may be masked. The oracle compares content, and not line ends or the names of templates.
	command := strings.Fields("diff2 batch --base origin/main --output plan --detailed-exitcode --show-secrets --normalize-manifests")
	planned := job.runOnce(slices.Concat(command, f.arguments)...)
	head, rendered := f.render(t)
	story := fmt.Sprintf("edit: %s\nrender: %s\n%s\nplan: %s", edit, f.renders, rendered.stderr, planned.stderr)
	if rendered.status != 0 {
		t.Log("fails:", edit)
		require.Equal(t, 1, planned.status, "the head does not render\n%s", story)
		return
	}
	want, got := map[string][2]string{}, map[string][2]string{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(base)), slices.Collect(maps.Keys(head))) {
		if base[name] != head[name] {
			want[name] = [2]string{base[name], head[name]}
		}
	}
	t.Log(len(want), "changes:", edit)
	declarationChanges := false
	require.NotEmpty(t, planned.stdout, story)
	for _, release := range job.releasesOf(planned) {
		require.NotEqual(t, plan.Failed, release.Status, "%s\n%s", release.Error, story)
		for _, change := range release.Changes {
			if change.Kind != "ConfigMap" {
				declarationChanges = true
				continue
			}
			got[change.Name] = [2]string{contentOf(change.Before), contentOf(change.After)}
		}
	}
	require.Equal(t, want, got, "{base, head} of each object that changes\n%s", story)
	status := 0
	if cmp.Or(len(want) > 0, declarationChanges) {
		status = 2
	}
	require.Equal(t, status, planned.status, story)
}
