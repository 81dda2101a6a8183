package check

import (
	"fmt"

	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/plan"
)

func missingReference(_ *Input, o *simulate.Outcome) *plan.Finding {
	var lacks []string
	for _, lack := range simulate.FactsOf[simulate.Lack](o) {
		text := fmt.Sprintf("the %s %s, which %s", lack.Kind, lack.Name, map[simulate.Absence]string{
			simulate.DoesNotExist:     "does not exist",
			simulate.LeavesRelease:    "leaves the release",
			simulate.DeletedByOther:   "the release " + lack.By.String() + " deletes",
			simulate.DeletedAsHook:    "is a hook that is deleted by then",
			simulate.CreatedAfterHook: "is created only after this hook",
			simulate.KeyTakenOut:      "the chart takes out",
			simulate.KeyMissing:       "it does not have",
		}[lack.Why])
		if lack.Key != "" {
			text = "the key " + lack.Key + " of " + text
		}
		lacks = append(lacks, text)
	}
	if len(lacks) == 0 {
		return nil
	}
	return &plan.Finding{
		Code: plan.MissingReference, Severity: plan.Warning,
		Message: "Its pods need " + some(lacks) + ".",
		Fix:     advice("Correct the name in the chart or its values, or see that it is there before the pods start."),
	}
}
