package report

import (
	"github.com/helm-diff2/helm-diff2/internal/output/digest"
	"github.com/helm-diff2/helm-diff2/plan"
)

// availability is one line, with the gravest first.
func (v voice) availability(a digest.Availability) topic {
	t := topic{title: "Availability", rank: rankRemoval, noun: "availability line", joined: true}
	tell := func(what string, objects []plan.Object) {
		if len(objects) > 0 {
			t.lines = append(t.lines, line{before: what + ": ", objects: objects, most: 5})
		}
	}
	tell(v.strong("goes down"), a.Down)
	tell(v.strong("rollout never ends"), a.Stuck)
	tell(v.strong("down for a while"), a.Interrupted)
	tell("restarts with no gap", a.NoGap)
	tell("takes effect only at a restart", a.Waiting)
	return t
}

func (v voice) setting(setting digest.Setting) line {
	value := func(text string) string {
		if text == "" {
			return "not set"
		}
		return v.code(text)
	}
	return line{before: setting.Field + " " + value(setting.Before) + " → " + value(setting.After) + " in ", objects: setting.Objects, most: 3}
}
