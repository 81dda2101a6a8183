package simulate

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/helm-diff2/helm-diff2/diff"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
	"github.com/helm-diff2/helm-diff2/plan"
)

const admissionGroup = "admissionregistration.k8s.io"

func webhookKinds() []kind {
	return []kind{{admissionGroup, "MutatingWebhookConfiguration"}, {admissionGroup, "ValidatingWebhookConfiguration"}}
}

// webhook is one of a configuration.
type webhook struct {
	admission.Webhook
	mutates bool
	// change is the effect that has brought or changed it, or nil.
	change *effect
}

// webhooksIn returns those that earlier writes have brought or changed, and all others too if asked to.
func webhooksIn(ctx context.Context, v view, all bool) (webhooks []webhook) {
	for i, of := range webhookKinds() {
		configurations := changedOf(v, of)
		if all {
			configurations, _ = v.list(ctx, of, "")
		}
		for _, configuration := range configurations {
			for _, one := range admission.Webhooks(configuration) {
				webhooks = append(webhooks, webhook{Webhook: one, mutates: i == 0, change: changeOf(v, liveKey(of, configuration))})
			}
		}
	}
	return webhooks
}

// unaskedWebhooks names those that the server will ask, and that nobody has asked yet.
type unaskedWebhooks struct{}

func (unaskedWebhooks) judge(ctx context.Context, v view, t turn) (gaps []Fact) {
	if !t.unanswered || !t.sends() {
		return nil
	}
	notAsked := WebhookNotAsked
	if t.effect.deletes() {
		notAsked = WebhookNotAskedAboutDeletion
	}
	for _, webhook := range webhooksIn(ctx, v, true) {
		if webhook.MayBeCalled(ctx, requestOf(ctx, v, t)) {
			gaps = append(gaps, Gap{Kind: notAsked, Name: webhook.Name})
		}
	}
	for _, mutator := range mutatorsOf(ctx, v, t) {
		if mutator.IsPolicy {
			gaps = append(gaps, Gap{Kind: MutatingPolicyNotApplied, Name: mutator.Name})
		}
	}
	for _, of := range append(webhookKinds(), policyKind(), bindingKind()) {
		if _, answer := v.neighbours.list(ctx, of, ""); answer == denied {
			gaps = append(gaps, Gap{Kind: AdmissionRulesUnlisted})
		}
	}
	return gaps
}

// WebhookUnserved is the Cause for a webhook that must be called, and has nobody to answer.
type WebhookUnserved struct {
	Webhook string
	Service types.NamespacedName
	// After is set if the webhook is written first. NoService says that the Service does not exist, and not only its endpoints.
	After     *Earlier
	NoService bool
}

// ServerReady is the Condition that the workload which serves the webhook has a pod ready by then. With OrUnseen, the write
// may also be quicker than the API server is to take in the webhook.
type ServerReady struct {
	Workload plan.Object
	OrUnseen bool
}

// webhookServers finds such a webhook. A dry-run has met those that were there before.
type webhookServers struct{}

func (webhookServers) judge(ctx context.Context, v view, t turn) []Fact {
	noDryRun := t.DryRunForbidden() || !v.checks.AllowsDryRunWrites()
	for _, webhook := range webhooksIn(ctx, v, noDryRun) {
		if t.sends() && webhook.ClientConfig.Service != nil && webhook.MustAnswer(ctx, requestOf(ctx, v, t)) {
			if failure := unserved(ctx, v, webhook); failure != nil {
				return failing(failure)
			}
		}
	}
	return nil
}

func unserved(ctx context.Context, v view, webhook webhook) *Failure {
	named := types.NamespacedName{Namespace: webhook.ClientConfig.Service.Namespace, Name: webhook.ClientConfig.Service.Name}
	at := key{kind: serviceKind(), namespace: named.Namespace, name: named.Name}
	service, answer := v.get(ctx, at)
	if answer != answered || fieldpath.Get[string](service, "spec", "type") == "ExternalName" {
		return nil
	}
	cause := WebhookUnserved{Webhook: webhook.Name, Service: named, NoService: service == nil}
	if webhook.change != nil {
		cause.After = new(earlier(webhook.change))
	}
	if cause.NoService {
		return v.refusedAfter(webhook.change, cause)
	}
	workload := serverOf(v, at, service)
	// Whoever orders releases waits for the pods of one before the next.
	deployedEarlier := workload != nil && workload.release != v.script.Release
	switch {
	case deployedEarlier || hasEndpoints(ctx, v, at):
		return nil
	case workload == nil:
		return v.refusedAfter(webhook.change, cause)
	case v.settled(workload) || v.manifestAwaited:
		// A Job since then has taken its time, or the deployer may have waited for the pods.
		return nil
	}
	failure := refused(cause)
	failure.Unless = ServerReady{Workload: diff.Name(workload.written), OrUnseen: webhook.change != nil}
	return failure
}

