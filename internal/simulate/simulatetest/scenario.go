package simulatetest

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	v4 "github.com/helm-diff2/helm-diff2/internal/render/helm/v4"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Scenario is an operation on the release shop/r, with the server's checks unless Plain is set.
type Scenario struct {
	// Command is "rollback" or "uninstall", and empty for `upgrade --install`. Helm is v3.19.0 if it is empty.
	Command, Helm string
	Flags         deploy.Flags
	// Checks take the place of those of Flags.
	Checks deploy.Checks
	Plain  bool
	// Offline asks no cluster, and takes it to be this Kubernetes, with these crds/.
	Offline    bool
	Kubernetes string
	OldCRDs    []string
	Policies   admission.OwnPolicies
	// Deployer is nil for Helm's command line. Base is what has deployed the old side, and as which release, if that is Offline.
	Deployer, Base deploy.Deployer
	OldName        string

	// From is the last revision, which is deployed unless Status says otherwise. Without it there is no release.
	From, To, CRDs []string
	Status         string
	// Failed is a revision that has failed since From, which is deployed. An uninstall starts from it.
	Failed []string
	// EditSides, if it is set, gives the sides what their documents cannot.
	EditSides func(from, to *side.Side)
	// Live objects stand beside those of From, or in their place. Gone names those that are not in the cluster.
	Live, Gone []string

	// Refusals and Warnings answer dry-runs, and ReadErrors reads, by the object's name. Denied holds "VERB RESOURCE".
	Refusals, ReadErrors map[string]error
	Warnings             map[string][]string
	Denied               []string

	// Earlier is the upgrade of the release shop/first, which this one needs unless it is Unordered.
	Earlier   *Scenario
	Unordered bool
}

// Refusal is a failure as the API server answers it.
func Refusal(code int32, message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message, Details: &metav1.StatusDetails{}}}
}

// Side parses documents in the namespace shop.
func Side(t *testing.T, documents ...string) side.Side {
	t.Helper()
	objects, err := manifest.Parse(strings.Join(documents, "\n---\n"), manifest.Options{Namespace: "shop"})
	require.NoError(t, err)
	return side.Side{Chart: &plan.Chart{Name: "app", Revision: 1}, Objects: objects}
}

// Run simulates the scenario.
func (s Scenario) Run(t *testing.T) (simulate.Result, error) {
	t.Helper()
	server := s.Cluster(t)
	around := simulate.Surroundings{Policies: s.Policies}
	if s.Earlier != nil {
		first, err := s.Earlier.run(t, "first", server, around)
		require.NoError(t, err)
		var journal simulate.Journal
		others := journal.Before(1, func(int) bool { return true })
		if s.Unordered {
			journal.Add(0, simulate.Intended(first.Release, first.From, first.To))
			around.Unordered = others
		} else {
			journal.Add(0, first.Effects)
			around.Earlier, around.Pending = others, first.Brings(first.From, first.To, API())
		}
	}
	result, err := s.run(t, "r", server, around)
	if s.Earlier != nil {
		// A rehearsal that knows nothing of the earlier release must not change the answer.
		remembering := simulate.Remembering(server)
		_, _ = s.run(t, "r", remembering, simulate.Surroundings{})
		rehearsed, rehearsedErr := s.run(t, "r", remembering, around)
		require.Equal(t, err, rehearsedErr)
		require.Equal(t, fates(result), fates(rehearsed))
	}
	return result, err
}

func fates(result simulate.Result) (all []any) {
	for _, o := range result.Outcomes {
		all = append(all, o.Live, o.Merged, o.Failure != nil, o.Failure.Certain(), len(o.Facts))
	}
	return all
}

