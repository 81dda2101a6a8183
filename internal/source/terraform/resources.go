package terraform

import (
	"context"
	"fmt"
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byterraform "github.com/helm-diff2/helm-diff2/internal/deploy/terraform"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// resource is one instance of a helm_release.
type resource struct {
	*resourceChange
	// before and after are nil where it does not exist.
	before, after *arguments
	unknown       unknowns
	// block is nil if it has left the configuration. node is its address there.
	block *block
	node  string
	// context is that of the kubeconfig, and err says why it is not known.
	context string
	err     error
}

// place is a release in a cluster.
type place struct {
	context string
	merge.Release
}

func (r *resource) was() place { return place{r.context, r.before.release()} }

func (r *resource) is() place { return place{r.context, r.after.release()} }

func (r *resource) createsFirst() bool { return r.does("delete") && r.Change.Actions[0] == "create" }

// upgradesItself reports whether the new resource takes over the release that the old one then uninstalls.
func (r *resource) upgradesItself() bool {
	return r.createsFirst() && r.after.UpgradeInstall && r.was() == r.is()
}

// resources returns those of the plan, each with its context.
func (r reader) resources(ctx context.Context, g graph) (all []*resource, err error) {
	var homeless []*resource
	kept, unnamed := map[place]bool{}, 0
	for _, c := range r.file.ResourceChanges {
		if !c.isRelease() {
			continue
		}
		one, err := decodeResource(c)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Address, err)
		}
		// Two releases of which the name or the namespace is not known are not one.
		if after := one.after; after != nil && (after.Name == placeholder || after.Namespace == placeholder) {
			if unnamed++; unnamed > 1 && after.Name == placeholder {
				after.Name += fmt.Sprint("-", unnamed)
			} else if unnamed > 1 {
				after.Namespace += fmt.Sprint("-", unnamed)
			}
		}
		one.node = g.node(c.Address)
		switch one.block, one.context = g.resources[one.node], r.named.ofAddress(c.Address); {
		case one.context != "":
		case one.block != nil:
			one.context = r.contextOfAlias(r.file.Configuration.Providers[one.block.Provider].Alias)
		case one.after == nil:
			homeless = append(homeless, one)
		default:
			one.context = r.Like.Cluster.Context
		}
		if one.after != nil && one.before != nil && c.Change.Importing == nil {
			kept[one.was()] = true
		}
		all = append(all, one)
	}
	inUse := r.contextsInUse()
	for _, gone := range homeless {
		free := slices.DeleteFunc(slices.Clone(inUse), func(candidate string) bool { return kept[place{candidate, gone.before.release()}] })
		if len(free) == 0 {
			free = inUse
		}
		if gone.context, gone.err = r.search(ctx, gone, free); !r.asksCluster() {
			// With no cluster to ask, two that are destroyed are taken to be two releases.
			kept[gone.was()] = true
		}
	}
	return all, nil
}

func decodeResource(c *resourceChange) (r *resource, err error) {
	r = &resource{resourceChange: c}
	if hasState := !c.does("create") || c.does("delete"); hasState {
		attributes, _ := c.Change.Before.(map[string]any)
		if r.before, err = decodeArguments(attributes); err != nil {
			return nil, err
		}
	}
	if c.writes() || c.does("no-op") {
		var attributes map[string]any
		attributes, r.unknown = knownAfter(c.Change)
		r.after, err = decodeArguments(attributes)
	}
	return r, err
}

// step is all that the apply does to one release. from has its state and to its new arguments; either may be nil.
type step struct {
	action   byterraform.Action
	from, to *resource
	notes    []deploy.Note
	// last says that it is an uninstall which waits for the install that takes its place.
	last bool
}

// steps sorts the resources by release, as a replacement may be about two, and two resources about one.
func steps(resources []*resource) ([]step, error) {
	destroyed, staying := map[place]*resource{}, map[place]*resource{}
	for _, r := range resources {
		if r.does("delete") && r.err == nil {
			destroyed[r.was()] = r
		}
		if r.after == nil {
			continue
		}
		if other := staying[r.is()]; other != nil {
			return nil, fmt.Errorf("%s and %s are both the release %s; if they go to different clusters, name those with --terraform-context ADDRESS=CONTEXT",
				other.Address, r.Address, r.after.release())
		}
		staying[r.is()] = r
	}
	var all []step
	for _, r := range resources {
		var own []step
		leavesNothing := r.does("delete") && destroyed[r.was()] == r && staying[r.was()] == nil
		if leavesNothing || r.err != nil || r.upgradesItself() {
			own = append(own, step{action: byterraform.Destroy, from: r, last: r.createsFirst()})
		}
		if r.after != nil {
			own = append(own, stepTo(r, destroyed[r.is()]))
		}
		if r.createsFirst() {
			slices.Reverse(own)
		}
		all = append(all, own...)
	}
	return all, nil
}

// stepTo returns the step for a resource that stays. destroyed is the one, if any, whose destruction uninstalls the same release.
func stepTo(r, destroyed *resource) step {
	s := step{action: byterraform.Create, from: destroyed, to: r}
	replacing := deploy.Replacing{Address: r.Address, Tainted: r.ActionReason == "replace_because_tainted", CreatesFirst: r.createsFirst()}
	if r.does("delete") && r.after.release() != r.before.release() || destroyed == r && !r.createsFirst() {
		replacing.Old = r.before.release()
		s.notes = []deploy.Note{replacing}
	}
	switch {
	case destroyed == nil && r.does("no-op"):
		s.action, s.from = byterraform.Keep, r
	case destroyed == nil && r.does("update"):
		s.action, s.from = byterraform.Update, r
	case r.upgradesItself():
		s.notes = []deploy.Note{deploy.AlsoDestroyed{Address: r.Address, Destroyed: r.Address}}
	case destroyed == nil, destroyed == r && r.createsFirst():
	case destroyed == r:
		s.action = byterraform.Replace
	case r.does("create"):
		s.action, s.notes = byterraform.Replace, append(s.notes, deploy.AlsoDestroyed{Address: r.Address, Destroyed: destroyed.Address, Races: true})
	default:
		return step{action: byterraform.Destroy, from: destroyed, notes: []deploy.Note{deploy.AlsoDestroyed{Address: r.Address, Destroyed: destroyed.Address}}}
	}
	return s
}
