package simulate

import (
	"context"

	"github.com/helm-diff2/helm-diff2/internal/simulate/admission"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

// KeptByServer is the fact that these fields leave the chart and stay in the cluster.
type KeptByServer struct{ Fields []merge.KeptField }

// keptFields finds them.
type keptFields struct{}

func (keptFields) judge(_ context.Context, _ view, t turn) []Fact {
	mayKeep := isService(t.Desired) || runsPods(t.Desired)
	isUpdate := t.Managed() && t.Stored != nil && t.effect.before != nil
	if !mayKeep || !isUpdate || t.SameText() || t.OnlyMetadataChanges() {
		return nil
	}
	var after map[string]any
	if t.Merged != nil {
		after = t.Merged.After
	}
	if kept := t.Write.Method.KeptFields(t.Stored.Fields(), t.Desired.Fields(), after); len(kept) > 0 {
		return []Fact{KeptByServer{Fields: kept}}
	}
	return nil
}

// keptAccount finds that pods keep a ServiceAccount which goes. Without a merge, no other rule sees that they name it.
type keptAccount struct{}

func (keptAccount) judge(ctx context.Context, v view, t turn) []Fact {
	kept, _ := FactOf[KeptByServer](&t.Outcome)
	_, madeAnew := FactOf[Replaced](&t.Outcome)
	if t.Merged != nil || madeAnew || len(kept.Fields) == 0 || !kept.Fields[0].IsAccount() {
		return nil
	}
	account := admission.Reference{Kind: "ServiceAccount", Name: fieldpath.Get[string](kept.Fields[0].Value)}
	if lack, _ := lackOf(ctx, v, t, account, false); lack.Why != notAbsent {
		return []Fact{lack}
	}
	return nil
}
