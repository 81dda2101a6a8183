package argocd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

type clustersGenerator struct {
	Selector metav1.LabelSelector `json:"selector"`
	Values   map[string]string    `json:"values"`
	FlatList bool                 `json:"flatList"`
}

func (e *expansion) clusters(ctx context.Context, g clustersGenerator) ([]parameters, error) {
	if err := validate(g.Selector); err != nil {
		return nil, fmt.Errorf("the selector of a clusters generator: %w", err)
	}
	known, err := e.knownClusters(ctx)
	if err != nil {
		return nil, err
	}
	var all []parameters
	// Argo CD's own cluster needs no Secret, and then has no labels to select.
	addsOwn := isEmpty(g.Selector)
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if c := known[name]; selects(g.Selector, c.labels) {
			all, addsOwn = append(all, e.clusterParameters(c)), addsOwn && c.server != localServer
		}
	}
	if addsOwn {
		all = append(all, parameters{"name": localName, "nameNormalized": localName, "server": localServer, "project": ""})
	}
	for _, p := range all {
		if err := e.addValues(p, g.Values); err != nil {
			return nil, err
		}
	}
	e.inputs = append(e.inputs, digest(all))
	if g.FlatList {
		return []parameters{{"clusters": all}}, nil
	}
	return all, nil
}

// knownClusters returns them by name: those of the live Argo CD, and over them those of the repository.
func (e *expansion) knownClusters(ctx context.Context) (map[string]cluster, error) {
	known := map[string]cluster{}
	if e.Live == nil || e.node.cluster != "" {
		e.guessedClusters = true
	} else {
		home := e.settings.home(ctx, e.Live, e.node.set.Metadata.Namespace)
		secrets, err := e.liveClusters.Get(home, func() ([]map[string]any, error) {
			return e.Live.List(ctx, "v1", "Secret", home, secretTypeLabel+"=cluster")
		})
		if err != nil {
			return nil, fmt.Errorf("cannot list the Secrets of the clusters in %s: %w", home, err)
		}
		for _, secret := range secrets {
			c := clusterOf(secret)
			known[c.name] = c
		}
	}
	for _, c := range e.settings.clusters {
		if c.home != e.node.cluster {
			continue
		}
		if c.name != "" && !strings.HasPrefix(c.name, sopsPrefix) {
			known[c.name] = c
		} else if e.guessedClusters {
			return nil, blame.OnAccess(errors.New("the Secret of a cluster has no name that can be read; leave name and server unencrypted, or plan against Argo CD's cluster"))
		}
	}
	return known, nil
}

func (e *expansion) clusterParameters(c cluster) parameters {
	metadata := map[string]any{}
	for key, pairs := range map[string]map[string]string{"labels": c.labels, "annotations": c.annotations} {
		if len(pairs) > 0 {
			metadata[key] = maps.Clone(pairs)
		}
	}
	p := parameters{"name": c.name, "nameNormalized": normalized(c.name), "server": c.server, "project": c.project, "metadata": metadata}
	if e.isGo() {
		return p
	}
	return flatParameters(p)
}
