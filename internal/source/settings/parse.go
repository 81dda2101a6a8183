package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"github.com/helm-diff2/helm-diff2/internal/repo"
	"github.com/helm-diff2/helm-diff2/internal/repo/checkout"
	"github.com/helm-diff2/helm-diff2/internal/support/suggest"
)

// entry is one flag in the file.
type entry struct {
	line     int
	key      string
	inTarget bool
	// paths are those that its values name on disk. isDefault says that it changes nothing.
	paths     []string
	isDefault bool
}

type parser struct {
	keys Keys
	dir  string
	file File
	// problems do not stop it.
	problems []error
}

func atLine(line int, format string, arguments ...any) error {
	return fmt.Errorf("%s:%d: %s", Name, line, fmt.Sprintf(format, arguments...))
}

func (p *parser) complain(node *yaml.Node, format string, arguments ...any) {
	p.problems = append(p.problems, atLine(node.Line, format, arguments...))
}

// Parse reads the text of a file whose paths count from dir. With an error it still returns all that it could read.
func (k Keys) Parse(text, dir string) (File, error) {
	p := &parser{keys: k, dir: dir, file: File{Flags: Values{}}}
	var top []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return p.file, fmt.Errorf("%s: %w", Name, err)
		}
		top = append(top, document.Content...)
	}
	for _, section := range p.pairs("the file", top...) {
		switch key := section.key.Value; {
		case key == "flags":
			p.flags(section.value)
		case key == "targets":
			p.targets(section.value)
		case k.flags().Lookup(key) != nil:
			p.complain(section.key, "unknown key %q; put it under flags", key)
		default:
			p.complain(section.key, "unknown key %q%s; the file has flags and targets", key, suggest.Hint(key, []string{"flags", "targets"}))
		}
	}
	const most = 10
	return p.file, errors.Join(p.problems[:min(len(p.problems), most)]...)
}

type pair struct{ key, value *yaml.Node }

