package simulatetest

import (
	"cmp"
	"slices"
	"strings"
	"testing"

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
	Flags         simulate.Flags
	Plain         bool
	// Offline asks no cluster, and takes it to be this Kubernetes, with these crds/.
	Offline    bool
	Kubernetes string
	OldCRDs    []string
	Policies   admission.OwnPolicies
	// Deployer is nil for Helm's command line.
	Deployer *deploy.Rules
	Previous *deploy.Previous
	// From is the last revision, which is deployed unless Status says otherwise. Without it there is no release.
	From, To, CRDs []string
	Status         string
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

// Outcome is a prediction and what it was made from.
type Outcome struct {
	From, To side.Side
	simulate.Prediction
}

// Run predicts the scenario.
func (s Scenario) Run(t *testing.T) (Outcome, error) {
	t.Helper()
	server := s.Cluster(t)
	around := simulate.Surroundings{Policies: s.Policies}
	if s.Earlier != nil {
		first, err := s.Earlier.run(t, "first", server, around)
		require.NoError(t, err)
		var journal simulate.Journal
		others := journal.Before(1, func(int) bool { return true })
		if s.Unordered {
			journal.Add(0, simulate.Intended(first.Operation.Release, first.From, first.To))
			around.Unordered = others
		} else {
			journal.Add(0, first.Effects())
			around.Earlier, around.Pending = others, first.Operation.Brings(first.From, first.To, API())
		}
	}
	return s.run(t, "r", server, around)
}

// Cluster returns the cluster as it is before the scenario.
func (s Scenario) Cluster(t *testing.T) simulate.Cluster {
	t.Helper()
	objects := Side(t, append(slices.Clone(s.Live), `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}`)...).Objects
	deploy := func(name string, documents []string) {
		for _, object := range Side(t, documents...).Objects {
			objects = append(objects, object.With(merge.Release{Namespace: "shop", Name: name}.Marked(object), ""))
		}
	}
	deploy("r", s.From)
	if s.Earlier != nil {
		deploy("first", s.Earlier.From)
	}
	return fake{Scenario: s, objects: slices.DeleteFunc(objects, func(object *manifest.Object) bool { return slices.Contains(s.Gone, object.Name) })}
}

func (s Scenario) run(t *testing.T, name string, server simulate.Cluster, around simulate.Surroundings) (o Outcome, err error) {
	o.To = Side(t, s.To...)
	o.To.CRDs = Side(t, s.CRDs...).Objects
	if s.From != nil {
		o.From = Side(t, s.From...)
	}
	o.From.CRDs, o.To.KubeVersion = Side(t, s.OldCRDs...).Objects, cmp.Or(s.Kubernetes, "v1.34.0")
	operation, err := s.Operation(name)
	if err != nil {
		return o, err
	}
	if s.Flags.DryRun == simulate.DryRunClient || s.Offline {
		server = nil
	}
	around.Pending = append(around.Pending, operation.InstalledDefinitions(o.To.CRDs, API())...)
	o.Prediction, err = simulate.Run(t.Context(), server, operation, o.From, o.To, around)
	return o, err
}

// Operation returns the scenario's, on a release of this name.
func (s Scenario) Operation(name string) (simulate.Operation, error) {
	d := simulate.Deployment{
		Release: merge.Release{Namespace: "shop", Name: name}, Helm: helm.Version{Version: cmp.Or(s.Helm, "v3.19.0")}, Flags: s.Flags,
		History: store.History{Resource: "secrets"}, Deployer: s.Deployer, Previous: s.Previous,
	}
	d.Flags.Install, d.Flags.ServerChecks = true, !s.Plain
	last := &helm.Release{Status: cmp.Or(s.Status, "deployed"), Chart: plan.Chart{Revision: 1}, ServerSide: d.Helm.Major() >= 4}
	if s.From != nil {
		d.History.Last, d.History.Revisions, d.History.ListedLast = last, 2, last.Status
	}
	if s.From != nil && s.Status == "" {
		d.History.Deployed = last
	}
	if s.Offline {
		return simulate.Offline(d, s.From != nil), nil
	}
	switch s.Command {
	case "rollback":
		return simulate.Rollback(d, last)
	case "uninstall":
		return simulate.Uninstall(d), nil
	}
	return simulate.Upgrade(d)
}