// serverOf returns the workload that was created or changed first, and whose pods the Service selects.
func serverOf(v view, at key, service map[string]any) *effect {
	selector := labelsAt(service, "spec", "selector")
	for _, name := range []string{"Deployment", "DaemonSet", "StatefulSet"} {
		for _, e := range v.currentIn(kind{"apps", name}, at.namespace) {
			if !e.leavesObject() || !e.changesBelow("spec") || len(selector) == 0 {
				continue
			}
			if selector.AsSelector().Matches(labelsAt(e.after.Fields(), "spec", "template", "metadata", "labels")) {
				return e
			}
		}
	}
	return nil
}

func labelsAt(object map[string]any, keys ...string) labels.Set {
	set := labels.Set{}
	for name, value := range fieldpath.Get[map[string]any](object, keys...) {
		set[name] = fieldpath.Get[string](value)
	}
	return set
}

// hasEndpoints takes a Service whose endpoints cannot be read to have some.
func hasEndpoints(ctx context.Context, v view, service key) bool {
	if written, _ := v.get(ctx, key{kind: kind{name: "Endpoints"}, namespace: service.namespace, name: service.name}); written["subsets"] != nil {
		return slices.ContainsFunc(fieldpath.Get[[]any](written, "subsets"), func(subset any) bool { return fieldpath.Get[any](subset, "addresses") != nil })
	}
	all, answer := v.list(ctx, kind{"discovery.k8s.io", "EndpointSlice"}, service.namespace)
	ready := func(endpoint any) bool { return fieldpath.Get[any](endpoint, "conditions", "ready") != false }
	return answer != answered || slices.ContainsFunc(all, func(slice map[string]any) bool {
		ofService := labelsAt(slice, "metadata", "labels")["kubernetes.io/service-name"] == service.name
		return ofService && slices.ContainsFunc(fieldpath.Get[[]any](slice, "endpoints"), ready)
	})
}

// lifts finds the earlier change to the webhook that refused, or to the server that it lacks.
func (webhookServers) lifts(_ context.Context, v view, _ turn, refusal *merge.Refusal) *lift {
	dead := refusal.Ground == merge.WebhookUnreachable
	if !dead && refusal.Ground != merge.ByWebhook {
		return nil
	}
	for _, configuration := range append(v.current(webhookKinds()[0]), v.current(webhookKinds()[1])...) {
		now := admission.Webhooks(fieldsOf(configuration.after))
		for _, was := range admission.Webhooks(fieldsOf(configuration.was)) {
			i := slices.IndexFunc(now, func(webhook admission.Webhook) bool { return webhook.Name == was.Name })
			if mended := i < 0 || mends(was, now[i], dead); mended && slices.Contains(refusal.By, was.Name) {
				return v.liftedBy(configuration)
			}
		}
	}
	at := key{kind: serviceKind(), namespace: refusal.Service.Namespace, name: refusal.Service.Name}
	service := v.last(at)
	if !dead || !service.leavesObject() {
		return nil
	}
	if workload := serverOf(v, at, service.after.Fields()); workload != nil {
		return v.liftedBy(workload)
	}
	if service.changesBelow("spec") {
		return v.liftedBy(service)
	}
	return nil
}

// mends reports whether the webhook is now asked otherwise. Only one that is dead can be ignored.
func mends(was, now admission.Webhook, dead bool) bool {
	if dead && now.Ignored() {
		return true
	}
	was.FailurePolicy, was.TimeoutSeconds = now.FailurePolicy, now.TimeoutSeconds
	return !reflect.DeepEqual(was, now)
}
