package cluster

import (
	"encoding/json"
	"maps"
	"net/http"
	"path"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Assumed is an object that the cluster will have.
type Assumed struct {
	At     Address
	Kind   string
	Fields func() map[string]any
}

// Assuming returns lookups that find these objects where the cluster has none.
func (l *Lookups) Assuming(objects []Assumed) *Lookups {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return &Lookups{client: l.client, pending: l.pending, ForbiddenIsEmpty: l.ForbiddenIsEmpty, assumed: objects, replies: maps.Clone(l.replies)}
}

// assumedAt returns what stands in for the cluster's answer to a request for this path.
func (l *Lookups) assumedAt(asked string, answer reply) (reply, bool) {
	kinds := metav1.APIResourceList{TypeMeta: metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"}}
	for _, object := range l.assumed {
		at := object.At
		if answer.status == http.StatusNotFound && asked == at.path() {
			return jsonReply(object.Fields()), true
		}
		// With no cluster to ask, the objects also tell which resource holds their kind.
		if l.client == nil && asked == at.prefix() {
			kinds.APIResources = append(kinds.APIResources, metav1.APIResource{Name: at.Resource.Resource, Kind: object.Kind, Namespaced: at.Namespaced})
		}
	}
	return jsonReply(kinds), len(kinds.APIResources) > 0
}

func (a Address) path() string {
	if a.Namespaced {
		return path.Join(a.prefix(), "namespaces", a.Namespace, a.Resource.Resource, a.Name)
	}
	return path.Join(a.prefix(), a.Resource.Resource, a.Name)
}

// jsonReply cannot fail, as all that it is given was decoded from JSON.
func jsonReply(body any) reply {
	data, _ := json.Marshal(body)
	return reply{status: http.StatusOK, header: http.Header{"Content-Type": {"application/json"}}, body: data}
}
