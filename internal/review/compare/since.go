package compare

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
)

// Since compares the new manifest and hooks with those of a revision that the deployer need not start from.
func Since(revision side.Side, result simulate.Result) Comparison {
	c := newComparison(false)
	c.markActions(result)
	c.Before, c.After = withoutEqualCopies(slices.Clone(revision.Objects)), withoutEqualCopies(slices.Clone(result.To.Objects))
	if result.Checks.IncludeCRDs {
		c.addCRDsFolder(result)
	}
	return c.written()
}
