package plan

// Binding is what --expect holds a later run against, besides the changes. Its digests are opaque.
// Those of what may be secret are keyed, and are there only if HELM_DIFF_PLAN_KEY was set.
type Binding struct {
	// Cluster is the uid of the namespace kube-system, if it could be read. Server is a digest of the API server's address.
	Cluster string `json:"cluster,omitempty"`
	Server  string `json:"server,omitempty"`
	// Base says that the plan compares two commits, and so is for any cluster.
	Base bool `json:"base,omitempty"`
	// Chart is a digest of the chart's own files, without the secrets in them.
	Chart string `json:"chart,omitempty"`
	// Values has each key that the user sets, with a keyed digest of its value or with nothing.
	Values map[string]string `json:"values,omitempty"`
	// Flags are those of Helm that bear on how the objects are written. It is nil in a plan that does not say.
	Flags []string `json:"flags,omitzero"`
	// AsHelmDiff says that the plan was made under the name diff, where lookup finds nothing under Helm 3.
	AsHelmDiff bool `json:"asHelmDiff,omitempty"`
	// Batch is the same for the releases that one run planned together, so that they can be found again in a folder of plans.
	Batch string `json:"batch,omitempty"`

	// Key tells one key from another.
	Key string `json:"key,omitempty"`
	// WholeChart is a keyed digest of the chart's own files as they are.
	WholeChart string `json:"wholeChart,omitempty"`
	// Hidden has, for each object, keyed digests of the path and the values of each changed field that the plan does not show.
	Hidden map[string]map[string]string `json:"hidden,omitempty"`
}
