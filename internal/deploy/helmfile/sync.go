package helmfile

import (
	"github.com/helm-diff2/helm-diff2/internal/deploy"
	"github.com/helm-diff2/helm-diff2/internal/deploy/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/side"
	"github.com/helm-diff2/helm-diff2/plan"
)

// syncing is what helmfile does about one release. It is a deploy.Procedure.
type syncing struct {
	Settings
	upgrade       deploy.Procedure
	client        helm.Client
	newCiphertext bool
}

// Outline returns what is known of it before the chart is rendered.
func (s syncing) Outline() deploy.Operation { return s.upgrade.Outline() }

// SideEffect says what a sync does that no object shows, or nothing.
func (s syncing) SideEffect() string {
	switch {
	case s.RunsHooks:
		return "helmfile runs the programs of its hooks"
	case s.RecreatePods:
		return "recreatePods deletes all its pods"
	}
	return ""
}

// Script is Helm's upgrade, with the reinstall that may take its place.
func (s syncing) Script(from, to side.Side) deploy.Script {
	script := s.withSettings(s.upgrade.Script(from, to))
	upgrades := script.Name == plan.Upgrade
	refused := s.refusedKeys()
	for _, key := range refused {
		script.Notes = append(script.Notes, deploy.NotForThisHelm{Setting: key, Helm: s.client.Version.Version})
	}
	_, obstructed := deploy.Find[deploy.Obstructed](script.Notes)
	if !upgrades || obstructed || len(refused) > 0 {
		return script
	}
	if s.RecreatePods {
		script.Notes = append(script.Notes, deploy.RecreatesPods{})
	}
	if s.ReinstallIfForbidden {
		script.OnForbiddenUpdate = new(s.withSettings(s.reinstall(from, to)))
	}
	return script
}

func (s syncing) refusedKeys() []string {
	switch {
	case s.client.Version.Major() < 4:
		return s.NeedHelm4
	case s.RecreatePods:
		return []string{"recreatePods"}
	}
	return nil
}

func (s syncing) withSettings(script deploy.Script) deploy.Script {
	script.HasPlaceholders = s.Ciphertext != ""
	script.ChangesRecord = script.ChangesRecord || s.newCiphertext
	if s.FirstHook == (plan.Object{}) {
		return script
	}
	script.Notes = append(script.Notes, deploy.ProgramRunsFirst{Hook: s.FirstHook})
	for _, action := range script.Actions {
		// A kind that nothing defines is no error, as the hook may apply its CRD.
		if write, writes := action.(*deploy.Write); writes {
			write.Reading.Strict = false
		}
	}
	return script
}

// reinstall gives the uninstall none of the release's flags, as helmfile does not.
func (s syncing) reinstall(from, to side.Side) deploy.Script {
	script := s.client.Reinstall(deploy.Flags{}, s.Outline().Offline).Script(from, to)
	script.Deployer = "helmfile"
	return script
}
