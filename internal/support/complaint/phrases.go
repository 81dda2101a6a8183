package complaint

import "slices"

// phrase is a part of a message that holds no value. Without a wording it is passed on as it stands.
type phrase struct{ pattern, wording string }

const (
	// name is that of a file, a release, a key or a program. No URL, assignment or sentence fits it.
	name   = `[\w./\\~+*-]{1,250}`
	quoted = `"` + name + `"`
	// host leaves out the login and the path of a URL.
	host = `(?:[^\s"'/]*@)?([\w.-]+(?::\d+)?)(?:[/"'\s]|$)`
)

func phrases() []phrase {
	return slices.Concat(ofHelmfile(), ofTemplates(), ofYAML(), ofHelm(), ofStores(), ofGit(), ofAnyProgram())
}

func asTheyStand(patterns ...string) []phrase {
	all := make([]phrase, len(patterns))
	for i, pattern := range patterns {
		all[i].pattern = pattern
	}
	return all
}

func ofHelmfile() []phrase {
	return append([]phrase{
		{`\bin (` + name + `\.(?:ya?ml|gotmpl|d))(?::)`, "in $1"},
		{`error during (` + name + `)\.part\.(\d+) parsing`, "in part $2 of $1, counted from 0"},
		{`failed to render values files (` + quoted + `)`, "cannot render $1"},
		{`hook\[(` + name + `)\]`, "the hook $1"},
		{`hook\[`, "a hook"},
		{`command "(?:[^"\n]*[/\\])?([\w.-]+)" exited with non-zero status`, "$1 failed"},
		{`^  \d: secrets \(\d+ bytes\)\n  \d: (?:decrypt|view) \(\d+ bytes\)\n  \d: (` + name + `) `, "cannot decrypt $1"},
		{`^  \d: (repo|dependency|registry) \(\d+ bytes\)\n  \d: (add|update|build|up|login) \(`, "$1 $2"},
		{`\bexpand (\w+)://`, "cannot resolve a ref+$1"},
		{`no releases found that matches specified selector\(([\w=!,./ -]*)\) and environment\(([\w.-]*)\)`, `no release matches the selector "$1" in the environment "$2"`},
	}, asTheyStand(
		`failed to (?:load|parse) environment (?:values|secrets) file `+quoted,
		`(?:environment )?(?:values|secrets) file matching `+quoted+` does not exist`,
		`specified state file `+name+` is not found`, `no state file found`, `no matches for path: `+name,
		`environment `+quoted+` is not defined`, `environments and releases cannot be defined within the same YAML part`,
		`release\(s\) `+quoted+`(?:, `+quoted+`)* depend\(s\) on an undefined release `+quoted,
		`release `+quoted+` depends on `+quoted+` which does not match the selectors`,
		`found \d+ duplicate releases with ID `+quoted, `cycle detected: `+name+`(?: -> `+name+`)+`,
		`failed processing release `+name, `failed to parse condition in release `+name, `Condition value must be in the form 'foo.enabled'`,
		`encountered empty chart while reading release `+quoted, `failed executing (?:release )?templates in (?:release )?`+quoted,
		`Failed to render set value entry in `+name+` for release `+name, `malformed label`, `Expected label in form k=v or k!=v`,
		`no provider registered for scheme `+quoted, `unknown flag: --[\w-]+`, `failed to read `+quoted,
	)...)
}

func ofTemplates() []phrase {
	return append([]phrase{
		{`template: (?:stringTemplate|tpl):(\d+)`, "line $1"},
		{`template: (` + name + `):(\d+)`, "$1, line $2"},
		// This is the template's source, and so a message that its author has written out.
		{`at <(required "[\w ./,'-]{1,200}"|fail "[\w ./,'-]{1,200}")`, "at $1"},
		{`at <((?:get|getOrNil) ` + quoted + `)`, "at $1"},
		{`at <(\$?\w*\.[\w.]+)>`, "at $1"},
		{`error calling (\w+)`, "$1 failed"},
	}, asTheyStand(
		`(?:no value exist|map has no entry) for key `+quoted, "required env var `\\w+` is not set", `function `+quoted+` not defined`,
		`nil pointer evaluating`, `can't evaluate field \w+`, `wrong type for value`, `wrong number of args for \w+`, `undefined variable "\$\w+"`,
		`unexpected (?:EOF|"[^\w"]{1,2}"|\{\{\w+\}\})(?: in (?:if|operand|command|range|with|input))?`, `unclosed action`, `unterminated quoted string`,
		`missing value for (?:if|range|with|command)`, `index out of range`, `incompatible types for comparison`,
	)...)
}

