package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
)

// contexts are the values of --terraform-context: by an alias, or by the address of a module or a resource.
type contexts map[string]string

func parseContexts(values []string) (contexts, error) {
	named := contexts{}
	for _, value := range values {
		// The key of an instance may hold an equals sign.
		at := strings.LastIndex(value, "=")
		if at < 1 || at == len(value)-1 {
			return nil, fmt.Errorf("--terraform-context %q: write NAME=CONTEXT, such as edge=edge-prod or module.edge=edge-prod", value)
		}
		named[value[:at]] = value[at+1:]
	}
	return named, nil
}

// ofAddress returns the context of the longest beginning of the address that is named, or nothing.
func (c contexts) ofAddress(address string) string {
	for end := len(address); end > 0; end = strings.LastIndexAny(address[:end], ".[") {
		if found := c[address[:end]]; found != "" && strings.Contains(address[:end], ".") {
			return found
		}
	}
	return ""
}

// contextOfAlias never looks at the provider's own address and logins. Without an alias, the context is the command's.
func (r reader) contextOfAlias(alias string) string {
	return cmp.Or(r.named[alias], alias, r.Like.Cluster.Context)
}

// contextsInUse returns those of all Helm providers in the configuration, that of the command first.
func (r reader) contextsInUse() []string {
	var found []string
	for _, provider := range r.file.Configuration.Providers {
		if path.Base(cmp.Or(provider.FullName, provider.Name)) == "helm" {
			found = append(found, r.contextOfAlias(provider.Alias))
		}
	}
	if len(found) == 0 {
		return []string{r.Like.Cluster.Context}
	}
	found = slices.Compact(slices.Sorted(slices.Values(found)))
	if i := slices.Index(found, r.Like.Cluster.Context); i > 0 {
		found[0], found[i] = found[i], found[0]
	}
	return found
}

// search finds the context of a resource that has left the configuration, of which the plan no longer names the provider.
// It is the one that has the revision of the state.
func (r reader) search(ctx context.Context, gone *resource, candidates []string) (string, error) {
	if len(candidates) == 1 || !r.asksCluster() {
		return candidates[0], nil
	}
	cure := fmt.Sprintf("name it with --terraform-context '%s=CONTEXT'", gone.Address)
	var holders []string
	hosts := map[string]bool{}
	for _, candidate := range candidates {
		host, err := r.hostWith(ctx, candidate, gone.before)
		if err != nil {
			return candidates[0], fmt.Errorf("cannot tell in which cluster %s is destroyed; %s: %w", gone.Address, cure, err)
		}
		// Two contexts may name one cluster.
		if host != "" && !hosts[host] {
			holders, hosts[host] = append(holders, candidate), true
		}
	}
	if len(holders) != 1 {
		return candidates[0], fmt.Errorf("the plan does not say in which cluster %s is destroyed, and %d clusters have its release; %s", gone.Address, len(holders), cure)
	}
	return holders[0], nil
}

// hostWith returns the address of a context's cluster if that has the release as the state does, and else nothing.
func (r reader) hostWith(ctx context.Context, kubeContext string, state *arguments) (string, error) {
	settings := r.Like.Cluster
	settings.Context = kubeContext
	connected, err := r.Clusters.Connect(settings)
	if err != nil {
		return "", err
	}
	last, err := connected.Records.Revision(ctx, state.Namespace, state.Name, 0)
	if _, missing := errors.AsType[*store.NotFoundError](err); missing {
		return "", nil
	}
	if err != nil || last.Chart.Revision != state.Metadata.Revision || last.Chart.Version != state.Metadata.Version {
		return "", err
	}
	return connected.Client.Host(), nil
}
