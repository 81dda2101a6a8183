version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gochecknoglobals, gochecknoinits, misspell, nilerr, revive, unconvert, unparam, usestdlibvars]
  settings:
    staticcheck:
      # Naming an embedded field says whose String method is meant.
      checks: [all, -QF1008]
    errcheck:
      # Closing what was only read, removing what may be gone, and writing remarks to stderr.
      exclude-functions:
        - (io.ReadCloser).Close
        - (*os.File).Close
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    rules:
      # TestMain can hand the cluster to the tests in no other way.
      - {path: test/e2e/main_test.go, linters: [gochecknoglobals]}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/helm-diff2/helm-diff2]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
