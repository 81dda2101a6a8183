package helmfile

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
)

// A job need not have the variables and logins of releases that the pull request leaves alone. But what helmfile would
// have read after its failure cannot be recorded, so in any doubt the release is planned, and fails.

// excuseUnevaluated gives the same inputs to both sides of a release whose values fail in the same way, from the same
// files, and a note that says so.
func (pr *pullRequest) excuseUnevaluated(changed func() ([]string, error)) {
	for i, head := range pr.head.outlines {
		j, wasThere := pr.base.positions[head.key()]
		if !wasThere || !pr.failAlike(head, pr.base.outlines[j]) {
			continue
		}
		if names, err := changed(); err != nil || head.mayRead(names) {
			continue
		}
		pr.head.releases[i].Inputs, pr.base.releases[j].Inputs = head.written, head.written
		cause, _, _ := strings.Cut(pr.base.Base.Plain(head.evaluation.err.Error()), "\n")
		pr.head.releases[i].Doubts = []side.Unchecked{{
			Message: "Its files are unchanged, but its values cannot be evaluated on either side: " + cause,
			Fix:     "To have it checked, give the job the variables and logins that its values use",
		}}
	}
}

func (pr *pullRequest) failAlike(head, base outline) bool {
	if head.evaluation.err == nil || base.evaluation.err == nil {
		return false
	}
	plain := pr.base.Base.Plain
	// helmfile names a file as it was given, which at the head may start with a dot.
	failure := func(r outline) string { return strings.ReplaceAll(plain(r.evaluation.err.Error()), "./", "") }
	given := func(r outline) string { return failure(r) + plain(fmt.Sprint(r.state.Values, r.Labels)) }
	return head.written == base.written && given(head) == given(base) && slices.Equal(head.valuesTexts(plain), base.valuesTexts(plain))
}

// valuesTexts returns the text of its values files and of the definitions that they can use.
func (r outline) valuesTexts(plain func(string) string) []string {
	return mapped(withHelpers(r.valuesFiles(r.state)), func(path string) string {
		text, _ := os.ReadFile(path) // The digest has made sure of those that must be there.
		return plain(string(text))
	})
}

// mayRead reports whether the release's values could come to read one of these files: by a function that reads any
// file, or by a reference that has the file's name, or that a template builds.
func (r outline) mayRead(changed []string) bool {
	if len(changed) == 0 {
		return false
	}
	known := fmt.Sprint(r.all["set"], r.all["setString"], r.state.Values)
	for _, variable := range os.Environ() {
		// Others, such as a commit's message, may well name the file.
		if goesToVals([]byte(variable)) {
			known += variable
		}
	}
	for _, entry := range r.Values {
		if name, isName := entry.(string); !isName {
			known += fmt.Sprint(entry)
		} else if isRemote(name) {
			return true
		}
	}
	for _, file := range withHelpers(r.valuesFiles(r.state)) {
		text, _ := os.ReadFile(file)
		if isHelper := strings.HasSuffix(file, ".tpl"); (isTemplate(file) || isHelper) && !readsNoFile(string(text)) {
			return true
		}
		known += string(text)
	}
	const toFile = `ref\+(file|sops|yaml|json|exec|tfstate)\b`
	if buildsName := regexp.MustCompile(toFile + `.*\{\{|\{\{.*` + toFile).MatchString(known); buildsName {
		return true
	}
	return slices.ContainsFunc(changed, func(name string) bool { return strings.Contains(known, path.Base(name)) })
}

// readsNoFile reports whether a template parses with only those of helmfile's functions that reach no file and no program.
func readsNoFile(text string) bool {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{
		"toYaml", "fromYaml", "setValueAtPath", "requiredEnv", "get", "sprigGet", "getOrNil", "required", "include", "fetchSecretValue", "expandSecretRefs",
	} {
		functions[name] = fmt.Sprint
	}
	_, err := template.New("").Funcs(functions).Parse(text)
	return err == nil
}
