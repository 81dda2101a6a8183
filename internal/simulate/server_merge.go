package simulate

import (
	"context"
	"maps"
	"slices"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/review/secrets"
	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
)

// merge works out the item's write alone.
func (s server) merge(ctx context.Context, t *trial) (err error) {
	write := t.Write
	in := merge.Input{At: t.At, Stored: t.Stored, Desired: t.Sent(t.Desired), Live: t.Live.Object, Manager: write.Manager}
	if t.objection != nil {
		t.Merged = &merge.Outcome{Live: in.Live, After: in.Desired}
		return nil
	}
	if t.Normalized() {
		in.Desired = merge.AsTyped(in.Desired)
	}
	if write.Leaves != nil && in.Live != nil {
		pointers := write.Leaves(t.Desired.With(in.Live, ""))
		if slices.Contains(pointers, "") {
			t.Merged, t.sentToServer = &merge.Outcome{Live: in.Live, After: in.Live}, true
			return nil
		}
		in.Desired = merge.Leaving(in.Desired, in.Live, pointers)
	}
	if write.Original == deploy.LastApplied {
		in.Stored = nil
		if fields := lastApplied(in.Live); fields != nil {
			in.Stored = t.Desired.With(fields, "")
		}
	}
	in.LiveIsOriginal = t.unexpected() && write.Original == deploy.StoredManifest
	merger := merge.Merger{Client: s.client, Method: write.Method, Where: s.where(t)}
	if t.Serving != Served && t.Live.Exists() {
		// The object is there in another version, and the server has no schema for this one yet.
		in.Live = maps.Clone(in.Live)
		in.Live["apiVersion"] = t.Desired.APIVersion
		merger.Method = merge.Method{ThreeWayJSON: write.Method.ServerSide}
	}

	var merged merge.Outcome
	if write.Verb == deploy.Create {
		namesakeDeleted := t.namesake != nil && !keptBy(t.namesake, t.Live).Stays()
		merged, err = merger.Recreate(ctx, in, t.DeletedFirst() || namesakeDeleted)
	} else {
		merged, err = merger.Apply(ctx, in)
	}
	prunedByOldSchema := t.Definition != nil && merged.Refusal == nil && len(merged.UnknownFields()) > 0
	if err == nil && prunedByOldSchema {
		merged.Refusal = merge.Refuse(merge.Rejected, merged.UnknownFields()[0])
		merged.After, err = merger.Locally(ctx, in)
	}
	if mergedLocally := merger.Where == merge.Local || merged.Refusal != nil; mergedLocally && err == nil {
		merged.After = s.withoutDroppedFields(t, merged)
	}
	if t.Serving != Served {
		merged.Live = t.Live.Object
	} else if merged.Live != nil {
		// The merge reads the object again if it has changed meanwhile.
		t.Live.Object = merged.Live
	}
	t.Merged, t.sentToServer = &merged, merger.Where != merge.Local
	return err
}

func (s server) withoutDroppedFields(t *trial, merged merge.Outcome) map[string]any {
	write := admission.Write{Kubernetes: s.kubernetes(), Before: merged.Live, After: merged.After, Live: true}
	// The manifest of a revision that failed may never have been written.
	if s.script.Old == deploy.OldDeployed && merged.After["spec"] != nil {
		write.Stored = fieldsOf(t.Stored)
	}
	return write.WithoutDroppedFields()
}

func (s server) where(t *trial) merge.Where {
	serverCannotTell := t.Serving != Served || t.Live.State == DeletedEarlier
	// Credentials that may write a chart's objects need not be allowed to store a release.
	mustBeAllowed := s.checks.RequiresDryRunWrites() && !s.checks.CheckPermissions && t.Part != deploy.InHousekeeping
	switch {
	case serverCannotTell || !s.checks.AllowsDryRunWrites():
		return merge.Local
	case mustBeAllowed:
		return merge.Server
	}
	return merge.ServerIfAllowed
}

// lastApplied returns what kubectl has noted on a live object, from which it works out what to take away, or nil.
func lastApplied(live map[string]any) (fields map[string]any) {
	_ = kjson.Unmarshal([]byte(merge.Annotation(live, secrets.LastApplied)), &fields) // With none, it takes nothing away.
	return fields
}
