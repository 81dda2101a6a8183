package complaint

import (
	"regexp"
	"slices"
)

// BlamesFiles reports whether helmfile has complained of a mistake in the files that it was given, and of nothing that
// may differ from job to job: a server, a key, a variable or a program.
func BlamesFiles(said string) bool {
	mentions := func(p phrase) bool { return regexp.MustCompile("(?m)" + p.pattern).MatchString(said) }
	mistakes := slices.Concat(ofTemplates(), ofYAML(), asTheyStand(
		`file matching `+quoted+` does not exist`, `no matches for path`, `environment `+quoted+` is not defined`, `cannot be defined within the same YAML part`,
		`on an undefined release`, `duplicate releases`, `cycle detected`, `failed to parse condition`, `encountered empty chart`,
		`path `+quoted+` not found`, `Chart\.yaml file is missing`, `is out of sync`, `YAML parse error on`, `(?:execution|parse) error at`,
		`values don't meet the specifications`, `no matches for Id`, `failed to find unique target for patch`,
	))
	ofTheJob := slices.Concat(ofStores(), ofGit(), asTheyStand(
		`required env var`, `error calling (?:exec|envExec|fetchSecretValue|expandSecretRefs)`, `hook\[`, `\bexpand \w+://`,
		`executable file not found`, `signal: `, `(?i:permission denied|no space left|failed to download|dial tcp|timeout)`,
	))
	return slices.ContainsFunc(mistakes, mentions) && !slices.ContainsFunc(ofTheJob, mentions)
}
