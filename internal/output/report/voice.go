package report

import (
	"fmt"
	"html"
	"strings"

	"github.com/helm-diff2/helm-diff2/plan"
)

// voice is how a format writes the text that comes from a chart or a cluster, so that the sentences of the digest
// are written once for all formats.
type voice struct {
	// code is for a name or a value, prose for a message, and strong for words of our own.
	code, prose, strong func(string) string
	// complete says that no list is cut short.
	complete bool
	// terse says that a list of objects runs on, and names a kind once for those that follow each other.
	terse bool
	// namespace is left out of objects, where a heading has said it.
	namespace string
}

func markdownVoice() voice {
	return voice{code: code, prose: prose, strong: func(words string) string { return "**" + words + "**" }}
}

func htmlVoice() voice {
	escaped := func(text string) string { return html.EscapeString(oneLine(text)) }
	return voice{
		code: func(text string) string { return "<code>" + escaped(text) + "</code>" }, prose: escaped,
		strong: func(words string) string { return "<b>" + words + "</b>" }, complete: true, terse: true,
	}
}

func (options Options) terminalVoice() voice {
	return voice{
		code: func(text string) string { return oneLine(clip(text, maxInline)) }, prose: oneLine,
		strong: func(words string) string { return options.paint(red, words) }, terse: true,
	}
}

func (v voice) object(object plan.Object) string { return v.code(v.local(object).String()) }

func (v voice) local(object plan.Object) plan.Object {
	if object.Namespace == v.namespace {
		object.Namespace = ""
	}
	return object
}

func (v voice) objects(objects []plan.Object, most int) string {
	names := each(objects, v.object)
	for i := 1; i < len(objects) && v.terse; i++ {
		if objects[i].Kind == objects[i-1].Kind {
			names[i] = v.code(strings.TrimPrefix(v.local(objects[i]).String(), objects[i].Kind+" "))
		}
	}
	return v.list(names, most)
}

func (v voice) codes(texts []string, most int) string { return v.list(each(texts, v.code), most) }

// list names the first few of many things.
func (v voice) list(texts []string, most int) string {
	if v.complete || len(texts) <= most {
		return strings.Join(texts, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(texts[:most], ", "), len(texts)-most)
}

func each[From, To any](things []From, convert func(From) To) []To {
	converted := make([]To, len(things))
	for i, thing := range things {
		converted[i] = convert(thing)
	}
	return converted
}