// Cluster returns the cluster as it is before the scenario.
func (s Scenario) Cluster(t *testing.T) simulate.Server {
	t.Helper()
	objects := Side(t, append(slices.Clone(s.Live), `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)...).Objects
	install := func(name string, documents []string) {
		for _, object := range Side(t, documents...).Objects {
			objects = append(objects, object.With(merge.Release{Namespace: "shop", Name: name}.Marked(object), ""))
		}
	}
	install("r", s.From)
	if s.Earlier != nil {
		install("first", s.Earlier.From)
	}
	return fake{Scenario: s, objects: slices.DeleteFunc(objects, func(object *manifest.Object) bool { return slices.Contains(s.Gone, object.Name) })}
}

func (s Scenario) run(t *testing.T, name string, server simulate.Server, around simulate.Surroundings) (simulate.Result, error) {
	script, err := s.script(t, name)
	if err != nil {
		return simulate.Result{}, err
	}
	checks := s.flags().Checks
	if !checks.AsksCluster() || s.Offline {
		server = nil
	}
	around.Pending = append(around.Pending, script.InstalledDefinitions(script.To.CRDs, API())...)
	return simulate.Run(t.Context(), server, script, checks, around)
}

func (s Scenario) flags() deploy.Flags {
	flags := s.Flags
	flags.Checks = s.Checks
	flags.Install, flags.ServerChecks = true, !s.Plain
	return flags
}

// Script returns that of the scenario's deployer.
func (s Scenario) Script(t *testing.T) deploy.Script {
	t.Helper()
	script, err := s.script(t, "r")
	require.NoError(t, err)
	return script
}

func (s Scenario) script(t *testing.T, name string) (deploy.Script, error) {
	var from side.Side
	if s.From != nil {
		from = Side(t, s.From...)
	}
	if s.Failed != nil && s.Command == "uninstall" {
		from = Side(t, s.Failed...)
		from.Chart.Revision = 2
	}
	to := Side(t, s.To...)
	from.CRDs, to.CRDs, to.KubeVersion = Side(t, s.OldCRDs...).Objects, Side(t, s.CRDs...).Objects, cmp.Or(s.Kubernetes, "v1.34.0")
	if s.EditSides != nil {
		s.EditSides(&from, &to)
	}
	procedure, err := s.procedure(t, name, from)
	if err != nil {
		return deploy.Script{}, err
	}
	return procedure.Script(from, to), nil
}

func (s Scenario) procedure(t *testing.T, name string, from side.Side) (deploy.Procedure, error) {
	job := deploy.Job{
		Release: merge.Release{Namespace: "shop", Name: name}, Helm: helm.Version{Version: cmp.Or(s.Helm, "v3.19.0")}, Flags: s.flags(),
		Env: side.Env{Namespace: "shop", Secrets: &secrets.Set{}},
	}
	deployer := cmp.Or[deploy.Deployer](s.Deployer, byhelm.CommandLine{})
	state := deploy.State{History: s.history(job.Helm), Tracked: from}
	if s.Failed != nil {
		deployed, failed := state.History.Deployed, *state.History.Deployed
		deployed.Manifest = strings.Join(s.From, "\n---\n")
		failed.Manifest, failed.Status, failed.Chart.Revision = strings.Join(s.Failed, "\n---\n"), "failed", 2
		state.History.Last, state.Unfinished = &failed, []*helm.Release{&failed}
	}
	if s.Offline {
		state = deploy.State{Assumed: &deploy.Assumed{By: s.Base, Release: merge.Release{Namespace: "shop", Name: cmp.Or(s.OldName, name)}, Side: from}}
	}
	switch s.Command {
	case "rollback":
		return byhelm.ClientFor(job, state.History).Rollback(state.History.Last)
	case "uninstall":
		procedure, _, err := deployer.Remove(job, state)
		return procedure, err
	}
	upgrade, err := deployer.Upgrade(job, state, side.Loaded{Chart: emptyChart(t), Sync: &side.Sync{}})
	return upgrade.Procedure, err
}

func (s Scenario) history(version helm.Version) store.History {
	history := store.History{Resource: "secrets"}
	if s.From == nil {
		return history
	}
	history.Last = &helm.Release{Status: cmp.Or(s.Status, "deployed"), Chart: plan.Chart{Name: "app", Revision: 1}, ServerSide: version.Major() >= 4}
	history.Last.CRDs = func() ([]helm.File, error) { return nil, nil }
	history.Revisions, history.ListedLast = 2, history.Last.Status
	if s.Status == "" {
		history.Deployed = history.Last
	}
	return history
}

// emptyChart is what a deployer is given to render. The scenario's sides take the place of what comes of it.
func emptyChart(t *testing.T) *helm.Chart {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "Chart.yaml"), []byte("{apiVersion: v2, name: app, version: 1.0.0}"), 0o600))
	chart, err := helm.Load(v4.New(helm.Settings{}), helm.Invocation{Major: 4}, helm.Source{Chart: folder})
	require.NoError(t, err)
	return chart
}
