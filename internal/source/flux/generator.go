package flux

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/support/blame"
)

// generated returns an ExternalArtifact, as the ArtifactGenerator of its namespace makes it.
func (v *view) generated(ctx context.Context, k key, above []key) (*artifact, error) {
	for _, generator := range v.declarations(key{cluster: k.cluster, kind: kindArtifactGenerator, namespace: k.namespace}) {
		spec, err := specOf[generatorSpec](generator)
		if err != nil {
			return nil, err
		}
		open := func(aliased string) (*artifact, string, error) {
			alias, rest, _ := strings.Cut(strings.TrimPrefix(aliased, "@"), "/")
			for _, source := range spec.Sources {
				if source.Alias == alias {
					a, err := v.open(ctx, source.from(generator.key), above)
					return a, rest, err
				}
			}
			return nil, "", fmt.Errorf("%s has no source with the alias of %s", generator.key, aliased)
		}
		rules, found, err := spec.rulesOf(k.name, open)
		if !found && err == nil {
			continue
		}
		v.add(generator.taint)
		copies := make([]copying, len(rules))
		for i := 0; err == nil && i < len(rules); i++ {
			copies[i].copySpec = rules[i]
			copies[i].To = strings.TrimPrefix(rules[i].To, "@artifact/")
			copies[i].from, copies[i].From, err = open(rules[i].From)
		}
		if err != nil {
			return nil, err
		}
		return v.composed(k, copies)
	}
	return nil, blame.OnAccess(fmt.Errorf("no ArtifactGenerator of the repository makes %s, and what other controllers make is not read", k))
}

// rulesOf returns those of one artifact. With a pathPattern, each folder that matches makes artifacts of its own.
func (s generatorSpec) rulesOf(name string, open func(string) (*artifact, string, error)) (_ []copySpec, found bool, _ error) {
	if s.PathPattern == "" {
		i := slices.IndexFunc(s.Artifacts, func(a artifactSpec) bool { return a.Name == name })
		if i < 0 {
			return nil, false, nil
		}
		return s.Artifacts[i].Copy, true, nil
	}
	source, pattern, err := open(s.PathPattern)
	if err != nil {
		return nil, false, err
	}
	matches, err := source.captures(pattern)
	for _, captured := range matches {
		lowered := slices.Clone(captured)
		for i := 1; i < len(lowered); i += 2 {
			lowered[i] = strings.ToLower(lowered[i])
		}
		for _, a := range s.Artifacts {
			if strings.NewReplacer(lowered...).Replace(a.Name) != name {
				continue
			}
			rules, fill := slices.Clone(a.Copy), strings.NewReplacer(captured...).Replace
			for i := range rules {
				rules[i].From, rules[i].To = fill(rules[i].From), fill(rules[i].To)
			}
			return rules, true, nil
		}
	}
	return nil, false, err
}

// captures returns, for each folder that matches, pairs of {name} and what stands there.
func (a *artifact) captures(pattern string) ([][]string, error) {
	return a.matches.Get(pattern, func() (all [][]string, err error) {
		capture := regexp.MustCompile(`\{\w+\}`)
		names, literals := capture.FindAllString(pattern, -1), capture.Split(pattern, -1)
		for i := range literals {
			literals[i] = regexp.QuoteMeta(literals[i])
		}
		matcher, err := regexp.Compile("^" + strings.Join(literals, "([^/]+)") + "$")
		if err != nil {
			return nil, err
		}
		folders, err := fs.Glob(a.files, capture.ReplaceAllString(pattern, "*"))
		for _, folder := range folders {
			match := matcher.FindStringSubmatch(folder)
			if info, err := fs.Stat(a.files, folder); match == nil || err != nil || !info.IsDir() {
				continue
			}
			var pairs []string
			for i, name := range names {
				pairs = append(pairs, name, match[i+1])
			}
			all = append(all, pairs)
		}
		return all, err
	})
}
