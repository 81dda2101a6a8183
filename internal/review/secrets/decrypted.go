package secrets

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// AddResolved notes values that a store of secrets has given.
func (s *Set) AddResolved(values ...string) { s.note(notes{decrypted: values}) }

// AddDecrypted notes the values of a decrypted file, whatever their keys. stored is the file as it is kept, if that is
// at hand: SOPS can encrypt a part of a file, and the rest is no secret.
func (s *Set) AddDecrypted(plain, stored []byte) {
	values, inClear := scalarsOf(plain), scalarsOf(stored)
	if len(values) == 0 {
		// It is no file of values, but one value.
		s.AddResolved(string(plain))
		return
	}
	if !maps.Equal(values, inClear) {
		maps.DeleteFunc(values, func(path, value string) bool { return inClear[path] == value })
	}
	// --set-file takes all of it as one value.
	s.AddResolved(append(slices.Collect(maps.Values(values)), string(plain))...)
}

// AddIfDecrypted is AddDecrypted for a file that may have come from any of the encrypted ones, or from none. SOPS leaves keys in the
// clear, so it has come from one that has all its keys.
func (s *Set) AddIfDecrypted(plain []byte, encrypted [][]byte) {
	// SOPS keeps a comment in a list as one more item.
	position := regexp.MustCompile(`\[(\d+|name=[^\]]*)\]`)
	keysOf := func(file []byte) map[string]bool {
		keys := map[string]bool{}
		for path := range scalarsOf(file) {
			keys[position.ReplaceAllString(path, "")] = true
		}
		return keys
	}
	wanted := slices.Collect(maps.Keys(keysOf(plain)))
	for _, stored := range encrypted {
		has := keysOf(stored)
		if len(wanted) > 0 && !slices.ContainsFunc(wanted, func(key string) bool { return !has[key] }) {
			s.AddDecrypted(plain, stored)
		}
	}
}

// scalarsOf returns the strings and numbers of each document, by their paths.
func scalarsOf(file []byte) map[string]string {
	values := map[string]string{}
	for i, document := range strings.Split(string(file), "\n---") {
		eachScalar(treeOf(document), func(path fieldpath.Path, written string) {
			values[append(fieldpath.Path{{InList: true, Index: i}}, path...).String()] = written
		})
	}
	return values
}

// treeOf keeps numbers as they are written. It is empty for a text that is no table of values.
func treeOf(document string) (tree map[string]any) {
	_ = yaml.Unmarshal([]byte(document), &tree, func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d })
	return tree
}

// formerlyDecrypted returns those of a release's stored values that were most likely decrypted for its last deploy: the ones
// whose keys have a decrypted value now, and random ones whose keys are gone.
func (r recognizer) formerlyDecrypted(release notes, decrypted map[string]bool) []string {
	var found []string
	decrypts := false
	for _, values := range release.chartValues {
		eachScalar(values, func(path fieldpath.Path, written string) {
			if !decrypted[strings.TrimSpace(written)] || isSwitchOrNumber(written) {
				return
			}
			decrypts = true
			for _, stored := range release.stored {
				if old, isScalar := scalar(path.Get(stored)); isScalar {
					found = append(found, old)
				}
			}
		})
	}
	for _, stored := range release.stored {
		eachScalar(stored, func(path fieldpath.Path, written string) {
			holders := slices.DeleteFunc(slices.Clone(release.chartValues), func(values map[string]any) bool { return path.Get(values) == nil })
			if decrypts && len(holders) == len(release.stored) && r.looksRandom(written) {
				found = append(found, written)
			}
		})
	}
	return found
}
