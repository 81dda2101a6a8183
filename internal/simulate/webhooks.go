package simulate

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const admissionGroup = "admissionregistration.k8s.io"

func webhookKinds() []kind {
	return []kind{{admissionGroup, "MutatingWebhookConfiguration"}, {admissionGroup, "ValidatingWebhookConfiguration"}}
}

func (w *walk) webhookConfigurations() []*effect {
	return slices.Concat(w.picture.current(webhookKinds()[0]), w.picture.current(webhookKinds()[1]))
}

// hookedBy is a webhook, and where it comes from.
type hookedBy struct {
	admission.Webhook
	mutates bool
	// cause is the effect that has brought or changed it, or nil if it is live.
	cause *effect
}

// webhooks returns those that earlier writes have brought or changed, and the live ones too if asked to.
func (w *walk) webhooks(ctx context.Context, live bool) (webhooks []hookedBy) {
	for i, of := range webhookKinds() {
		for _, configuration := range w.admissionRules(ctx, of, live) {
			for _, webhook := range admission.Webhooks(configuration) {
				webhooks = append(webhooks, hookedBy{Webhook: webhook, mutates: i == 0, cause: w.changeOf(liveKey(of, configuration))})
			}
		}
	}
	return webhooks
}

// webhookWithoutServer finds a webhook that must be called for this write, and has nobody to answer. A dry-run
// has met those that were there before.
func (w *walk) webhookWithoutServer(ctx context.Context, step *Step, write *effect) *Failure {
	if w.picture.reader == nil {
		return nil
	}
	for _, webhook := range w.webhooks(ctx, w.lacksRight(*step) || !w.Flags.DryRun.allowsDryRunWrites()) {
		if w.sends(write) && webhook.MustAnswer(ctx, w.request(ctx, step, write)) {
			if failure := w.unserved(ctx, webhook); failure != nil {
				return failure
			}
		}
	}
	return nil
}

func (w *walk) unserved(ctx context.Context, webhook hookedBy) *Failure {
	reference, configuration := webhook.ClientConfig.Service, webhook.cause
	if reference == nil {
		return nil
	}
	at := key{kind: serviceKind(), namespace: reference.Namespace, name: reference.Name}
	lead := fmt.Sprintf("the webhook %s must be called for it, but the Service %s/%s ", webhook.Name, at.namespace, at.name)
	if configuration != nil {
		lead = writtenFirst(configuration) + ", and " + lead
	}
	service, known := w.picture.get(ctx, at)
	if known && service == nil {
		return w.refusedAfter(configuration, lead+"does not exist")
	}
	if !known || fieldpath.Get[string](service, "spec", "type") == "ExternalName" {
		return nil
	}
	// Whoever orders releases waits for the pods of one before the next.
	server := w.serverOf(at, service)
	deployedEarlier := server != nil && server.release != w.Release
	if deployedEarlier || w.hasEndpoints(ctx, at) {
		return nil
	}
	if server == nil {
		return w.refusedAfter(configuration, lead+"has no ready endpoints")
	}
	// Helm may wait for the manifest's pods before the last hooks, and a Job before this has taken its time.
	if w.picture.settled(server) || w.afterManifest {
		return nil
	}
	failure := refused(lead + "has no ready endpoints yet")
	failure.Unless = "it is written after " + nameOf(server) + " has a pod ready"
	if configuration != nil {
		failure.Unless += ", or before the API server has taken in the webhook"
	}
	return failure
}

// serverOf returns the workload that was created or changed first, and whose pods the Service selects.
func (w *walk) serverOf(at key, service map[string]any) *effect {
	selector := labelsAt(service, "spec", "selector")
	for _, name := range []string{"Deployment", "DaemonSet", "StatefulSet"} {
		for _, e := range w.picture.currentIn(kind{"apps", name}, at.namespace) {
			if !e.leavesObject() || !differ(e, "spec") || len(selector) == 0 {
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
func (w *walk) hasEndpoints(ctx context.Context, service key) bool {
	if written, _ := w.picture.get(ctx, key{kind: kind{name: "Endpoints"}, namespace: service.namespace, name: service.name}); written["subsets"] != nil {
		return slices.ContainsFunc(fieldpath.Get[[]any](written, "subsets"), func(subset any) bool { return fieldpath.Get[any](subset, "addresses") != nil })
	}
	sliceKind := kind{"discovery.k8s.io", "EndpointSlice"}
	all, known := w.picture.reader.list(ctx, sliceKind, service.namespace)
	for _, e := range w.picture.current(sliceKind) {
		all = append(slices.Clip(all), fieldsOf(e.after))
	}
	ready := func(endpoint any) bool { return fieldpath.Get[any](endpoint, "conditions", "ready") != false }
	return !known || slices.ContainsFunc(all, func(slice map[string]any) bool {
		ofService := labelsAt(slice, "metadata", "labels")["kubernetes.io/service-name"] == service.name
		return ofService && slices.ContainsFunc(fieldpath.Get[[]any](slice, "endpoints"), ready)
	})
}

// webhookMended finds the earlier change to the webhook that refused, or to the server that it lacks.
func (w *walk) webhookMended(ctx context.Context, _ *Step, _ *effect, refusal *merge.Refusal) *doubt {
	if !refusal.ByAdmission() {
		return nil
	}
	dead := refusal.Mentions("failed calling webhook")
	for _, configuration := range w.webhookConfigurations() {
		now := admission.Webhooks(fieldsOf(configuration.after))
		for _, was := range admission.Webhooks(fieldsOf(configuration.was)) {
			i := slices.IndexFunc(now, func(webhook admission.Webhook) bool { return webhook.Name == was.Name })
			mended := i < 0 || mends(was, now[i], dead)
			if refusal.Mentions(`webhook "`+was.Name+`"`) && mended {
				return w.doubtAfter(configuration)
			}
		}
	}
	if !dead {
		return nil
	}
	for _, e := range w.picture.current(serviceKind()) {
		at := keyOf(e.written)
		if !e.leavesObject() || !refusal.Mentions("//"+at.name+"."+at.namespace+".svc") {
			continue
		}
		service, _ := w.picture.get(ctx, at)
		if server := w.serverOf(at, service); server != nil {
			return w.doubtAfter(server)
		}
		if differ(e, "spec") {
			return w.doubtAfter(e)
		}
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
