package flux

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// data is what a ConfigMap or a Secret holds.
type data struct {
	key
	taint
	// values is nil if there is no such object, or if it cannot be told.
	values map[string]string
	// unknown says why it cannot be told.
	unknown *gitops.Unchecked
}

const fixWithCluster = "Plan against the cluster, without --base, to have it read from there."

func (v *view) data(ctx context.Context, holder key, ref dataReference) (data, error) {
	d := data{key: reference{Kind: ref.Kind, Name: ref.Name}.from(holder)}
	if ref.Kind != kindConfigMap && ref.Kind != kindSecret {
		return d, fmt.Errorf("%s takes values from the kind %q; write ConfigMap or Secret", holder, ref.Kind)
	}
	if !ref.Optional {
		v.needs = union(v.needs, []key{d.key})
	}
	o, err := v.find(ctx, d.key)
	switch {
	case o != nil && o.lacksData:
		d.unknown = &gitops.Unchecked{Message: fmt.Sprintf("%s is a copy of what is not in the repository", d.key), Fix: fixWithCluster}
	case o != nil:
		d.values, d.taint = valuesOf(o.fields), o.taint
		return d, o.err
	case err != nil && !apierrors.IsForbidden(err):
		return d, err
	case err != nil:
		d.unknown = &gitops.Unchecked{Message: fmt.Sprintf("%s could not be read (%v)", d.key, err), Fix: "Plan with the right to get it."}
	case !v.hasCluster(d.key):
		d.unknown = &gitops.Unchecked{Message: fmt.Sprintf("%s is not in the repository", d.key), Fix: fixWithCluster}
	case !ref.Optional:
		// An operator may be about to make it.
		d.unknown = &gitops.Unchecked{Message: fmt.Sprintf("%s is neither in the repository nor in the cluster", d.key), Fix: "Flux waits until it exists."}
	}
	return d, nil
}

func valuesOf(fields map[string]any) map[string]string {
	if fields["kind"] == kindSecret {
		return secrets.Values(fields)
	}
	values := map[string]string{}
	for name, value := range fieldpath.Get[map[string]any](fields, "data") {
		values[name] = fmt.Sprint(value)
	}
	return values
}
