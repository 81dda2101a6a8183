package kustomize

import (
	"cmp"
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-diff2/helm-diff2/internal/repo"
)

// Chart is one of a kustomization's helmCharts.
type Chart struct {
	types.HelmChart
	// Repository and Dir hold the kustomization. Home is the folder, as it counts from there, of charts that need no download.
	Repository *repo.Repository
	Dir, Home  string
}

// chartNamespaces follows how kustomize hands a namespace down to the charts of its bases.
type chartNamespaces struct {
	// inherited holds that of each base, by its path.
	inherited map[string]string
	// Each kustomization is read once, so a base cannot be given two. heir names a chart that has taken one.
	isAmbiguous bool
	heir        string
}

func (n *chartNamespaces) handDown(dir string, k *types.Kustomization) {
	if n.inherited == nil {
		n.inherited = map[string]string{}
	}
	namespace := cmp.Or(k.Namespace, n.inherited[dir])
	for _, bases := range [][]string{k.Resources, k.Components} {
		for _, base := range bases {
			earlier, found := n.inherited[path.Join(dir, base)]
			n.isAmbiguous = n.isAmbiguous || found && earlier != namespace
			n.inherited[path.Join(dir, base)] = namespace
		}
	}
}

// inflate puts the objects of each chart among the kustomization's resources, where kustomize would run helm.
func (f *fileSystem) inflate(name string, k *types.Kustomization) error {
	dir := path.Dir(name)
	mount, inside, _ := f.locate(dir)
	repository, isRepository := mount.(*repo.Repository)
	if f.Inflate != nil {
		f.namespaces.handDown(dir, k)
	}
	home := cmp.Or(cmp.Or(k.HelmGlobals, &types.HelmGlobals{}).ChartHome, types.HelmDefaultHome)
	for i, listed := range k.HelmCharts {
		chart := Chart{HelmChart: listed, Repository: repository, Dir: inside, Home: home}
		what := "the chart " + chart.Name + " of helmCharts"
		if f.Inflate == nil || !isRepository {
			f.leaveOut(name, what)
			continue
		}
		if chart.Namespace = cmp.Or(chart.Namespace, k.Namespace); chart.Namespace == "" {
			chart.Namespace, f.namespaces.heir = f.namespaces.inherited[dir], what+" in "+shown(name)
		}
		manifests, err := f.Inflate(f.ctx, chart)
		if err != nil {
			return f.refuse(fmt.Errorf("%s in %s: %w", what, shown(name), err))
		}
		file := fmt.Sprintf("helmCharts-%d.yaml@", i)
		f.edited[path.Join(dir, file)], k.Resources = []byte("---\n"+manifests), append(k.Resources, file)
	}
	k.HelmCharts = nil
	if f.namespaces.isAmbiguous && f.namespaces.heir != "" {
		return f.refuse(fmt.Errorf("%s has no namespace, in a build that gives one base several, which is not followed; give the chart one, or each overlay its own Application",
			f.namespaces.heir))
	}
	return nil
}
