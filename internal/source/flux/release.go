package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-diff2/helm-diff2/internal/deploy"
	byflux "github.com/helm-diff2/helm-diff2/internal/deploy/flux"
	"github.com/helm-diff2/helm-diff2/internal/source/gitops"
)

// release returns the entry of a HelmRelease. It downloads and clones nothing.
func (v *view) release(ctx context.Context, o *object) node {
	v.add(o.taint)
	spec, failure := specOf[releaseSpec](o)
	rules := releaseRules(o, spec)
	name, namespace := releaseName(o.name, spec), cmp.Or(spec.TargetNamespace, o.namespace)
	values, errValues := v.values(ctx, o.key, spec)
	chart, errChart := v.chart(ctx, o, spec)
	v.addInput([]any{spec, values})
	v.noteUnknownFields(o)
	deployed, errDeployed := v.previous(ctx, o.key)

	entry := v.entry(name, namespace, o, cmp.Or(failure, errValues, errChart, errDeployed))
	entry.Cluster, entry.Release = spec.KubeConfig.cluster(o.key), rules
	rules.Live, rules.FollowsRevision = deployed, chart.followsRevision
	if spec.ChartRef != nil && len(chart.valuesFiles) > 0 {
		rules.PostRendering = digestOf(rules.PostRendering, chart.valuesFiles)
	}
	rules.Suspended = rules.Suspended || v.suspended
	rules.HasPlaceholders = v.hasPlaceholders
	rules.Ciphertext = strings.Join(slices.Sorted(slices.Values(append(placeholdersIn(string(o.encoded)), v.unread...))), " ")
	if entry.Unrenderable == nil {
		entry.Parts = func(ctx context.Context) ([]gitops.Part, error) {
			c, err := v.fetch(ctx, chart)
			c.Release, c.Namespace, c.Inline = name, namespace, values
			c.SkipSchemaValidation = spec.Install.DisableSchemaValidation || spec.Upgrade.DisableSchemaValidation
			c.PostRender, c.PostRendersHooks = postRender(ctx, o.key, spec), spec.PostRenderStrategy != "nohooks"
			return []gitops.Part{{Chart: &c}}, err
		}
	}
	return node{Entry: entry, dependsOn: spec.DependsOn}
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

func releaseRules(o *object, spec releaseSpec) *byflux.HelmRelease {
	const defaultHistory = 5
	upgradesFor := []any{spec.PostRenderers, spec.CommonMetadata}
	// With valuesFiles, each edit of chart.spec gives the chart another version.
	if spec.Chart != nil && len(spec.Chart.Spec.ValuesFiles) > 0 {
		upgradesFor = append(upgradesFor, spec.Chart.Spec.ValuesFiles)
	}
	postRendering, _ := json.Marshal(upgradesFor) // It was decoded from JSON.
	release := &byflux.HelmRelease{
		StorageNamespace: cmp.Or(spec.StorageNamespace, o.namespace),
		OnInstall:        spec.Install.action(strconv.FormatBool(spec.Install.ServerSideApply == nil || *spec.Install.ServerSideApply)),
		OnUpgrade:        spec.Upgrade.action(cmp.Or(map[string]string{"enabled": "true", "disabled": "false"}[spec.Upgrade.ServerSideApply], "auto")),
		PreserveValues:   spec.Upgrade.PreserveValues, Force: spec.Upgrade.Force,
		RenamesChartInPlace:    spec.Upgrade.ChartNameChangeStrategy == "InPlaceUpdate",
		UninstallsWithoutHooks: spec.Uninstall.DisableHooks,
		HistoryMax:             defaultHistory,
		CRDLabels:              originLabels(o.key),
		PostRendering:          digestOf(string(postRendering)),
		Suspended:              spec.Suspend || o.parent.isSuspended(),
		CreateNamespace:        spec.Install.CreateNamespace && spec.TargetNamespace != "",
		// Flux does not uninstall a suspended release that is deleted.
		Cascades: !byflux.KeptByMark(o.fields).Stays() && !spec.Suspend,
	}
	if spec.MaxHistory != nil {
		release.HistoryMax = *spec.MaxHistory
	}
	return release
}

func (s actionSpec) action(serverSide string) byflux.Action {
	crds := map[string]deploy.CRDPolicy{"": deploy.CreateCRDs, "Create": deploy.CreateCRDs, "CreateReplace": deploy.ReplaceCRDs, "Skip": deploy.SkipCRDs}[s.CRDs]
	return byflux.Action{ServerSide: serverSide, NoHooks: s.DisableHooks, TakeOwnership: !s.DisableTakeOwnership, CRDs: crds}
}
