package store

import (
	"context"
	"errors"
	"slices"
	"strconv"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// objects reads records from Secrets or ConfigMaps. Like Helm, it needs only the right to list them.
type objects struct {
	client   *cluster.Client
	resource string
}

func (o objects) list(ctx context.Context, namespace, name string) ([]record, error) {
	wanted := labels.Set{"owner": "helm"}
	if name != "" {
		wanted["name"] = name
	}
	selector, err := labels.ValidatedSelectorFromSet(wanted)
	if err != nil {
		return nil, errors.New("release name is invalid: " + name)
	}
	items, err := o.client.List(ctx, cluster.Core(o.resource), namespace, cluster.Query{Labels: selector.String(), MetadataOnly: true})
	if err != nil {
		return nil, err
	}
	records := make([]record, len(items))
	for i, item := range items {
		field := func(keys ...string) string { return fieldpath.Get[string](item["metadata"], keys...) }
		r := record{key: field("name"), namespace: field("namespace"), name: field("labels", "name"), status: field("labels", "status")}
		if r.revision, err = strconv.Atoi(field("labels", "version")); err != nil {
			return nil, &CorruptError{Key: r.key, Namespace: r.namespace, Err: errors.New("its version label is not a number")}
		}
		r.labels = userLabels(fieldpath.Get[map[string]any](item, "metadata", "labels"))
		records[i] = r
	}
	return records, nil
}

func userLabels(all map[string]any) map[string]string {
	given := map[string]string{}
	for key, value := range all {
		if !slices.Contains([]string{"name", "owner", "status", "version", "createdAt", "modifiedAt"}, key) {
			given[key] = fieldpath.Get[string](value)
		}
	}
	return given
}

func (o objects) body(ctx context.Context, r record) ([]byte, error) {
	list, err := o.client.ListNamed(ctx, cluster.Address{Resource: cluster.Core(o.resource), Namespace: r.namespace, Name: r.key})
	if err != nil {
		return nil, err
	}
	if secrets, ok := list.(*core.SecretList); ok && len(secrets.Items) > 0 {
		return secrets.Items[0].Data["release"], nil
	}
	if configMaps, ok := list.(*core.ConfigMapList); ok && len(configMaps.Items) > 0 {
		return []byte(configMaps.Items[0].Data["release"]), nil
	}
	return nil, errors.New("it was deleted just now; try again")
}
