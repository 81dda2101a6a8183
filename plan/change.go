package plan

// Action is what happens to one object.
type Action string

// The actions.
const (
	// Add creates an object.
	Add Action = "add"
	// Update changes an object in place.
	Update Action = "change"
	// Remove deletes an object.
	Remove Action = "remove"
	// Adopt takes an object that already exists into the release.
	Adopt Action = "adopt"
	// Orphan drops an object from the release and leaves it in the cluster.
	Orphan Action = "orphan"
)

// Object names a Kubernetes object. The namespace of a cluster-scoped one is empty.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
}

// String returns "Kind namespace/name", or "Kind name" for a cluster-scoped object.
func (o Object) String() string {
	if o.Namespace == "" {
		return o.Kind + " " + o.Name
	}
	return o.Kind + " " + o.Namespace + "/" + o.Name
}

// Change is what happens to one object. Secret values are already redacted.
type Change struct {
	Action Action `json:"action"`
	Object
	Hook bool `json:"hook"`
	// Before is nil for an object that is new to the comparison, and After for one that leaves it.
	Before map[string]any `json:"before"`
	After  map[string]any `json:"after"`
	// BeforeText and AfterText are the YAML that line diffs are made of.
	BeforeText string `json:"beforeText"`
	AfterText  string `json:"afterText"`
	// RenamedTo, on a removal, names the addition that is shown beside it.
	RenamedTo *Object `json:"renamedTo,omitempty"`
	// Owner is set when the object passes from one release, or from none, to another.
	Owner *Owner `json:"owner,omitempty"`
	// Transient marks a hook that runs and is then deleted, so the cluster keeps no trace of it.
	Transient bool `json:"transient,omitempty"`
	// Suppressed marks a change whose content was left out on request.
	Suppressed bool `json:"suppressed,omitempty"`
	// LinesSuppressed marks a change of which some lines, and the fields on them, were left out on request.
	LinesSuppressed bool `json:"linesSuppressed,omitempty"`
	// Cause is set where both the chart and the user's values change.
	Cause Cause `json:"cause,omitempty"`
	// Alias is set where helm-diff's formats know the object by another name.
	Alias Alias `json:"alias,omitzero"`
}

// Owner gives the releases that own an object before and after, as "namespace/name". Empty means none.
type Owner struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// Alias holds what helm-diff's formats print in place of an object's own namespace and name.
type Alias struct {
	// Namespace is the one that the manifest of a cluster-scoped object gives.
	Namespace string `json:"namespace,omitempty"`
	// Name is the value of the helm-diff/base-name annotation.
	Name string `json:"name,omitempty"`
	// Template is the object's template, where two releases are compared template by template.
	Template string `json:"template,omitempty"`
}
