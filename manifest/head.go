package manifest

import "strings"

// decodeHead decodes only the apiVersion, kind and metadata of a document, which is all that comparing its text
// needs. docs/performance.md says what that gains, and FuzzParse holds it against decoding the whole.
// It returns nil where only the whole document can tell.
func decodeHead(text string) map[string]any {
	// decode ends the last line itself, and a block scalar may keep every line end that follows it.
	head, err := decode(strings.TrimSuffix(cutHead(text), "\n"))
	if err != nil || len(head) != 3 {
		return nil
	}
	return head
}

// cutHead cuts apiVersion, kind and metadata out of a document in block style.
// It returns nothing where the layout leaves a doubt, and for a list.
func cutHead(text string) string {
	var head strings.Builder
	inHead := false
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		if startsTopLevelKey(line) {
			key, plain := plainKey(line)
			repeatedOrList := seen[key] || key == "items"
			if !plain || repeatedOrList {
				return ""
			}
			seen[key] = true
			inHead = key == "apiVersion" || key == "kind" || key == "metadata"
		}
		if inHead {
			head.WriteString(line)
		}
	}
	return head.String()
}

func startsTopLevelKey(line string) bool { return !strings.ContainsRune(" #-\r\n", rune(line[0])) }

// plainKey returns false for a key that is quoted, in flow style or a merge, and for a line that has none.
func plainKey(line string) (string, bool) {
	key, _, found := strings.Cut(line, ":")
	return key, found && !strings.ContainsAny(key, ` "'{<`)
}