func resolved(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// pairs returns those of some maps in their order, and then those that YAML's "<<" brings.
func (p *parser) pairs(what string, nodes ...*yaml.Node) (found []pair) {
	has := func(key *yaml.Node) bool {
		return slices.ContainsFunc(found, func(earlier pair) bool { return earlier.key.Value == key.Value })
	}
	var merged []*yaml.Node
	add := func(node *yaml.Node, isMerged bool) {
		if node = resolved(node); node.Kind != yaml.MappingNode {
			if node.Tag != "!!null" {
				p.complain(node, "%s must be a map of keys and values", what)
			}
			return
		}
		for both := range slices.Chunk(node.Content, 2) {
			switch key, value := both[0], resolved(both[1]); {
			case key.Tag == "!!merge" && isMerged:
				p.complain(key, "a map that << brings cannot have << itself; list both after one <<")
			case key.Tag == "!!merge":
				merged = append(merged, itemsOf(value)...)
			case !has(key):
				found = append(found, pair{key, value})
			case !isMerged:
				p.complain(key, "the key %q is there twice; take one out", key.Value)
			}
		}
	}
	for _, node := range nodes {
		add(node, false)
	}
	for _, node := range merged {
		add(node, true)
	}
	return found
}

// itemsOf takes what is no list for a list of one.
func itemsOf(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

func (p *parser) flags(node *yaml.Node) {
	p.file.Flags = p.values(node, "flags", false)
	unnamed := Target{Values: Values{}}
	for _, key := range p.keys.PathKeys() {
		if paths := p.file.Flags[key]; len(paths) > 0 {
			unnamed.Values[key] = paths
		}
		delete(p.file.Flags, key)
	}
	if len(unnamed.Values) > 0 {
		p.file.Targets = append(p.file.Targets, unnamed)
	}
}

func (p *parser) targets(node *yaml.Node) {
	for _, one := range p.pairs("targets", node) {
		name, known := one.key.Value, len(p.problems)
		if !regexp.MustCompile(targetName).MatchString(name) {
			p.complain(one.key, "a target's name has up to 63 letters and digits, with . _ / or - between them")
			continue
		}
		values := p.values(one.value, "the target "+name, true)
		inUse := func(key string) bool { return len(values[key]) > 0 }
		if !slices.ContainsFunc(p.keys.PathKeys(), inUse) {
			// A misspelt key has been told of.
			if len(p.problems) == known {
				p.complain(one.key, "the target %s names nothing to plan; give it one of %s", name, strings.Join(p.keys.PathKeys(), ", "))
			}
			continue
		}
		for _, e := range p.file.entries[len(p.file.entries)-len(values):] {
			if needed := p.keys.Needed(e.key, inUse); needed != nil {
				p.problems = append(p.problems, atLine(e.line, "%s needs %s in the same target", e.key, strings.Join(needed, " or ")))
			}
		}
		p.file.Targets = append(p.file.Targets, Target{Name: name, Values: values})
	}
}

const targetName = `^[A-Za-z0-9]([A-Za-z0-9._/-]{0,61}[A-Za-z0-9])?$`

// values has the flags themselves read them, so that they are checked, and spelt in one way.
func (p *parser) values(node *yaml.Node, what string, inTarget bool) Values {
	flags, values := p.keys.flags(), Values{}
	for _, one := range p.pairs(what, node) {
		key := one.key.Value
		flag := flags.Lookup(key)
		switch {
		case flag == nil:
			p.complain(one.key, "unknown key %q%s", key, hint(key, flags))
		case slices.Contains(commandLineOnly(), key):
			p.complain(one.key, "%s cannot be set in a file that a pull request may edit; give --%[1]s to the command", key)
		case inTarget && slices.Contains(ofWholeRun(), key):
			p.complain(one.key, "%s holds for the whole report; put it under flags", key)
		default:
			e := entry{line: one.key.Line, key: key, inTarget: inTarget}
			read, err := set(flags, flag, one.value)
			if err != nil {
				p.complain(one.key, "%s: %s", key, err)
				continue
			}
			for i := range read {
				var path string
				if read[i], path = p.located(key, read[i]); path != "" {
					e.paths = append(e.paths, path)
				}
			}
			e.isDefault = len(read) == 0 || flag.Value.String() == flag.DefValue
			values[key], p.file.entries = read, append(p.file.entries, e)
		}
	}
	return values
}

func hint(key string, flags *pflag.FlagSet) string {
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	// YAML's users write kubeContext, and the command line's --kube-context or -e.
	key = regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(strings.TrimLeft(key, "-"), "$1-$2")
	if len(key) == 1 && flags.ShorthandLookup(key) != nil {
		key = flags.ShorthandLookup(key).Name
	}
	if key == "list" || key == "releases" {
		key = ListKey
	}
	return suggest.Hint(key, names)
}

// set takes a scalar as it is written, so that 1.30 stays a version.
func set(flags *pflag.FlagSet, flag *pflag.Flag, node *yaml.Node) ([]string, error) {
	if node.Kind == yaml.SequenceNode && !isList(flag) {
		return nil, errors.New("give one value, and no list")
	}
	var texts []string
	for _, item := range itemsOf(node) {
		if item = resolved(item); item.Kind != yaml.ScalarNode {
			return nil, errors.New("write the value as on the command line, and quote it if it has \": \"")
		}
		if item.Tag == "!!null" || item.Value == "" {
			return nil, errors.New("give a value, or take the key out")
		}
		texts = append(texts, item.Value)
	}
	if isWords(flag) && len(texts) > 0 {
		texts = []string{strings.Join(texts, ",")}
	}
	for _, text := range texts {
		if err := flags.Set(flag.Name, text); flag.Value.Type() == "bool" && err != nil {
			return nil, errors.New("give true or false")
		} else if err != nil {
			return nil, cmp.Or(errors.Unwrap(err), err)
		}
	}
	return Given(flags)[flag.Name], nil
}

// located makes the path in a value count from the file's folder, and returns that too if there is one.
func (p *parser) located(key, value string) (whole, path string) {
	before, path := "", value
	switch {
	case key == "source" || key == "output-file":
		before, path, _ = strings.Cut(value, "=")
		before, path = before+"=", strings.TrimPrefix(path, "file://")
		if path == "" || repo.IsRemote(path) {
			return value, ""
		}
	case key == "crds-from":
		// It may be a chart of a repository or a registry.
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, ".") && !checkout.Exists(filepath.Join(p.dir, path)) {
			return value, ""
		}
	case value == "-", !slices.Contains(p.keys.PathKeys(), key) && !slices.Contains(otherPathKeys(), key):
		return value, ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	return before + path, path
}
