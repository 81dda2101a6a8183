package simulate

import (
	"context"
	"encoding/json"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
)

// objections finds what the deployer refuses before it sends anything. The Cause is its deploy.Objection.
type objections struct{}

func (objections) judge(ctx context.Context, v view, t turn) []Fact {
	switch {
	case t.objection != nil:
		return failing(refused(t.objection))
	case t.Write.Reading.LacksNamespace && scopeIsKnown(ctx, v, t):
		return failing(refused(deploy.NoNamespace{}))
	}
	return nil
}

// scopeIsKnown reports whether anything but a guess has made the object's kind a namespaced one.
func scopeIsKnown(ctx context.Context, v view, t turn) bool {
	if _, versions := v.cluster.served(keyOf(t.Desired).kind); len(versions) > 0 || t.Definition != nil || admission.BuiltIn(t.Desired.APIVersion, t.Desired.Kind) {
		return true
	}
	held, _ := v.neighbours.definition(ctx, t.trial)
	return held != nil
}

// TooLargeToApply is the Cause for an object whose copy, which a client-side apply keeps in an annotation, does not fit there.
type TooLargeToApply struct{ Size, Limit int }

type tooLargeToApply struct{}

func (tooLargeToApply) judge(_ context.Context, _ view, t turn) []Fact {
	const limit = apivalidation.TotalAnnotationSizeLimitB
	keepsCopy := t.Write.Original == deploy.LastApplied && t.Write.Method.PatchesClientSide()
	// No YAML grows to three times its length as JSON.
	mayBeLarge := len(t.Desired.Text) > limit/3
	if !keepsCopy || !mayBeLarge || !t.effect.changes() {
		return nil
	}
	copied, _ := json.Marshal(t.Sent(t.Desired)) // It was decoded from JSON.
	if size := len(secrets.LastApplied) + len(copied); size > limit {
		return failing(refused(TooLargeToApply{Size: size, Limit: limit}))
	}
	return nil
}
