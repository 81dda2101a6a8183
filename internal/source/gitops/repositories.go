package gitops

// Repositories opens those that one side names.
type Repositories struct{}
