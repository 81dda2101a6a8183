package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// release returns the entry of a HelmRelease. It downloads and clones nothing.
func (c *commit) release(ctx context.Context, o *object) node {
	v, by := c.view(c.declared), c.view(c.declared).controllerOf(ctx, o.kind)
	v.isDeleted = func(live *object) bool { return c.fateOf(ctx, live).isDeleted }
	v.add(o.taint)
	spec, failure := specOf[releaseSpec](o)
	rules := releaseRules(o, spec, by)
	name, namespace := releaseName(o.name, spec), cmp.Or(spec.TargetNamespace, o.namespace)
	values, errValues := v.values(ctx, o.key, spec)
	chart, errChart := chartFinder{v}.chart(ctx, o, spec)
	v.noteUnknownFields(o)
	deployed, errDeployed := v.previous(ctx, o.key)

	rules.Live, rules.IsNew, rules.FollowsRevision = deployed, c.listsAll && deployed == nil && c.hasCluster(o.key), chart.followsRevision
	if spec.ChartRef != nil && len(chart.valuesFiles) > 0 {
		rules.PostRendering = digestOf(rules.PostRendering, chart.valuesFiles)
	}
	hasOnlyItsChartToWaitFor := len(spec.ValuesFrom) == 0 && !rules.CorrectsDrift && v.suspendedSource != "" && !c.isEdited(o)
	rules.Suspended = rules.Suspended || c.isSuspendedByHand(ctx, o) || hasOnlyItsChartToWaitFor
	rules.HasPlaceholders = v.hasPlaceholders
	rules.Ciphertext = strings.Join(slices.Sorted(slices.Values(append(placeholdersIn(string(o.encoded)), v.unread...))), " ")
	rules.Circumstances = c.circumstances(ctx, o, v, spec.commonSpec, spec.source())
	spec.Interval = nil
	v.addInput([]any{spec, values, rules.Lags, rules.Stops, rules.Upset})

	entry := v.entry(name, namespace, o, cmp.Or(failure, errValues, errChart, errDeployed))
	entry.Cluster, entry.Release, entry.Declaration = spec.KubeConfig.cluster(o.key), rules, o
	if entry.Unrenderable == nil {
		entry.Parts = func(ctx context.Context) ([]gitops.Part, error) {
			c, err := v.fetch(ctx, chart)
			c.Release, c.Namespace, c.Inline = name, namespace, values
			c.DigestAsMetadata = c.DigestAsMetadata && by.marksChartsWithDigest()
			c.SkipSchemaValidation = spec.Install.DisableSchemaValidation || spec.Upgrade.DisableSchemaValidation
			c.PostRender = postRender(ctx, o.key, spec, by)
			c.PostRendersHooks = cmp.Or(spec.PostRenderStrategy, by.postRenderStrategy()) != "nohooks"
			return []gitops.Part{{Chart: &c}}, err
		}
	}
	return node{Entry: entry, dependsOn: spec.DependsOn, stops: rules.Stops}
}

// source returns what the chart comes from.
func (s releaseSpec) source() reference {
	if s.Chart != nil {
		return s.Chart.Spec.SourceRef
	}
	return *cmp.Or(s.ChartRef, &reference{})
}

func releaseName(name string, spec releaseSpec) string {
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	name = cmp.Or(spec.ReleaseName, name)
	const longest, kept = 53, 40
	if len(name) > longest {
		return fmt.Sprintf("%s-%.6x", name[:kept], sha256.Sum256([]byte(name)))
	}
	return name
}

