package report_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/helm-diff2/helm-diff2/internal/output/report"
)

func TestWithoutRunnerCommands(t *testing.T) {
	const text = "::error::a\n    ::add-mask::b\n\u00a0::warning::c\n+ x ##[error]d ##vso[task.complete]\n+ ::1 a::b ## [c]\n"
	const want = "\\u003a:error::a\n    \\u003a:add-mask::b\n\u00a0\\u003a:warning::c\n+ x #\\u0023[error]d #\\u0023vso[task.complete]\n+ ::1 a::b ## [c]\n"
	assert.Equal(t, want, string(report.WithoutRunnerCommands([]byte(text))))
}
