// Package helm makes the scripts of Helm's command line: upgrade, install, rollback and uninstall.
package helm

import (
	"errors"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	sdk "github.com/helm-diff2/helm-diff2/internal/render/helm"
	"github.com/helm-diff2/helm-diff2/internal/render/helm/store"
	"github.com/helm-diff2/helm-diff2/internal/simulate/merge"
	"github.com/helm-diff2/helm-diff2/plan"
)

// Client is one Helm, with its flags, set to act on one release.
type Client struct {
	Release merge.Release
	Version sdk.Version
	Flags   deploy.Flags
	History store.History
}

// ClientFor returns the Helm that acts on a job's release.
func ClientFor(job deploy.Job, history store.History) Client {
	return Client{Release: job.Release, Version: job.Helm, Flags: job.Flags, History: history}
}

// Command is one run of Helm. It is a deploy.Procedure.
type Command struct {
	deploy.Operation
	Client Client
	Method merge.Method
	// Obstacle is why Helm refuses the release as it stands.
	Obstacle deploy.Obstacle
	// Record is the revision that it adds. It is nil if there is none, or no cluster to hold it against.
	Record *Record
	// installs says that the release is new, and rollsBackTo which revision comes back.
	installs    bool
	rollsBackTo *sdk.Release
}

// Outline returns what is known of the command before any chart is rendered.
func (c Command) Outline() deploy.Operation { return c.Operation }

// command returns what all commands share. word is Helm's name for it, and event that in its hooks' events.
func (c Client) command(name plan.Operation, word, event string) Command {
	operation := deploy.Operation{
		Traits: deploy.Traits{
			Deployer: "Helm", Writer: "Helm", Settings: deploy.Settings{Replace: "--force", CreateNamespace: "--create-namespace"},
		},
		Release: c.Release, Name: name, Command: word, Verb: word, Records: c.History.Resource,
		// helmfile, for one, gives --create-namespace to the upgrade alone.
		MayCreateNamespace: c.Flags.AllowUnreleased,
	}
	if !c.Flags.NoHooks {
		operation.Events = []string{"pre-" + event, "post-" + event}
	}
	if len(c.Flags.Labels) > 0 {
		operation.Settings.RecordLabels = "--labels"
	}
	if c.History.Last != nil && c.History.Deployed == nil {
		operation.Old = deploy.OldInDoubt
	}
	return Command{Operation: operation, Client: c}
}

// method says how Helm writes. wasServerSide is what --server-side=auto stands for.
func (c Client) method(wasServerSide bool) (merge.Method, error) {
	flags := c.Flags
	method := merge.Method{Replace: flags.ForceReplace}
	if c.Version.Major() < 4 {
		return method, nil
	}
	switch {
	case flags.ForceConflicts && flags.ForceReplace:
		return method, errors.New("--force-conflicts and --force-replace cannot be used together, in Helm either")
	case flags.ForceConflicts && flags.ServerSide == "false":
		return method, errors.New("--force-conflicts and --server-side=false cannot be used together, in Helm either")
	case flags.ForceReplace && flags.ServerSide == "true":
		return method, errors.New("--force-replace and --server-side=true cannot be used together, in Helm either")
	}
	method.StrictReplace, method.ServerSide = true, wasServerSide
	if flags.ServerSide == "true" || flags.ServerSide == "false" {
		method.ServerSide = flags.ServerSide == "true"
	}
	method.ForceConflicts = flags.ForceConflicts
	if method.ServerSide && flags.ForceConflictsIfServerSide {
		method.ForceConflicts = true
	}
	return method, nil
}

// methodObstacle tells of a flag that does not go with the method which the release has had so far.
func methodObstacle(method merge.Method) deploy.Obstacle {
	switch {
	case method.ServerSide && method.Replace:
		return deploy.ReplaceServerSide
	case !method.ServerSide && method.ForceConflicts:
		return deploy.ForceConflictsClientSide
	}
	return deploy.NoObstacle
}
