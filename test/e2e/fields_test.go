package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	byhelm "github.com/helm-diff2/helm-diff2/internal/deploy/helm"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// TestEveryField changes each field of a sample of each built-in kind, and holds what is worked out here, with read
// access and with no cluster, against the server's dry-run. Each field gets one change, chosen by a seed, under one
// of Helm's two ways of writing. With DIFF2_EVERY_CHANGE=1 it gets all, under both.
func TestEveryField(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/kinds.yaml")
	require.NoError(t, err)
	client, err := cluster.Connect(cluster.Settings{Kubeconfig: world.kubeconfig})
	require.NoError(t, err)
	all, count := os.Getenv("DIFF2_EVERY_CHANGE") != "", &fieldCount{}
	for i, document := range strings.Split(string(text), "\n---\n") {
		for _, serverSide := range []bool{false, true} {
			s := deploySample(t, client, document, serverSide)
			if s == nil {
				continue
			}
			// Both ways draw the same numbers, so that each field falls to one of them.
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for _, changes := range mutationsOf(s.sample.Fields(), merge.Tidy(s.live)) {
				chosen, way := changes[random.IntN(len(changes))], random.IntN(2) == 1
				if all {
					s.try(t, count, changes...)
				} else if way == serverSide {
					s.try(t, count, chosen)
				}
			}
		}
	}
	t.Logf("%+v", *count)
	assert.Greater(t, count.Immutable.Reader, count.Immutable.Refused*9/10)
	assert.Greater(t, count.Invalid.Offline, count.Invalid.Refused*3/4)
}

type fieldCount struct {
	Changes            int
	Immutable, Invalid caught
}

// caught counts what the server refuses, and how much of that is a blocker with read access and with no cluster.
type caught struct{ Refused, Reader, Offline int }

type deployedSample struct {
	client     *cluster.Client
	release    merge.Release
	at         cluster.Address
	serverSide bool
	sample     *manifest.Object
	live       map[string]any
}

// deploySample writes it as Helm would. It returns nil for a kind that this Kubernetes does not have.
func deploySample(t *testing.T, client *cluster.Client, document string, serverSide bool) *deployedSample {
	t.Helper()
	api, err := client.API()
	require.NoError(t, err)
	s := &deployedSample{client: client, release: merge.Release{Namespace: newUser(t, world.helm4).namespace, Name: "r"}, serverSide: serverSide}
	sample := s.parse(t, strings.ReplaceAll(document, "@NS@", s.release.Namespace))
	fields := maps.Clone(sample.Fields())
	status := fields["status"]
	delete(fields, "status")
	s.sample = s.parse(t, manifest.Format(fields))
	resource, served := api.Resource(sample.APIVersion, sample.Kind)
	// Only Helm 4 applies on the server, and it supports no Kubernetes that old.
	if !served || serverSide && api.Version.Minor < "27" {
		return nil
	}
	s.at = cluster.Address{Resource: resource, Namespace: sample.Namespace, Name: sample.Name}
	objects := world.client.Resource(resource.GroupVersionResource).Namespace(sample.Namespace)
	sent := &unstructured.Unstructured{Object: s.release.Marked(s.sample)}
	if serverSide {
		_, err = objects.Apply(t.Context(), sample.Name, sent, metav1.ApplyOptions{FieldManager: cluster.FieldManager})
	} else {
		_, err = objects.Create(t.Context(), sent, metav1.CreateOptions{FieldManager: cluster.FieldManager})
	}
	require.NoError(t, err)
	if status != nil {
		_, err = objects.Patch(t.Context(), sample.Name, types.MergePatchType, []byte(asJSON(map[string]any{"status": status})), metav1.PatchOptions{}, "status")
		require.NoError(t, err)
	}
	s.live, err = client.Get(t.Context(), s.at)
	require.NoError(t, err)
	return s
}

func (s *deployedSample) parse(t *testing.T, text string) *manifest.Object {
	t.Helper()
	objects, err := manifest.Parse(text, manifest.Options{Namespace: s.release.Namespace})
	require.NoError(t, err)
	return objects[0]
}

func (s *deployedSample) try(t *testing.T, count *fieldCount, changes ...mutation) {
	t.Helper()
	for _, change := range changes {
		desired := s.parse(t, manifest.Format(change.apply(s.sample.Fields(), s.live)))
		// Helm reads no such metadata, and so asks no server.
		if merge.Custom(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": desired.Metadata()}) {
			continue
		}
		refusal := s.askServer(t, desired)
		reader, offline := s.foretell(t, desired, true), s.foretell(t, desired, false)
		about := fmt.Sprintf("%s %s, server-side %v: %s", s.sample.Kind, s.sample.Name, s.serverSide, change)
		if count.Changes++; refusal == nil {
			assert.False(t, reader.Certain(), "a false blocker with read access: %s: %v", about, reader)
			assert.False(t, offline.Certain(), "a false blocker with no cluster: %s: %v", about, offline)
			continue
		}
		tally := &count.Invalid
		if refusal.Reason == merge.Immutable {
			tally = &count.Immutable
		}
		tally.Refused++
		if reader.Certain() {
			tally.Reader++
		}
		if offline.Certain() {
			tally.Offline++
		}
		if !reader.Certain() || !offline.Certain() {
			t.Logf("missed (read access %v, no cluster %v): %s: %.200s", !reader.Certain(), !offline.Certain(), about, refusal.Message)
		}
	}
}

func (s *deployedSample) askServer(t *testing.T, desired *manifest.Object) *merge.Refusal {
	t.Helper()
	// A dry-run takes any node port.
	if regexp.MustCompile(`[nN]odePort: (-1|70000)\n`).MatchString(desired.Text + "\n") {
		return &merge.Refusal{Message: "no port"}
	}
	in := merge.Input{At: s.at, Stored: s.sample, Desired: s.release.Marked(desired), Live: s.live}
	if in.At.Name = desired.Name; desired.Name != s.sample.Name {
		in.Stored, in.Live = nil, nil
	}
	outcome, err := merge.Merger{Client: s.client, Method: merge.Method{ServerSide: s.serverSide}, Where: merge.Server}.Apply(t.Context(), in)
	if err != nil {
		// The server calls some of what it cannot decode its own fault.
		return &merge.Refusal{Message: err.Error()}
	}
	return outcome.Refusal
}

func (s *deployedSample) foretell(t *testing.T, desired *manifest.Object, reads bool) *simulate.Failure {
	t.Helper()
	api, err := s.client.API()
	require.NoError(t, err)
	last := &helm.Release{Status: "deployed", ServerSide: s.serverSide}
	client := byhelm.Client{Release: s.release, Version: helm.BuiltIn(3)}
	if s.serverSide {
		client.Version = helm.BuiltIn(4)
	}
	upgrade, server := client.Offline(true), simulate.Server(nil)
	if reads {
		client.History, client.Flags.Checks = store.History{Last: last, Deployed: last}, deploy.Checks{DryRun: deploy.DryRunNone, ServerChecks: true}
		upgrade, err = client.Upgrade()
		require.NoError(t, err)
		server = s.client
	}
	from := side.Side{Objects: []*manifest.Object{s.sample}}
	to := side.Side{Objects: []*manifest.Object{desired}, KubeVersion: api.Version.GitVersion}
	result, err := simulate.Run(t.Context(), server, upgrade.Script(from, to), client.Flags.Checks, simulate.Surroundings{})
	require.NoError(t, err)
	i := slices.IndexFunc(result.Outcomes, func(o simulate.Outcome) bool { return o.Managed() && o.Desired != nil })
	return result.Outcomes[i].Failure
}
