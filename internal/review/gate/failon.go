// Package gate says which findings fail a run, and which a team has accepted.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// FailOn lists severities and codes, with commas between them. It is the value of a flag.
type FailOn string

// Severities returns those that a list may name, the worst first.
func Severities() []string {
	return []string{string(plan.Blocker), string(plan.Warning), string(plan.Note)}
}

// Codes returns those of all findings.
func Codes() []string {
	var codes []string
	for _, code := range plan.Codes() {
		codes = append(codes, string(code))
	}
	return codes
}

func isSeverity(word string) bool { return slices.Contains(Severities(), word) }

// Words returns the severities and codes.
func (f FailOn) Words() []string { return strings.FieldsFunc(string(f), isSeparator) }

func isSeparator(r rune) bool { return strings.ContainsRune(", \t\r\n", r) }

// Set adds a list. Its severity replaces an earlier one, as scripts override that by giving the flag again.
func (f *FailOn) Set(text string) error {
	words, given := f.Words(), FailOn(text).Words()
	known := slices.Concat(Severities(), Codes())
	if len(given) == 0 {
		return &UnknownError{severities: true}
	}
	for _, word := range given {
		if !slices.Contains(known, word) {
			return &UnknownError{word: word, severities: true}
		}
	}
	if slices.ContainsFunc(given, isSeverity) {
		words = slices.DeleteFunc(words, isSeverity)
	}
	*f = FailOn(strings.Join(append(words, given...), ","))
	return nil
}

func (f *FailOn) String() string { return string(*f) }

// Type is what help calls the value.
func (*FailOn) Type() string { return "list" }

// Rules returns the list as a plan keeps it. It leaves out the codes of the batch's list, which this one began as.
func (f FailOn) Rules(batch FailOn) (threshold plan.Severity, also string) {
	var more []string
	inherited := batch.Words()
	for _, word := range f.Words() {
		switch severity := plan.Severity(word); {
		case severity == plan.Blocker && threshold == plan.Warning:
		case severity == plan.Blocker || severity == plan.Warning:
			threshold = severity
		case severity == plan.Note || !slices.Contains(inherited, word):
			more = append(more, word)
		}
	}
	return threshold, strings.Join(more, ",")
}

// Fails reports whether a release has a finding that this list or its own names, and that counts.
func (f FailOn) Fails(release plan.Release) bool {
	words := slices.Concat(f.Words(), FailOn(release.Rules.FailOnAlso).Words(), []string{string(release.Rules.FailOn), string(plan.PlanDiffers)})
	return slices.ContainsFunc(release.Findings, func(finding plan.Finding) bool {
		return finding.Counts() && slices.ContainsFunc(words, func(word string) bool { return names(word, finding) })
	})
}

func names(word string, finding plan.Finding) bool {
	return word == string(finding.Code) || word == string(plan.Note) || finding.Reaches(plan.Severity(word))
}

// UnknownError says that a word is not the code of a finding.
type UnknownError struct {
	word string
	// severities says that one would have done too.
	severities bool
}

// Error quotes only what looks like a code, as a stray argument may hold a password.
func (e *UnknownError) Error() string {
	problem, known, choice := "unknown code", Codes(), "give a finding's code, such as data-loss"
	if e.severities {
		known, choice = slices.Concat(Severities(), known), "give blocker, warning or note, or the codes of findings, such as blocker,data-loss"
	}
	if e.word != "" && strings.Trim(strings.ToLower(e.word), "abcdefghijklmnopqrstuvwxyz-_") == "" {
		problem += fmt.Sprintf(" %q", e.word) + suggest.Hint(e.word, known)
	}
	return problem + "; " + choice
}
