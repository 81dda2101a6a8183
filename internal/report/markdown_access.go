package report

import (
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/digest"
)

func accessLine(access digest.Access) string {
	if access.Unreadable {
		return objectCode(access.Object) + " cannot be read as RBAC; see its diff"
	}
	var gains []string
	for _, rule := range access.Rules {
		gains = append(gains, "may now "+code(strings.Join(rule.Verbs, ", "))+" on "+list(rule.Resources, 12, code))
	}
	for _, subject := range access.Subjects {
		gains = append(gains, "gives "+objectCode(access.Role)+" to "+objectCode(subject))
	}
	return objectCode(access.Object) + " " + list(gains, 12, func(gain string) string { return gain })
}
