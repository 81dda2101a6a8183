package simulate

import (
	"context"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// ingressHosts is for an ingress controller's webhook, which lets only one Ingress have a host and a path.
type ingressHosts struct{}

func (ingressHosts) lifts(_ context.Context, v view, t turn, refusal *merge.Refusal) *lift {
	ingress := kind{"networking.k8s.io", "Ingress"}
	if keyOf(t.Desired).kind != ingress || !refusal.ByAdmission() {
		return nil
	}
	wanted := routesOf(t.Desired.Fields())
	for _, e := range v.current(ingress) {
		kept := routesOf(fieldsOf(e.after))
		for _, route := range routesOf(fieldsOf(e.was)) {
			if !slices.Contains(kept, route) && slices.ContainsFunc(wanted, route.sameHost) {
				return v.liftedBy(e)
			}
		}
	}
	return nil
}

type route struct{ host, path string }

func (r route) sameHost(other route) bool { return r.host == other.host }

func routesOf(ingress map[string]any) []route {
	var routes []route
	for _, rule := range fieldpath.Get[[]any](ingress, "spec", "rules") {
		host := fieldpath.Get[string](rule, "host")
		routes = append(routes, route{host: host})
		for _, path := range fieldpath.Get[[]any](rule, "http", "paths") {
			routes = append(routes, route{host, fieldpath.Get[string](path, "path")})
		}
	}
	return routes
}
