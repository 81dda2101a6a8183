package cluster

import "net/http"

// Unanswered reports whether a template looked for something that is not among the assumed objects either.
func (l *Lookups) Unanswered() bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for asked, answer := range l.replies {
		if _, assumed := l.assumedAt(asked, answer); answer.status == http.StatusNotFound && !assumed {
			return true
		}
	}
	return false
}
