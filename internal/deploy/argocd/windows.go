package argocd

import (
	"slices"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
)

// window is one of a project's syncWindows.
type window struct {
	Kind         string   `json:"kind"`
	Schedule     string   `json:"schedule"`
	Duration     string   `json:"duration"`
	TimeZone     string   `json:"timeZone"`
	Applications []string `json:"applications"`
	Namespaces   []string `json:"namespaces"`
	Clusters     []string `json:"clusters"`
	AndOperator  bool     `json:"andOperator"`
	ManualSync   bool     `json:"manualSync"`
}

// closedWindow returns the one that holds back a sync of the Application at this time, if any does.
func (p *Project) closedWindow(a Application, now time.Time) (closed deploy.WindowClosed, isClosed bool) {
	if p == nil {
		return closed, false
	}
	isAllowed := false
	for _, w := range p.SyncWindows {
		if !w.covers(a) {
			continue
		}
		note := deploy.WindowClosed{Project: p.Name, Schedule: w.Schedule, Duration: w.Duration, Denies: w.Kind == "deny"}
		switch isOn, letsThrough := w.isOn(now), w.ManualSync && !a.isAutomated(); {
		case note.Denies && isOn && !letsThrough:
			return note, true
		case w.Kind == "allow" && isOn:
			isAllowed = true
		case w.Kind == "allow" && !letsThrough:
			closed, isClosed = note, true
		}
	}
	return closed, isClosed && !isAllowed
}

func (w window) covers(a Application) bool {
	var matches []bool
	for i, patterns := range [][]string{w.Applications, w.Clusters, w.Namespaces} {
		if len(patterns) > 0 {
			matches = append(matches, matchesAny(patterns, []string{a.Name, a.Destination.Written, a.Destination.Namespace}[i]))
		}
	}
	return slices.Contains(matches, true) && (!w.AndOperator || !slices.Contains(matches, false))
}

// isOn takes a window that does not parse to be in the state that stops a sync, as Argo CD then starts none.
func (w window) isOn(now time.Time) bool {
	schedule, scheduleErr := cron.NewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow).Parse(w.Schedule)
	duration, durationErr := time.ParseDuration(w.Duration)
	if scheduleErr != nil || durationErr != nil {
		return w.Kind == "deny"
	}
	zone, err := time.LoadLocation(w.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	return schedule.Next(now.In(zone).Add(-duration)).Before(now)
}
