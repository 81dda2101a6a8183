package merge

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// fakeServer answers dry-runs from a script, and keeps what it was sent.
type fakeServer struct {
	t       *testing.T
	replies []reply
	// live is what a new read finds.
	live     map[string]any
	typesErr error
	writes   []cluster.Write
}

type reply struct {
	object   map[string]any
	warnings []string
	err      error
}

// serverWith returns a server that must get exactly one dry-run for each reply.
func serverWith(t *testing.T, replies ...reply) *fakeServer {
	server := &fakeServer{t: t, replies: replies}
	t.Cleanup(func() { require.Len(t, server.writes, len(replies), "the number of dry-runs") })
	return server
}

func (s *fakeServer) Get(context.Context, cluster.Address) (map[string]any, error) {
	return s.live, nil
}

func (s *fakeServer) DryRun(_ context.Context, _ cluster.Address, write cluster.Write) (map[string]any, []string, error) {
	require.Less(s.t, len(s.writes), len(s.replies), "one dry-run too many: %s %s", write.Method, write.Body)
	next := s.replies[len(s.writes)]
	s.writes = append(s.writes, write)
	return next.object, next.warnings, next.err
}

func (s *fakeServer) Types(_ context.Context, resource cluster.Resource) (managedfields.TypeConverter, error) {
	if resource.Resource == "gadgets" {
		return managedfields.NewDeducedTypeConverter(), s.typesErr
	}
	return applyconfigurations.NewTypeConverter(scheme.Scheme), s.typesErr
}

// kind makes the objects of a test, which are all named "x".
type kind struct{ apiVersion, name, resource string }

func configMaps() kind  { return kind{"v1", "ConfigMap", "configmaps"} }
func secretsKind() kind { return kind{"v1", "Secret", "secrets"} }
func services() kind    { return kind{"v1", "Service", "services"} }
func pods() kind        { return kind{"v1", "Pod", "pods"} }
func jobs() kind        { return kind{"batch/v1", "Job", "jobs"} }
func deployments() kind { return kind{"apps/v1", "Deployment", "deployments"} }
func gadgets() kind     { return kind{"example.com/v1", "Gadget", "gadgets"} }

// object returns the object with these fields in YAML's flow style, or nil if there are none.
func (k kind) object(t *testing.T, fields string) map[string]any {
	t.Helper()
	if fields == "" {
		return nil
	}
	object := parse(t, "{"+fields+"}")
	object["apiVersion"], object["kind"] = k.apiVersion, k.name
	return editMetadata(object, func(metadata map[string]any) { metadata["name"] = "x" })
}

// input returns the three objects, and checks at the end of the test that none of them was changed.
func (k kind) input(t *testing.T, stored, desired, live string) Input {
	t.Helper()
	build := func() Input {
		in := Input{
			At:      cluster.Address{Resource: cluster.Core(k.resource), Namespace: "shop", Name: "x"},
			Desired: k.object(t, desired), Live: k.object(t, live),
		}
		if fields := k.object(t, stored); fields != nil {
			in.Stored = new(manifest.Object).With(fields, "")
		}
		return in
	}
	in := build()
	t.Cleanup(func() { require.Equal(t, build(), in, "the input was changed") })
	return in
}

func parse(t *testing.T, text string) map[string]any {
	t.Helper()
	var fields map[string]any
	require.NoError(t, yaml.Unmarshal([]byte(text), &fields), text)
	return fields
}

// managedBy returns the metadata of a live object that has these entries in its managedFields.
func managedBy(entries ...string) string {
	text := "metadata: {managedFields: ["
	for _, entry := range entries {
		text += entry + ", "
	}
	return text + "]}, "
}

func updated(manager, fields string) string { return entry(manager, "Update", fields) }
func applied(manager, fields string) string { return entry(manager, "Apply", fields) }

func entry(manager, operation, fields string) string {
	return "{manager: " + manager + ", operation: " + operation + ", apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {" + fields + "}}"
}
