package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const remote = "https://git.example.com/fleet"

// inFolder runs a command in a folder of the lab.
func inFolder(dir, script string) command { return command{"sh", "-c", "cd " + dir + " && " + script} }

// commit makes a git repository of a chart and these files, and then changes the replicas in one of them.
func (l *lab) commit(dir string, files map[string]string, changed string) (err error) {
	for name, text := range files {
		err = errors.Join(err, l.write(filepath.Join(dir, name), text))
	}
	chart := l.small().next
	if l.charts != "" {
		chart = filepath.Join(l.charts, "grafana-10.0.0")
	}
	return errors.Join(err,
		os.CopyFS(filepath.Join(l.dir, dir, "chart"), os.DirFS(chart)),
		l.run(inFolder(dir, "git init -q -b main && git remote add origin "+remote+
			" && git add . && git -c user.name=bench -c user.email=bench@example.com commit -q -m base")),
		l.write(filepath.Join(dir, changed), withMoreReplicas(files[changed])))
}

func withMoreReplicas(text string) string {
	return strings.Replace(text, "replicas: 2", "replicas: 3", 1)
}

func (l *lab) pullRequest(releases int) batch {
	dir, files := fmt.Sprint("helmfile-", releases), map[string]string{"helmfile.yaml": "releases:\n"}
	for i := range releases {
		files["helmfile.yaml"] += fmt.Sprintf("  - {name: r%[1]d, namespace: r%[1]d, chart: ./chart, values: [values/r%[1]d.yaml]}\n", i)
		files[fmt.Sprintf("values/r%d.yaml", i)] = "replicas: 2\n"
	}
	return batch{
		name: fmt.Sprintf("`--helmfile --base`, one file of %d releases", releases), against: "`helmfile template`, once",
		prepare: func() error { return l.commit(dir, files, "values/r7.yaml") },
		ours:    inFolder(dir, "helm diff2 batch --helmfile helmfile.yaml --base main"), other: inFolder(dir, "helmfile template --skip-deps"),
	}
}

// oneOfAll holds the plan of a change against that of all releases as new.
func (l *lab) oneOfAll(flag string, releases int, files map[string]string) batch {
	dir := fmt.Sprint(flag, "-", releases)
	plan := "helm diff2 batch --" + flag + " cluster "
	return batch{
		name: fmt.Sprintf("`--%s --base`, one file of %d releases", flag, releases), against: "rendering all, once",
		prepare: func() error { return l.commit(dir, files, "cluster/r7.yaml") },
		ours:    inFolder(dir, plan+"--base main"), other: inFolder(dir, plan+"--dry-run"),
	}
}

// againstFlate changes one release or all. flate gets an empty cache in each run, as helm-diff2 keeps none.
func (l *lab) againstFlate(releases int, changed string) batch {
	dir, files := "flate-"+changed, fluxFiles(releases)
	files["cluster/sync.yaml"] = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
`
	return batch{
		name: fmt.Sprintf("`--flux --base`, %s of %d releases changed", changed, releases), against: "flate",
		prepare: func() error {
			err := l.commit(dir, files, "cluster/r7.yaml")
			for name, text := range files {
				if changed == "all" {
					err = errors.Join(err, l.write(filepath.Join(dir, name), withMoreReplicas(text)))
				}
			}
			return err
		},
		ours:  inFolder(dir, "helm diff2 batch --flux cluster --base main"),
		other: inFolder(dir, l.flate+` diff all --path cluster --base main --cache-dir "$(mktemp -d "$HOME/cache.XXXXXX")"`),
	}
}

func (l *lab) flux(releases int) batch { return l.oneOfAll("flux", releases, fluxFiles(releases)) }

func fluxFiles(releases int) map[string]string {
	files := map[string]string{"cluster/source.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: "` + remote + `", ref: {branch: main}}
`}
	for i := range releases {
		files[fmt.Sprintf("cluster/r%d.yaml", i)] = fmt.Sprintf(`apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: r%[1]d, namespace: r%[1]d}
spec:
  interval: 10m
  chart:
    spec:
      chart: ./chart
      sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  values:
    replicas: 2
`, i)
	}
	return files
}

func (l *lab) argoCD(releases int) batch {
	files := map[string]string{}
	for i := range releases {
		files[fmt.Sprintf("cluster/r%d.yaml", i)] = fmt.Sprintf(`apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: r%[1]d, namespace: argocd}
spec:
  project: default
  destination: {name: in-cluster, namespace: r%[1]d}
  source:
    repoURL: %s
    path: chart
    helm:
      valuesObject:
        replicas: 2
`, i, remote)
	}
	return l.oneOfAll("argocd", releases, files)
}