func releaseRules(o *object, spec releaseSpec, by controller) *byflux.HelmRelease {
	const defaultHistory = 5
	upgradesFor := []any{spec.PostRenderers, spec.CommonMetadata}
	// With valuesFiles, each edit of chart.spec gives the chart another version.
	if spec.Chart != nil && len(spec.Chart.Spec.ValuesFiles) > 0 {
		upgradesFor = append(upgradesFor, spec.Chart.Spec.ValuesFiles)
	}
	for _, strategy := range []*string{&spec.Install.Strategy.Name, &spec.Upgrade.Strategy.Name} {
		if *strategy == "" && by.retriesByDefault() {
			*strategy = retryOnFailure
		}
	}
	onServer := *cmp.Or(spec.Install.ServerSideApply, new(!by.hasHelm3Defaults()))
	upgradesOnServer := cmp.Or(map[string]string{"enabled": "true", "disabled": "false"}[spec.Upgrade.ServerSideApply], "auto")
	release := &byflux.HelmRelease{
		StorageNamespace: cmp.Or(spec.StorageNamespace, o.namespace),
		OnInstall:        spec.Install.action(strconv.FormatBool(onServer), spec.waiter(by)),
		OnUpgrade:        spec.Upgrade.action(upgradesOnServer, spec.waiter(by)),
		PreserveValues:   spec.Upgrade.PreserveValues, Force: spec.Upgrade.Force,
		RenamesChartInPlace:    spec.Upgrade.ChartNameChangeStrategy == "InPlaceUpdate",
		UninstallsWithoutHooks: spec.Uninstall.DisableHooks,
		HistoryMax:             defaultHistory,
		CRDLabels:              originLabels(o.key),
		Cascade:                spec.Uninstall.DeletionPropagation,
		UninstallsOnFailure:    spec.Upgrade.remediates() && spec.Upgrade.Remediation.Strategy == "uninstall",
		CorrectsDrift:          spec.DriftDetection.Mode == "enabled",
		Leaves:                 ignoredPaths(spec.DriftDetection.Ignore),
		RunsHelm3:              by.runsHelm3(),
		CombinesHooks:          cmp.Or(spec.PostRenderStrategy, by.postRenderStrategy()) == "combined",
		VersionAssumed:         by.version == nil && spec.PostRenderStrategy == "",
		PostRendering:          digestOf(encoded(upgradesFor)),
		Suspended:              spec.Suspend,
		CreateNamespace:        spec.Install.CreateNamespace && spec.TargetNamespace != "",
		// Flux does not uninstall a suspended release that is deleted.
		Cascades: !spec.Suspend,
	}
	if spec.Chart != nil && spec.source().Kind == kindGitRepository && spec.Chart.Spec.ReconcileStrategy != byRevision {
		release.Packing = spec.packing()
	}
	if spec.MaxHistory != nil {
		release.HistoryMax = *spec.MaxHistory
	}
	return release
}

func (s releaseSpec) waiter(by controller) deploy.Waiter {
	switch {
	case s.WaitStrategy.Name == "legacy", s.WaitStrategy.Name == "" && by.hasHelm3Defaults():
		return deploy.Poller
	case len(s.HealthCheckExprs) > 0:
		// These say in their own way what is ready.
		return deploy.NoWaiter
	}
	// What Flux calls its poller reads the status as Helm 4's watcher does.
	return deploy.Watcher
}

const retryOnFailure = "RetryOnFailure"

// remediates reports whether a failure is followed by a rollback or an uninstall.
func (s actionSpec) remediates() bool {
	return s.Strategy.Name != retryOnFailure && (s.Remediation.Retries != 0 || s.Remediation.RemediateLastFailure)
}

func (s actionSpec) action(serverSide string, waiter deploy.Waiter) byflux.Action {
	crds := map[string]deploy.CRDPolicy{"": deploy.CreateCRDs, "Create": deploy.CreateCRDs, "CreateReplace": deploy.ReplaceCRDs, "Skip": deploy.SkipCRDs}[s.CRDs]
	action := byflux.Action{ServerSide: serverSide, NoHooks: s.DisableHooks, TakeOwnership: !s.DisableTakeOwnership, CRDs: crds}
	if !s.DisableWait {
		action.Wait = deploy.Wait{Waiter: waiter, ForJobs: !s.DisableWaitForJobs, RollsBack: s.remediates()}
	}
	return action
}
