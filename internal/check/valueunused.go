package check

import "github.com/helm-diff2/helm-diff2/plan"

func valueUnused(*Input) []plan.Finding { return nil }
