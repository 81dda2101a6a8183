package flux

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/helm-diff2/helm-diff2/internal/support/fieldpath"
)

const (
	kustomizeController = "kustomize-controller"
	helmController      = "helm-controller"
	sourceController    = "source-controller"

	// A catalog has the controllers' Deployments under these kinds and no namespace: those of the repository, and those that
	// stand for what a FluxInstance asks for.
	kindController      = "controller"
	kindAskedController = "asked controller"
)

// controller is how one of Flux's runs. The zero value is the newest, with its defaults.
type controller struct {
	// version is nil if nothing tells it.
	version                   *semver.Version
	gates                     map[string]bool
	defaultAccount            string
	forbidsCrossNamespaceRefs bool
}

func (c controller) isBefore(version string) bool {
	return c.version != nil && c.version.LessThan(semver.MustParse(version))
}

// The behaviours that have changed between versions, or that hang on a feature gate.

func (c controller) substitutesStrictly() bool {
	strict, isSet := c.gates["StrictPostBuildSubstitutions"]
	return strict || !isSet && !c.isBefore("1.9.0")
}

func (c controller) runsHelm3() bool { return c.isBefore("1.5.0") }

func (c controller) hasHelm3Defaults() bool { return c.runsHelm3() || c.gates["UseHelm3Defaults"] }

// postRenderStrategy is the default one. 1.5.4 took back what Helm 4 had brought, and 1.6 brought it again.
func (c controller) postRenderStrategy() string {
	isCombined := !c.runsHelm3() && c.isBefore("1.5.4") || !c.isBefore("1.6.0") && !c.hasHelm3Defaults()
	if isCombined {
		return "combined"
	}
	return "nohooks"
}

func (c controller) retriesByDefault() bool { return c.gates["DefaultToRetryOnFailure"] }

func (c controller) marksChartsWithDigest() bool { return !c.gates["DisableChartDigestTracking"] }

// hasRemoved reports whether it is known to serve an API no longer.
func (c controller) hasRemoved(apiVersion string) bool {
	removedIn := map[string]string{
		"helm.toolkit.fluxcd.io/v2beta1": "1.4.0", "helm.toolkit.fluxcd.io/v2beta2": "1.5.0",
		"kustomize.toolkit.fluxcd.io/v1beta1": "1.7.0", "kustomize.toolkit.fluxcd.io/v1beta2": "1.8.0",
		"source.toolkit.fluxcd.io/v1beta1": "1.7.0", "source.toolkit.fluxcd.io/v1beta2": "1.8.0",
	}[apiVersion]
	return removedIn != "" && c.version != nil && !c.isBefore(removedIn)
}

func (o *object) isController() bool {
	return o.kind == "Deployment" && o.cluster == "" && slices.Contains([]string{kustomizeController, helmController, sourceController}, o.name)
}

// controllerOf returns the one that acts on a kind: as the repository deploys it, or else as the cluster runs it, or else as a
// FluxInstance asks for it.
func (v *view) controllerOf(ctx context.Context, kind string) controller {
	name := sourceController
	switch kind {
	case kindResourceSet:
		return controller{}
	case kindKustomization:
		name = kustomizeController
	case kindHelmRelease:
		name = helmController
	}
	if declared := v.declarations(key{kind: kindController, name: name}); len(declared) > 0 {
		return controllerIn(declared[0].fields)
	}
	if live := v.liveController(ctx, name); live != nil {
		return controllerIn(live)
	}
	if asked := v.declarations(key{kind: kindAskedController, name: name}); len(asked) > 0 {
		return controllerIn(asked[0].fields)
	}
	return controller{}
}

// liveController returns a Deployment, or nil. What cannot be read leaves the defaults.
func (r *reading) liveController(ctx context.Context, name string) map[string]any {
	if r.Live == nil {
		return nil
	}
	fields, _ := r.liveControllers.Get(name, func() (map[string]any, error) {
		if usual, _ := r.Live.Get(ctx, "apps/v1", "Deployment", bootstrapName, name); usual != nil {
			return usual, nil
		}
		labelled, _ := r.Live.List(ctx, "apps/v1", "Deployment", "", "app.kubernetes.io/component="+name)
		for _, deployment := range labelled {
			if keyOf("", deployment).name == name {
				return deployment, nil
			}
		}
		return nil, nil
	})
	return fields
}

func controllerIn(deployment map[string]any) controller {
	containers := fieldpath.Get[[]any](deployment, "spec", "template", "spec", "containers")
	if len(containers) == 0 {
		return controller{}
	}
	manager := containers[max(0, slices.IndexFunc(containers, func(c any) bool { return fieldpath.Get[string](c, "name") == "manager" }))]
	c := controller{gates: map[string]bool{}}
	image, _, _ := strings.Cut(fieldpath.Get[string](manager, "image"), "@")
	// A distribution adds a suffix of its own, which is no pre-release.
	tag, _, _ := strings.Cut(image[strings.LastIndex(image, ":")+1:], "-")
	c.version, _ = semver.StrictNewVersion(strings.TrimPrefix(tag, "v")) // Another tag tells none.
	arguments := fieldpath.Get[[]any](manager, "args")
	for i, argument := range arguments {
		flag, value, hasValue := strings.Cut(fieldpath.Get[string](argument), "=")
		if flag == "--no-cross-namespace-refs" {
			c.forbidsCrossNamespaceRefs = !hasValue || isTrue(value)
		}
		if !hasValue && i+1 < len(arguments) {
			value = fieldpath.Get[string](arguments[i+1])
		}
		switch flag {
		case "--default-service-account":
			c.defaultAccount = value
		case "--feature-gates":
			for gate := range strings.SplitSeq(value, ",") {
				name, setting, _ := strings.Cut(gate, "=")
				c.gates[strings.TrimSpace(name)] = isTrue(setting)
			}
		}
	}
	return c
}

func isTrue(text string) bool {
	value, _ := strconv.ParseBool(strings.TrimSpace(text)) // The controller would not start with other text.
	return value
}
