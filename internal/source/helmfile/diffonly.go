package helmfile

import (
	"regexp"
	"slices"
	"strings"
)

// helmfile tells its diff some things that it does not tell the upgrade. A plan that took them would show another deploy.

// deployFlag returns the name of a flag that says what is deployed or how, and nothing for one that only shapes a plan.
func deployFlag(argument string) string {
	if regexp.MustCompile(`^-[iq]*f`).MatchString(argument) {
		return "--values"
	}
	name, _, _ := strings.Cut(argument, "=")
	deploys := strings.Fields(`
		--values --set --set-string --set-file --set-json --set-literal --reuse-values --reset-values --reset-then-reuse-values
		--version --devel --repo --post-renderer --post-renderer-args --enable-dns --skip-schema-validation --disable-openapi-validation
		--take-ownership --force --force-replace --force-conflicts --server-side --skip-crds --create-namespace --history-max`)
	if slices.Contains(deploys, name) {
		return name
	}
	return ""
}

// syncArguments returns those of a release's diff with the upgrade's own flags, and without the deploy flags of diffArgs.
// helmfile's order is: its flags, syncArgs, the values, --reset-values or --reuse-values, diffArgs, and the args of all commands.
func (r release) syncArguments(s state, ofDiff []string) []string {
	choosesReuse := func(argument string) bool { return argument == "--reset-values" || argument == "--reuse-values" }
	end := slices.IndexFunc(ofDiff, choosesReuse) + 1
	start := max(0, slices.IndexFunc(ofDiff[:end], func(argument string) bool {
		return choosesReuse(argument) || argument == "--values" || strings.HasPrefix(argument, "--set")
	}))
	toDrop := map[string]int{}
	for argument := range strings.FieldsSeq(strings.Join(s.Defaults.DiffArgs, " ")) {
		toDrop[deployFlag(argument)]++
	}
	arguments, drops := slices.Concat(ofDiff[:start], r.upgradeFlags(s), ofDiff[start:end]), false
	for _, argument := range ofDiff[end:] {
		// A value goes with the flag before it.
		if name := deployFlag(argument); strings.HasPrefix(argument, "-") {
			drops = name != "" && toDrop[name] > 0
			toDrop[name]--
		}
		if !drops {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// withoutAPIVersions takes out what helmfile tells only the diff. The upgrade sees the APIs of the cluster.
func (r release) withoutAPIVersions(s state, arguments []string) []string {
	listed, _ := r.all["apiVersions"].([]any)
	if len(listed) == 0 {
		listed, _ = s.all["apiVersions"].([]any)
	}
	for _, version := range listed {
		for i := 1; i < len(arguments); i++ {
			if arguments[i-1] == "--api-versions" && arguments[i] == version {
				arguments = slices.Delete(arguments, i-1, i+1)
				break
			}
		}
	}
	return arguments
}
