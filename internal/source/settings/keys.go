package settings

import (
	"errors"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
)

// standing says whose value of a key counts, where a pull request edits it.
type standing int

const (
	// refused is that of any key which is not listed.
	refused standing = iota
	// harmless keys only shape the report. The pull request's value counts, and is no edit to the rules.
	harmless
	// ofEither keys make a plan stricter, so what either side has counts. ofBoth keys make it more lenient.
	ofEither
	ofBoth
	// ofBase keys wait for the merge. ofHead keys describe the deploy, and count at once.
	ofBase
	ofHead
	// lowerImpact and laterVersion keys have an order, and the stricter value counts.
	lowerImpact
	laterVersion
	// byContent keys are compared rule by rule, by the package that does so for the rules of a release.
	byContent
)

// forPullRequests lists the keys that a pull request's file may set, beside those that name a source's paths.
func forPullRequests() map[standing]string {
	return map[standing]string{
		harmless: `color colour concurrency context debug expand-embedded find-renames no-color output timeout`,
		ofEither: `check-permissions detailed-exitcode fail-on include-crds include-tests mask policy suppress-secrets three-way-merge`,
		ofBoth:   `crds-from disable-validation no-hooks normalize-manifests skip-crds strip-trailing-cr`,
		ofBase:   `check-images marker max-size source suppress suppress-output-line-regex three-way-merge-mode`,
		ofHead: `api-versions create-namespace environment force force-conflicts force-replace history-max kube-context kube-version namespace
			plugin reset-then-reuse-values reset-values reuse-values selector server-side set set-string skip-deps state-values-file
			state-values-set state-values-set-string storage-namespace take-ownership terraform-context values wait wait-for-jobs`,
		lowerImpact:  `max-impact`,
		laterVersion: `target-kube-version`,
		byContent:    `allow allow-file ignore ignore-file`,
	}
}

// notForPullRequests lists all other keys, by what each would let a stranger do.
func notForPullRequests() map[string]string {
	return map[string]string{
		"show secrets":   `dry-run mask-secrets show-secrets show-secrets-decoded`,
		"name a program": `diff-tool kubeconfig`,
		"write a file":   `content-cache dependency-update output-file repository-cache`,
		"choose where a token goes": `kube-apiserver kube-as-group kube-as-user kube-ca-file kube-insecure-skip-tls-verify kube-tls-server-name
			kube-token registry-config repository-config`,
		"flood the cluster": `burst-limit qps`,
	}
}

// commandLineOnly are in no file: they say whether it is a stranger's, what of it counts, and what it is held against.
func commandLineOnly() []string {
	return []string{"also-fail-on", "base", "comment", "expect", "help", "target"}
}

// ofWholeRun are in no target, as all targets make one report.
func ofWholeRun() []string {
	return []string{"color", "colour", "concurrency", "diff-tool", "marker", "max-size", "no-color", "output", "output-file"}
}

// otherPathKeys have paths for values, and name no source.
func otherPathKeys() []string {
	return strings.Fields(`allow-file content-cache ignore-file kube-ca-file kubeconfig policy registry-config repository-cache
		repository-config state-values-file values`)
}

// listing returns the name of the list that has a key, or the zero value.
func listing[Name comparable](lists map[Name]string, key string) (none Name) {
	for name, keys := range lists {
		if slices.Contains(strings.Fields(keys), key) {
			return name
		}
	}
	return none
}

func (k Keys) standingOf(key string) standing {
	if slices.Contains(k.PathKeys(), key) {
		return ofHead
	}
	return listing(forPullRequests(), key)
}

// Undecided returns the flags that are in no list. A pull request's file cannot set them.
func (k Keys) Undecided() (keys []string) {
	for _, flag := range k.all() {
		name := flag.Name
		if k.standingOf(name) == refused && listing(notForPullRequests(), name) == "" && !slices.Contains(commandLineOnly(), name) {
			keys = append(keys, name)
		}
	}
	return keys
}

// Stranger says how a file is used that a pull request may have written.
type Stranger struct {
	// Guard has the base, if there is one. Dir is the file's folder.
	Guard *checkout.Guard
	Dir   string
	// Reads reports whether the command has a use for a key.
	Reads func(key string, inTarget bool) bool
}

// Refuse returns an error for each key and each path that a stranger's file may not have.
func (k Keys) Refuse(file File, stranger Stranger) error {
	var problems []error
	for _, e := range file.entries {
		standing := k.standingOf(e.key)
		switch {
		case !stranger.Reads(e.key, e.inTarget), standing == ofBase && stranger.Guard.Base != nil:
		case standing == refused && !e.isDefault:
			why := ""
			if harm := listing(notForPullRequests(), e.key); harm != "" {
				why = ", as a pull request could " + harm + " with it"
			}
			problems = append(problems, atLine(e.line, "%s is refused under --base and --comment%s; give --%[1]s to the command", e.key, why))
		default:
			for _, path := range e.paths {
				if err := stranger.Guard.Check(path, stranger.Dir); err != nil {
					problems = append(problems, atLine(e.line, "%s: %s", e.key, err))
				}
			}
		}
	}
	return errors.Join(problems...)
}
