package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// passwordFlags are the ways in which a program takes a password under a flag that does not say so. Each is a list with spaces.
type passwordFlags struct {
	// after is a subcommand without which the flags mean something else.
	after string
	// joined flags have the password in the same argument, and others also in the next. login flags take USER:PASSWORD.
	joined, spaced, login string
	// positional are the subcommands that are followed by a user and a password.
	positional string
}

// commands knows the passwords in command lines.
type commands struct {
	programs map[string]passwordFlags
	// argument is one of a shell, and item one of a list.
	argument, item *regexp.Regexp
}

func newCommands() commands {
	c := commands{
		programs: map[string]passwordFlags{}, item: regexp.MustCompile(`^(?:"[^"\n]*"|'[^'\n]*')`),
		argument: regexp.MustCompile(`^(?:"[^"\n]*"|'[^'\n]*'|\$\([^)\n]*\)|[^\s"';|&])+`),
	}
	for names, flags := range map[string]passwordFlags{
		"mysql mysqldump mysqladmin mysqlcheck mysqlimport mysqlsh mariadb mariadb-dump mariadb-admin mariadb-check": {joined: "-p"},

		"redis-cli valkey-cli keydb-cli redis-benchmark":                                   {spaced: "-a"},
		"mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh rabbitmqadmin": {spaced: "-p"},
		"docker podman buildah skopeo helm oras crane oc az":                               {after: "login", spaced: "-p"},
		"ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd":                   {spaced: "-w"},
		"sqlcmd bcp mosquitto_pub mosquitto_sub":                                           {spaced: "-P"}, //nolint:misspell // That is its name.

		"sshpass":     {spaced: "-p"},
		"curl":        {login: "-u --user -U --proxy-user"},
		"etcdctl":     {login: "--user"},
		"openssl":     {login: "-passin -passout -pass -password"},
		"rabbitmqctl": {positional: "add_user change_password authenticate_user"},
	} {
		for name := range strings.FieldsSeq(names) {
			c.programs[name] = flags
		}
	}
	return c
}

// passwordsAmong returns the passwords in a program's arguments, by the position of their argument.
func (r recognizer) passwordsAmong(flags passwordFlags, arguments []string) map[int]span {
	found := map[int]span{}
	add := func(i, start int) {
		if i >= len(arguments) {
			return
		}
		password := strings.Trim(arguments[i][start:], `"'\`)
		if start += strings.Index(arguments[i][start:], password); r.holdsValue(password) && !strings.HasPrefix(password, "$") {
			found[i] = span{start, start + len(password)}
		}
	}
	addOfLogin := func(i int) {
		if i >= len(arguments) {
			return
		}
		// openssl also takes env:NAME and file:PATH.
		if user, _, hasPassword := strings.Cut(arguments[i], ":"); hasPassword && !oneOf(strings.Trim(user, `"'`), "env file fd") {
			add(i, len(user)+1)
		}
	}
	active := flags.after == ""
	for i, argument := range arguments {
		argument = strings.TrimLeft(argument, `"'`)
		flag, _, _ := strings.Cut(strings.TrimRight(argument, `"'`), "=")
		short := argument[:min(len(argument), len("-p"))]
		// curl's switches may stand before -u, as in -fsSu.
		isCluster := oneOf("-u", flags.login) && len(short) == 2 && short[0] == '-' && short[1] != '-' && strings.Trim(flag, "-fsSkLviIg") == "u"
		switch alone := flag == strings.TrimRight(argument, `"'`); {
		case flag == "":
		case !active:
			active = flag == flags.after
		case oneOf(flag, flags.positional):
			add(i+2, 0)
		case alone && (oneOf(flag, flags.login) || isCluster):
			addOfLogin(i + 1)
		case oneOf(flag, flags.login), oneOf(short, flags.login):
			addOfLogin(i)
		case alone && oneOf(flag, flags.spaced):
			add(i+1, 0)
			// The same flag of a program that this one starts, as in `sshpass -p … ssh -p 2222`, means something else.
			return found
		case oneOf(short, flags.joined), oneOf(short, flags.spaced):
			add(i, strings.Index(arguments[i], short)+len(short))
		}
	}
	return found
}

// inCommandLines finds the passwords that a script gives to programs.
func (r recognizer) inCommandLines(text string) []span {
	var found []span
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && inWord(text[end]) {
			end++
		}
		if flags, known := r.programs[text[start:end]]; known {
			places := r.argumentsAt(text, end)
			arguments := make([]string, len(places))
			for i, place := range places {
				arguments[i] = place.of(text)
			}
			for i, password := range r.passwordsAmong(flags, arguments) {
				found = append(found, shifted([]span{password}, places[i].start)...)
			}
		}
		start = end
	}
	return found
}

// argumentsAt returns the arguments of the program whose name ends here: up to the end of its command, or of its list in JSON.
func (c commands) argumentsAt(text string, at int) []span {
	separators := " \t"
	if rest := text[at:]; strings.HasPrefix(rest, `",`) || strings.HasPrefix(rest, `',`) {
		separators, at = " \t,", at+1
	}
	const most = 100
	var places []span
	for len(places) < most {
		rest := strings.TrimLeft(text[at:], separators)
		for strings.HasPrefix(rest, "\\\n") || strings.HasPrefix(rest, "\\\r\n") {
			rest = strings.TrimLeft(rest[1:], " \t\r\n")
		}
		start, argument := len(text)-len(rest), c.argument.FindString(rest)
		if strings.Contains(separators, ",") {
			argument = c.item.FindString(rest)
		}
		if start == at || argument == "" {
			break
		}
		at = start + len(argument)
		places = append(places, span{start, at})
	}
	return places
}

// inArgumentList finds the password in an item of a list of arguments. The program may be an earlier item, the
// container's command, or that of its image.
func (r recognizer) inArgumentList(document map[string]any, at fieldpath.Path) []span {
	if len(at) < 2 || !at[len(at)-1].InList {
		return nil
	}
	index, above := at[len(at)-1].Index, at[:len(at)-1]
	list, _ := above.Get(document).([]any)
	const most = 100
	if index >= len(list) || index > most {
		return nil
	}
	line := list[:index+1]
	if above[len(above)-1].Key == "args" {
		container := above[:len(above)-1].Get(document)
		command := fieldpath.Get[[]any](container, "command")
		if len(command) == 0 {
			image, _, _ := strings.Cut(path.Base(fieldpath.Get[string](container, "image")), ":")
			command = []any{image}
		}
		line = slices.Concat(command, line)
	}
	arguments := make([]string, len(line))
	for i, item := range line {
		arguments[i], _ = scalar(item)
	}
	for i, name := range arguments {
		if flags, known := r.programs[path.Base(name)]; known {
			if password, found := r.passwordsAmong(flags, arguments[i+1:])[len(arguments)-i-2]; found {
				return []span{password}
			}
		}
	}
	return nil
}