func ofYAML() []phrase {
	return append([]phrase{
		{`yaml: line (\d+)`, "line $1 of the YAML"},
		{`^\s+line (\d+): `, "line $1 of the YAML"},
		{`\[(\d+):\d+\] `, "line $1 of the YAML"},
		{`field (` + name + `) not found in type`, `unknown key "$1"`},
		{"cannot unmarshal !!(\\w+)(?: `[^\\n]*`)? into ([\\w.\\[\\]*]+)", "a $1 stands in the place of a $2"},
		{`mapping key (` + quoted + `) already defined`, "the key $1 is written twice"},
	}, asTheyStand(
		`mapping values? (?:are|is) not allowed in this context`, `block sequence entries are not allowed in this context`,
		`did not find expected (?:key|node content|alphabetic or numeric character|comment or line break|'-' indicator|',' or '[\]}]'|<document start>)`,
		`could not find expected ':'`, `found character that cannot start any token`, `found a tab character`, `found unexpected end of stream`,
		`found unknown escape character`, `control characters are not allowed`, `unknown anchor`, `invalid map key`, `unknown field `+quoted,
		`error converting YAML to JSON`,
	)...)
}

func ofHelm() []phrase {
	return append([]phrase{
		{`looks like "\w+://` + host + `.*is not a valid chart repository`, "$1 is no chart repository, or cannot be reached"},
	}, asTheyStand(
		`(?:path|chart) `+quoted+`(?: matching [\w.^~*<>= -]*?| version `+quoted+`)? not found`, `repo `+name+` not found`, `no chart (?:name|version) found`,
		`no repository definition`, `no cached repo(?:sitory)? found`, `Chart\.yaml file is missing`, `missing in charts/ directory`,
		`the lock file \(Chart\.lock\) is out of sync`, `unknown command `+quoted+` for "helm"`, `plugin `+quoted+` (?:exited with error|not found)`,
		`plugin `+name+` not installed`, `failed to download`, `[Kk]ubernetes cluster unreachable`, `YAML parse error on `+name,
		`(?:execution|parse) error at \(`+name+`:\d+(?::\d+)?\)`, `values don't meet the specifications of the schema`,
		`no matches for Id`, `failed to find unique target for patch`, `accumulating resources`,
	)...)
}

// ofStores are those of SOPS, helm-secrets, GnuPG and Vault.
func ofStores() []phrase {
	return asTheyStand(
		`Failed to get the data key required to decrypt the SOPS file`, `[Ee]rror getting data key`, `MAC mismatch`, `sops metadata not found`,
		`no identity matched any of the recipients`, `failed to load age identities`, `No secret key`, `decryption failed`,
		`File (?:does not exist|is not encrypted): `+name, `Error while decrypting file: `+name, `missing client token`, `Vault is sealed`,
		`ExpiredToken`, `AccessDenied`, `NoCredentialProviders`,
	)
}

func ofGit() []phrase {
	return append([]phrase{
		{`(unable to access|Authentication failed for|could not read (?:Username|Password) for) '\w+://` + host, "$1 $2"},
		{`repository '\w+://` + host + `.* not found`, "$1 has no such repository"},
		{`The requested URL returned error: (\d+)`, "HTTP status $1"},
		{`(?:smudge|clean) filter '?(` + name + `?)'? failed`, "the filter $1 failed"},
	}, asTheyStand(
		`not a git repository`, `does not appear to be a git repository`, `detected dubious ownership in repository`, `safe\.directory`,
		`couldn't find remote ref `+name, `not our ref`, `[Rr]epository not found`, `terminal prompts disabled`, `Authentication failed`,
		`Could not read from remote repository`, `Host key verification failed`, `must be run in a work tree`, `unknown revision`,
		`bad (?:revision|object|config line \d+|tree object)`, `[Nn]ot a (?:valid|tree) object(?: name)?`, `unable to read (?:tree|sha1 file)`,
		`could not fetch [0-9a-f]+ from promisor remote`, `transport '\w+' not allowed`, `index file (?:corrupt|smaller than expected)`,
		`does not have any commits yet`, `Needed a single revision`, `invalid refspec`, `invalid path`,
	)...)
}

func ofAnyProgram() []phrase {
	return append([]phrase{
		{`exec: (` + quoted + `): executable file not found`, "$1 is not on PATH"},
		// A shell says this of any word, also of a piece of a password that was not quoted.
		{`\b(sops|gpg|age|vals|vault|kustomize|kubectl|helm|yq|jq|envsubst|git|aws|gcloud|az|bash|python3?): (?:command )?not found$`, "$1 is not found"},
		{`(?:open|stat|fork/exec) (` + name + `): ((?i:no such file or directory|permission denied|is a directory|exec format error))`, "$1: $2"},
		{`Could not resolve host(?:name)?:? ([\w.-]+)`, "cannot resolve $1"},
	}, asTheyStand(
		`command not found`, `exit status \d+`, `signal: (?:killed|terminated|segmentation fault)`,
		`(?i:no such file or directory|permission denied|no space left on device|read-only file system|connection (?:refused|reset|timed out))`,
		`(?i:no such host|network is unreachable|i/o timeout|deadline exceeded|couldn't connect to server|failed to connect)`,
		`certificate (?:signed by unknown authority|has expired)`, `SSL certificate problem`, `server certificate verification failed`,
		`\b(?:401 Unauthorized|403 Forbidden|404 Not Found|429 Too Many Requests|50[0-4] [A-Z][a-z]+ [A-Z][a-z]+)`, `\b(?:unauthorized|access denied)\b`,
	)...)
}
