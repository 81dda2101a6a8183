package plan

// Why holds what changed among a release's inputs.
type Why struct{}
