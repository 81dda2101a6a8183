package argocd

import (
	"bytes"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byargocd "github.com/helm-diff2/helm-diff2/internal/deploy/argocd"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
	"github.com/helm-diff2/helm-diff2/manifest"
)

// searchAnnotation says of an Application that its chart is to be rendered in search of more.
const searchAnnotation = "helm-diff2/app-of-apps"

// chartMayDeclare spares most charts a render, and a download. Those that make Applications of their values are told
// by a repository's URL there.
func (s *sourceOf) chartMayDeclare(located gitops.Located, values string) (bool, error) {
	isMarked := s.app.Metadata.Annotations[searchAnnotation] == "true"
	if isMarked || hintsAtApplications([]byte(values+s.Chart)) || s.Repositories.MentionsOwn(values) {
		return true, nil
	}
	isWhereApplicationsLive := s.app.Spec.Destination.Namespace == s.app.Metadata.Namespace && !s.app.byHand
	if isThePath := s.app.byHand && s.Path == s.path; isThePath || isWhereApplicationsLive {
		return true, nil
	}
	if located.Files == nil {
		return false, nil
	}
	return s.searched.Get(located.Inputs, func() (bool, error) { return located.Files.Search(hintsAtApplications) })
}

// hintsAtApplications looks at the text of a chart or of its values. Each search starts at a rare letter, as
// thousands of files may be searched.
func hintsAtApplications(text []byte) bool {
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	if !has("Application") && !has("URL") && !has("gocd") && !has("Project") {
		return false
	}
	return slices.ContainsFunc([]string{
		"kind: Application", `kind: "Application`, "kind: 'Application", `"kind": "Application`, `"kind":"Application`,
		"repoURL", "argocd-apps", "AppProject", secretTypeLabel,
	}, has)
}

// nameUnsearched keeps a chart that was not searched from being a silent gap. If the entry is rendered, it names the
// Applications among its objects. If it is not, it is marked as one that might have some.
func (n *node) nameUnsearched(sources []resolved, declared []*manifest.Object) {
	isUnsearched := slices.ContainsFunc(sources, func(s resolved) bool { return s.unsearched })
	if isUnsearched && n.app.Metadata.Annotations[searchAnnotation] != "false" {
		n.entry.Unsearched = "To search one, annotate its Application with " + searchAnnotation + `: "true"; with "false" it is not named here.`
	}
	if n.declares && !isUnsearched {
		return
	}
	followed := map[string]bool{}
	for _, object := range declared {
		followed[object.Kind+"/"+object.Name] = true
	}
	n.entry.Application.NotesOn = func(object *manifest.Object) []deploy.Note {
		if kindMeant(object) == "" || byargocd.IsSkipped(object) || followed[object.Kind+"/"+object.Name] {
			return nil
		}
		return []deploy.Note{deploy.NotFollowed{Follow: "annotate " + n.String() + " with " + searchAnnotation + `: "true"`}}
	}
}
