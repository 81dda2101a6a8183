package simulate

import (
	"context"
	"slices"

	rbac "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
)

// accountLacks returns the rights that a script needs and its service account will not have. It reads the roles and asks for
// no access review, as the same commit often brings them. Where they cannot be read, nothing is known to be lacking.
func (s server) accountLacks(ctx context.Context, trials []*trial, account deploy.Account) ([]deploy.Right, string, error) {
	needed := slices.Clone(s.script.Rights)
	for _, t := range trials {
		// A CRD that is still to come often brings a role that is aggregated into the account's.
		if t.Serving == Served && t.Failure == nil {
			needed = append(needed, rightsFor(t)...)
		}
	}
	now := hookJob{namespace: account.Namespace, account: account.Name, rbac: view{setting: &s.setting, neighbours: s.reader}}
	later := now
	for _, object := range account.Coming {
		later.rbac.own.add(&effect{written: object, after: object})
	}
	var rulesIn memo.Map[string, []rbac.PolicyRule]
	missing := slices.DeleteFunc(needed, func(right deploy.Right) bool {
		rules, _ := rulesIn.Get(right.Namespace, func() ([]rbac.PolicyRule, error) {
			held, known := now.rules(ctx, right.Namespace)
			if !known {
				all := []string{rbac.VerbAll}
				return []rbac.PolicyRule{{Verbs: all, APIGroups: all, Resources: all}}, nil
			}
			coming, _ := later.rules(ctx, right.Namespace)
			return slices.Concat(held, coming), nil
		})
		wanted := rbac.PolicyRule{Verbs: []string{right.Verb}, APIGroups: []string{right.Resource.Group}, Resources: []string{right.Resource.Resource}}
		if right.Name != "" {
			wanted.ResourceNames = []string{right.Name}
		}
		covered, _ := validation.Covers(rules, []rbac.PolicyRule{wanted})
		return covered
	})
	return missing, serviceaccount.MakeUsername(account.Namespace, account.Name), s.readError()
}
