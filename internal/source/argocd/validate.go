package argocd

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation"
)

// validate says why the API server or Argo CD would refuse the Application, which then deploys nothing.
func (a *application) validate() error {
	switch destination := a.Spec.Destination; {
	case a.byHand:
		return nil
	case a.Metadata.Name == "":
		return errors.New("an Application has no metadata.name")
	case len(validation.IsDNS1123Subdomain(a.Metadata.Name)) > 0:
		return fmt.Errorf("%q is no name for an Application; use lower-case letters, digits, dashes and dots", a.Metadata.Name)
	case len(a.sources()) == 0:
		return errors.New("it has neither spec.source nor spec.sources")
	case destination.Name != "" && destination.Server != "":
		return errors.New("its destination has both a name and a server, which Argo CD refuses; keep one")
	case destination.Name == "" && destination.Server == "":
		return errors.New("its destination has neither a name nor a server, which Argo CD refuses; for its own cluster, write `name: " + localName + "`")
	}
	return a.validateSources()
}

func (a *application) validateSources() error {
	refs := map[string]bool{}
	for _, s := range a.sources() {
		onlyLends := s.Ref != "" && len(a.Spec.Sources) > 0
		switch {
		case refs[s.Ref]:
			return fmt.Errorf("two sources have the ref %q; rename one", s.Ref)
		case s.Path == "" && s.Chart == "" && !onlyLends:
			return errors.New("a source has neither a path nor a chart, which Argo CD refuses; for the top of the repository, write `path: .`")
		}
		refs[s.Ref] = s.Ref != ""
	}
	return nil
}
