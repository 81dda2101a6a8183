package merge

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func failure(code int32, message string) reply {
	return reply{err: &apierrors.StatusError{ErrStatus: metav1.Status{Code: code, Message: message}}}
}

func withDetails(failed reply, resource, name string) reply {
	status, _ := errors.AsType[*apierrors.StatusError](failed.err)
	status.ErrStatus.Details = &metav1.StatusDetails{Kind: resource, Name: name}
	return failed
}

func nameTaken() reply {
	return reply{err: apierrors.NewAlreadyExists(schema.GroupResource{Resource: "configmaps"}, "x")}
}

func fromProxy(code int) reply {
	return reply{err: apierrors.NewGenericServerResponse(code, http.MethodPatch, schema.GroupResource{}, "", "a page", 0, true)}
}

func TestReasons(t *testing.T) {
	conflict := apierrors.NewApplyConflict([]metav1.StatusCause{{Type: metav1.CauseTypeFieldManagerConflict}}, "conflict with kubectl")
	for name, c := range map[string]struct {
		reply reply
		want  Reason
	}{
		"validation":                      {failure(422, "data: Invalid value"), Rejected},
		"an immutable field":              {failure(422, "field is immutable"), Immutable},
		"a field of another manager":      {reply{err: conflict}, Conflict},
		"a name that is taken":            {nameTaken(), Exists},
		"no namespace":                    {withDetails(failure(404, "not found"), "namespaces", "shop"), NoNamespace},
		"no role to bind":                 {withDetails(failure(404, "not found"), "roles", "admin"), Rejected},
		"the authorizer":                  {withDetails(failure(403, `cannot patch resource "configmaps"`), "configmaps", "x"), NotAllowed},
		"a proxy that forbids":            {fromProxy(403), NotAllowed},
		"a quota":                         {withDetails(failure(403, "exceeded quota"), "configmaps", "x"), Rejected},
		"a webhook":                       {failure(403, `admission webhook "a" denied the request: immutable`), Rejected},
		"a webhook that is down":          {failure(500, `failed calling webhook "a"`), Rejected},
		"a webhook with side effects":     {failure(400, `admission webhook "a" does not support dry run`), DryRunOnly},
		"a webhook that denies dry-runs":  {failure(400, `admission webhook "a" denied the request: no Dry-Run`), DryRunOnly},
		"a webhook named after dry-runs":  {failure(400, `admission webhook "dry-run.example.com" denied the request: no`), Rejected},
		"an apply that misses the schema": {failure(500, "failed to create typed patch object"), Rejected},
		"an object that is too large":     {failure(413, "limit is 3145728"), Rejected},
	} {
		t.Run(name, func(t *testing.T) {
			var refusal *Refusal
			require.ErrorAs(t, classify(c.reply.err, configMaps().input(t, "", `data: {}`, `data: {}`)), &refusal)
			assert.Equal(t, Refuse(c.want, c.reply.err.Error()), refusal)
		})
	}
}

func TestFaultsAreNoRefusals(t *testing.T) {
	in := configMaps().input(t, "", `data: {}`, `data: {}`)
	for _, fault := range []reply{
		{err: context.Canceled}, failure(401, "Unauthorized"), failure(429, "too many requests"), failure(500, "etcd has no leader"),
		fromProxy(400), fromProxy(404), fromProxy(502),
	} {
		assert.Equal(t, fault.err, classify(fault.err, in))
	}
	assert.Equal(t, errMoved, classify(withDetails(failure(404, "not found"), "configmaps", "x").err, in))
}

func TestSecondOpinions(t *testing.T) {
	const message = `ConfigMap "x" is invalid: a serial is for life`
	invalid := failure(http.StatusUnprocessableEntity, message)
	for name, c := range map[string]struct {
		replies []reply
		want    *Refusal
	}{
		"an update that would pass as a create": {[]reply{invalid, nameTaken()}, Refuse(Immutable, message)},
		"an update that would not":              {[]reply{invalid, invalid}, Refuse(Rejected, message)},
		"a webhook that is down only once":      {[]reply{failure(500, "failed calling webhook"), {object: configMaps().object(t, `data: {a: new}`)}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			outcome, err := Merger{Client: serverWith(t, c.replies...)}.Apply(t.Context(), configMaps().input(t, "", `data: {a: new}`, `data: {a: old}`))
			require.NoError(t, err)
			assert.Equal(t, c.want, outcome.Refusal)
			assert.Equal(t, map[string]any{"a": "new"}, outcome.After["data"])
		})
	}
}
