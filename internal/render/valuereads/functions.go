package valuereads

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// call returns what a function may give. Any that is not named here reads its arguments whole.
func (r *run) call(name string, arguments []value, command *parse.CommandNode) value {
	argument := func(i int) value {
		if 0 <= i && i < len(arguments) {
			return arguments[i]
		}
		return unknown()
	}
	rest, last := arguments[min(1, len(arguments)):], len(arguments)-1
	switch name {
	case "not", "empty", "kindIs", "kindOf", "typeIs", "typeOf", "typeIsLike", "all", "any":
		return unknown()
	case "fail":
		r.use(arguments...)
		return nil
	case "and", "or", "default", "coalesce":
		return union(arguments...)
	case "ternary":
		return union(argument(0), argument(1))
	case "required":
		return argument(1)
	case "deepCopy", "mustDeepCopy", "omit", "pick", "unset":
		return argument(0)
	case "len", "keys":
		union(arguments...).field(anyText)
		return unknown()
	case "hasKey":
		argument(0).index(argument(1))
		return unknown()
	case "index", "get":
		return walkDown(argument(0), rest)
	case "dig":
		return union(walkDown(argument(last), arguments[:max(0, last-1)]), argument(last-1))
	case "pluck":
		return listOf(union(rest...).index(argument(0)))
	case "list", "tuple":
		return listWith(arguments)
	case "first", "last":
		return walkDown(argument(0), []value{unknown()})
	case "concat", "reverse", "compact", "uniq":
		return listOf(walkDown(union(arguments...), []value{unknown()}))
	case "append", "prepend":
		return listOf(union(walkDown(argument(0), []value{unknown()}), argument(1)))
	case "dict":
		return dict(arguments)
	case "set":
		r.use(argument(2))
		argument(0).overwrite(argument(1).globs())
		return argument(0)
	case "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite":
		// The first argument is changed in place, and can then be read under any name that it has.
		if !startsWithCopy(command) {
			r.use(rest...)
			argument(0).overwrite([]string{anyText})
		}
		return union(arguments...)
	case "include":
		return r.include(argument(0), argument(1))
	case "tpl":
		r.use(argument(0))
		r.tplDots = union(r.tplDots, argument(1))
		return unknown()
	}
	r.use(arguments...)
	switch name {
	case "print":
		return formatted(strings.Repeat("%v", len(arguments)), arguments)
	case "printf":
		if formats := argument(0).globs(); len(formats) == 1 {
			return formatted(formats[0], rest)
		}
	case "split", "splitList":
		// index takes a text with dots for the whole path.
		if slices.Equal(argument(0).globs(), []string{"."}) {
			keys := listOf(text(argument(1).globs()...))
			keys[0].table.isPath = true
			return keys
		}
	}
	return unknown()
}

func walkDown(v value, keys []value) value {
	for _, key := range keys {
		// One key of a path is not the path.
		if slices.ContainsFunc(v, func(o option) bool { return o.table != nil && o.table.isPath }) {
			v = union(v, unknown())
		}
		v = v.index(key)
	}
	return v
}

func listOf(items value) value { return tableOf(map[string]value{anyText: items}) }

// listWith keeps the items apart, as templates pass their arguments in lists.
func listWith(items []value) value {
	list := listOf(nil)
	for i, item := range items {
		list[0].table.fields[strconv.Itoa(i)] = item
	}
	return list
}

func dict(arguments []value) value {
	fields := map[string]value{}
	for i := 0; i+1 < len(arguments); i += 2 {
		for _, key := range arguments[i].globs() {
			fields[key] = union(fields[key], arguments[i+1])
		}
	}
	return tableOf(fields)
}

// startsWithCopy reports whether the command's first argument is a table that is made on the spot.
func startsWithCopy(command *parse.CommandNode) bool {
	if command == nil || len(command.Args) < 2 {
		return false
	}
	first := command.Args[1]
	if pipe, nested := first.(*parse.PipeNode); nested {
		first = pipe.Cmds[len(pipe.Cmds)-1].Args[0]
	}
	function, isCall := first.(*parse.IdentifierNode)
	return isCall && slices.Contains([]string{"dict", "deepCopy", "mustDeepCopy", "fromYaml", "fromJson"}, function.Ident)
}

// formatted follows %s and %v. From any other verb on, the text may be anything.
func formatted(format string, arguments []value) value {
	texts := []string{""}
	then := func(endings ...string) {
		var longer []string
		for _, start := range texts {
			for _, ending := range endings {
				longer = append(longer, start+ending)
			}
		}
		texts = text(longer...).globs()
	}
	for {
		plain, verb, found := strings.Cut(format, "%")
		then(plain)
		if !found {
			return text(texts...)
		}
		printsText := strings.HasPrefix(verb, "s") || strings.HasPrefix(verb, "v")
		if !printsText || len(arguments) == 0 {
			then(anyText)
			return text(texts...)
		}
		then(arguments[0].globs()...)
		format, arguments = verb[1:], arguments[1:]
	}
}
