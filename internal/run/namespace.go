package run

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/helm-diff2/helm-diff2/internal/simulate/cluster"
)

// checkNamespace refuses a name that no namespace can have. The server would only say that it holds nothing.
func checkNamespace(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q cannot be a namespace; use up to 63 lower-case letters and digits, with - between them", name)
	}
	return nil
}

// requireNamespace tells a namespace without releases from one that is misspelt, if these credentials may see that.
func (c connection) requireNamespace(ctx context.Context, name string) error {
	found, err := c.client.GetMetadata(ctx, cluster.NamespaceAddress(name))
	switch {
	case apierrors.IsForbidden(err):
		return nil
	case err != nil:
		return fmt.Errorf("cannot read the namespace %s: %w", name, err)
	case found == nil:
		return fmt.Errorf("the namespace %s does not exist; check --namespace and --kube-context", name)
	}
	return nil
}
