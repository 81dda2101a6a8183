package serving

import (
	"cmp"
	"slices"

	core "k8s.io/api/core/v1"

	"github.com/helm-diff2/helm-diff2/manifest"
)

// TokenRevoked is the fact that pods keep running while their ServiceAccount is made anew. A token is bound to the account's uid.
type TokenRevoked struct {
	Account *manifest.Object
	Restart Restart
}

func (m *model) revokedTokens() (harms []Harm) {
	madeAnew, reaches := map[name]member{}, widest{}
	for _, account := range m.own[Kind{Kind: "ServiceAccount"}] {
		if account.MadeAnew {
			madeAnew[nameOf(account.After)] = account
			reaches.need(account.After.Namespace, InBatch)
		}
	}
	for _, namespace := range reaches.namespaces() {
		for _, w := range m.crowd(namespace, InBatch).all {
			accountOf := func(p *pods) (member, bool) {
				account, found := madeAnew[name{namespace, cmp.Or(p.Pod.Spec.ServiceAccountName, "default")}]
				return account, found && p.haveToken(typed[core.ServiceAccount](m, account.After))
			}
			var account member
			var revoked bool
			if w.keepsOldPods() && w.stuck == nil {
				account, revoked = accountOf(w.before)
			} else if w.own && w.runsNewPods() {
				// New pods have got their token by the time of the last hooks.
				account, revoked = accountOf(w.after)
				revoked = revoked && account.Phase == LastHooks
			}
			if revoked {
				harms = append(harms, Harm{w.After, TokenRevoked{Account: account.After, Restart: m.restart(w)}})
			}
		}
	}
	return harms
}

func (p *pods) haveToken(account *core.ServiceAccount) bool {
	mounts := p.Pod.Spec.AutomountServiceAccountToken
	if account != nil {
		mounts = cmp.Or(mounts, account.AutomountServiceAccountToken)
	}
	return mounts == nil || *mounts || slices.ContainsFunc(p.Pod.Spec.Volumes, func(volume core.Volume) bool {
		return volume.Projected != nil && slices.ContainsFunc(volume.Projected.Sources, func(s core.VolumeProjection) bool { return s.ServiceAccountToken != nil })
	})
}
