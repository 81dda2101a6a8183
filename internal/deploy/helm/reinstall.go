package helm

import (
	"slices"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Reinstall is `helm uninstall` with its hooks, and then a first install under the same name. It is a deploy.Procedure.
type Reinstall struct{ uninstall, install Command }

// Reinstall returns that of a release that is there. The client's flags are those of the install.
func (c Client) Reinstall(ofUninstall deploy.Flags, offline bool) Reinstall {
	fresh := c
	fresh.History, fresh.Flags.Install = store.History{Resource: c.History.Resource}, true
	install := fresh.Offline(false)
	if !offline {
		install, _ = fresh.Upgrade() // Flags that do not go together have failed the upgrade already.
	}
	if install.Record != nil {
		install.Record.Pruned = c.History.Revisions
	}
	install.Name = plan.Upgrade
	c.Flags = ofUninstall
	return Reinstall{uninstall: c.Uninstall(), install: install}
}

// Outline is that of the install.
func (r Reinstall) Outline() deploy.Operation { return r.install.Operation }

// Script deletes the old objects, also those that the new side has too.
func (r Reinstall) Script(from, to side.Side) deploy.Script {
	script := r.install.Script(from, to)
	var hooks []*deploy.Write
	for _, action := range r.uninstall.Script(from, side.Side{}).Actions {
		if hook, writes := action.(*deploy.Write); writes && !slices.Contains(hooks, hook) {
			hooks, script.Items = append(hooks, hook), append(script.Items, hook.Item)
		}
	}
	var deletions []deploy.Action
	for _, item := range script.Items {
		if !item.Managed() || item.Stored == nil {
			continue
		}
		if deletion := r.uninstall.Uninstalls(item); deletion != nil {
			deletion.Purpose, deletions = deploy.Reinstall, append(deletions, deletion)
		}
	}
	script.Actions = append(r.uninstall.AroundHooks(hooks, deletions), slices.DeleteFunc(script.Actions, deploy.IsPrune)...)
	return script
}
