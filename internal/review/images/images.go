// Package images asks registries about the images that a deploy newly runs.
package images

import (
	"context"
	"maps"
	"reflect"
	"slices"

	core "k8s.io/api/core/v1"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/support/memo"
	"github.com/helm-diff2/helm-diff2/internal/support/parallel"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Checker asks each question once for all releases. The zero value is ready, and it is safe for concurrent use.
type Checker struct {
	clients memo.Map[Logins, *auth.Client]
	answers memo.Map[question, Answer]
	nodes   memo.Map[any, []core.Node]
}

// Request is about one release.
type Request struct {
	Simulated simulate.Result
	// Server is nil where no cluster is asked. Cluster is the same value for all releases that share it.
	Server  simulate.Server
	Cluster any
	Logins  Logins
	// Secrets are sent to no registry as part of a name.
	Secrets *secrets.Set
}

// Report is what was learned of one release's images.
type Report struct {
	Pulls []Pull
	// NodesUnknown says that the cluster did not list them.
	NodesUnknown bool
}

// Pull is an image that a container newly runs, or runs on other nodes.
type Pull struct {
	Object           plan.Object
	Container, Image string
	Answer           Answer
	// Lacks holds the platforms of its nodes that it is not built for. RunsElsewhere says that it is built for another of theirs.
	Lacks         []string
	RunsElsewhere bool

	pod *core.Pod
	// replaces is the image that the container has run so far on the same nodes, if any.
	replaces string
}

// Check returns an error only if the context ends.
func (c *Checker) Check(ctx context.Context, r Request) (report Report, err error) {
	var pulls []Pull
	for i := range r.Simulated.Outcomes {
		pulls = append(pulls, pullsOf(r.Simulated, &r.Simulated.Outcomes[i])...)
	}
	var nodes []core.Node
	if len(pulls) > 0 && r.Server != nil {
		nodes, err = c.nodes.Get(r.Cluster, func() ([]core.Node, error) { return listNodes(ctx, r.Server) })
		report.NodesUnknown = err != nil
	}
	report.Pulls, err = parallel.Map(ctx, pulls, func(ctx context.Context, pull Pull) (Pull, error) {
		return c.answered(ctx, r, pull, platformsFor(pull.pod, nodes)), ctx.Err()
	})
	return report, err
}

func (c *Checker) answered(ctx context.Context, r Request, pull Pull, platforms []string) Pull {
	ask := func(image string) Answer {
		if r.Secrets.Scrubber()(image) != image {
			return Answer{Kind: HoldsSecret}
		}
		return c.ask(ctx, question{image: image, platforms: len(platforms) > 0, logins: r.Logins})
	}
	pull.Answer = ask(pull.Image)
	pull.Lacks = pull.Answer.lacking(platforms)
	pull.RunsElsewhere = len(pull.Lacks) < len(platforms)
	if len(pull.Lacks) > 0 && pull.RunsElsewhere && pull.replaces != "" {
		// Nodes on which the old image could not run either are no news.
		before := ask(pull.replaces).lacking(pull.Lacks)
		pull.Lacks = slices.DeleteFunc(pull.Lacks, func(platform string) bool { return slices.Contains(before, platform) })
	}
	return pull
}

func pullsOf(result simulate.Result, o *simulate.Outcome) (pulls []Pull) {
	if !o.Written || !admission.RunsPods(o.Desired.Group(), o.Desired.Kind) {
		return nil
	}
	before, after := o.Sides()
	// The hooks of an uninstall have never run.
	if o.Stored == nil || result.Removes {
		before = nil
	}
	if after == nil && (o.Stored == nil || result.Removes) {
		after = o.Desired.Fields()
	}
	old, pods := admission.PodsOf(before), admission.PodsOf(after)
	if pods == nil {
		return nil
	}
	running := map[string]string{}
	if old != nil && samePlacement(old.Pod.Spec, pods.Pod.Spec) {
		for _, container := range containersOf(old) {
			running[container.Name] = container.Image
		}
	}
	for _, container := range containersOf(pods) {
		if container.Image != running[container.Name] && container.ImagePullPolicy != core.PullNever {
			pulls = append(pulls, Pull{
				Object: diff.Name(o.Desired), Container: container.Name, Image: container.Image, pod: &pods.Pod, replaces: running[container.Name],
			})
		}
	}
	return pulls
}

func containersOf(pods *admission.Pods) []core.Container {
	return slices.Concat(pods.Pod.Spec.InitContainers, pods.Pod.Spec.Containers)
}

// samePlacement reports whether two pods ask for the same nodes.
func samePlacement(a, b core.PodSpec) bool {
	asked := func(pod core.PodSpec) (required *core.NodeSelector) {
		if pod.Affinity != nil && pod.Affinity.NodeAffinity != nil {
			required = pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		}
		return required
	}
	return maps.Equal(a.NodeSelector, b.NodeSelector) && reflect.DeepEqual(asked(a), asked(b))
}
