package helm

import (
	"fmt"
	"maps"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// Record is the revision that a command adds.
type Record struct {
	Status string
	Labels map[string]string
	// Pruned is the number of old records that are deleted first.
	Pruned int
	// Elsewhere says that it is not kept in the release's namespace.
	Elsewhere bool
}

func (c Client) record(status string, labels map[string]string, pruned int) *Record {
	if !c.Flags.AsksCluster() {
		return nil
	}
	// The sql driver keeps its records outside the cluster.
	return &Record{Status: status, Labels: labels, Pruned: pruned, Elsewhere: c.History.Resource == ""}
}

// prunedRecords counts those that Helm deletes to make room for one more. It spares the deployed one.
func (c Client) prunedRecords() int {
	if c.Flags.HistoryMax <= 0 {
		return 0
	}
	kept := c.Flags.HistoryMax - 1
	if c.History.Deployed != nil {
		kept = max(kept, 1)
	}
	return max(0, c.History.Revisions-kept)
}

// housekeeping creates the namespace if it is asked to, prunes the history and stores the record.
func (c Command) housekeeping() (items []*deploy.Item, actions []deploy.Action) {
	if c.Record == nil {
		return nil, nil
	}
	builtIn := deploy.Reading{Lookup: deploy.Never}
	namespace := ownItem("Namespace", "", c.Release.Namespace, map[string]string{"name": c.Release.Namespace}, map[string]any{})
	if c.installs && c.Client.Flags.CreateNamespace {
		actions = append(actions, &deploy.Write{Item: namespace, Verb: deploy.CreateIfMissing, Method: merge.Method{ServerSide: c.Method.ServerSide}, Reading: builtIn})
	}
	if c.Record.Elsewhere {
		return []*deploy.Item{namespace}, actions
	}
	record := &deploy.Write{Item: c.recordItem(), Verb: deploy.Create, Reading: builtIn}
	if problems := metavalidation.ValidateLabels(c.Client.Flags.Labels, field.NewPath("--labels")); len(problems) > 0 {
		record.Objection = deploy.InvalidLabels{Err: problems.ToAggregate()}
	}
	return []*deploy.Item{namespace, record.Item}, append(actions, &deploy.PruneHistory{Item: record.Item, Count: c.Record.Pruned}, record)
}

// recordItem has the record's name and labels, and none of its content.
func (c Command) recordItem() *deploy.Item {
	revision := 1
	if last := c.Client.History.Last; last != nil {
		revision += last.Chart.Revision
	}
	labels := map[string]string{}
	maps.Copy(labels, c.Record.Labels)
	maps.Copy(labels, map[string]string{"name": c.Release.Name, "owner": "helm", "status": c.Record.Status, "version": strconv.Itoa(revision)})
	// This much is text, and base64 too.
	kind, body := "ConfigMap", map[string]any{"data": map[string]any{"release": "LQ=="}}
	if c.Records != "configmaps" {
		kind, body["type"] = "Secret", "helm.sh/release.v1"
	}
	return ownItem(kind, c.Release.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", c.Release.Name, revision), labels, body)
}

func ownItem(kind, namespace, name string, labels map[string]string, body map[string]any) *deploy.Item {
	fields := unstructured.Unstructured{Object: body}
	fields.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: kind})
	fields.SetNamespace(namespace)
	fields.SetName(name)
	fields.SetLabels(labels)
	head := manifest.Object{APIVersion: "v1", Kind: kind, Namespace: namespace, Name: name}
	return &deploy.Item{Desired: head.With(fields.Object, ""), Part: deploy.InHousekeeping}
}

// recordRights leaves out the right to list records, without which there is no plan.
func (c Command) recordRights() (rights []deploy.Right) {
	need := func(tolerated bool, verbs ...string) {
		for _, verb := range verbs {
			access := cluster.Access{Verb: verb, Resource: schema.GroupResource{Resource: c.Records}, Namespace: c.Release.Namespace}
			rights = append(rights, deploy.Right{Access: access, Tolerated: tolerated})
		}
	}
	switch {
	case c.Records == "":
	case c.Removes && c.Client.Flags.KeepHistory:
		need(true, "update")
	case c.Removes:
		need(false, "get", "delete")
	case c.Record != nil:
		need(false, "create")
		// A first install that cannot mark its record as deployed leaves it pending, and ends with 0.
		need(c.Client.History.Last == nil, "update")
		if c.Record.Pruned > 0 {
			need(false, "get", "delete")
		}
		if c.rollsBackTo != nil {
			need(false, "get")
		}
	}
	return rights
}
